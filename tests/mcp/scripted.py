"""`dual-bridge` on scripted chats that print, as a careless library might. "Hang" hangs."""

import math
import sys

from dual_bridge.chats import source
from dual_bridge.cli.app import main
from dual_bridge.engine import window
from tests.engine.fake import FakeChats, Reply


def reply(prompt):
    print("stray", flush=True)
    return Reply(
        f"Heard: {prompt}", previews=("So far",), answer_s=math.inf if prompt == "Hang" else 0
    )


if __name__ == "__main__":
    chats = FakeChats()
    chats["qwen"].default = reply
    source.open_chats, window.LASTING_URL_S = chats.open, 0
    try:
        main()
    finally:
        print(f"stops: {chats['qwen'].stops}", file=sys.stderr)
