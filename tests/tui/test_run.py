import json
import os
import signal
import sys

import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_closing_the_terminal_in_mid_stream_ends_the_program_and_keeps_the_draft(home):
    from tests.bench.terminal import terminal

    with terminal("bridge", str(home)) as screen:
        screen.ms_until(b"go\r", "writing")
        screen.ms_until("未".encode(), "未")
        with open(os.devnull) as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), screen.fd)  # closes our end
        screen.process.send_signal(signal.SIGHUP)
        screen.process.wait(60)
    assert json.loads((home / "draft.json").read_text("utf-8"))["text"] == "未"
