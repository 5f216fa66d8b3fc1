"""The bridge as the terminal runs it, with JSON lines in place of the screen and the keys."""

import sys

from dual_bridge.cli.startup import configured
from dual_bridge.core import commands
from dual_bridge.engine.options import EngineOptions
from dual_bridge.engine.thread import EngineThread


def show(event):
    sys.stdout.buffer.write(event.model_dump_json().encode() + b"\n")
    sys.stdout.buffer.flush()


def main():
    with configured() as config:
        engine = EngineThread(config, show, EngineOptions(reopen=True))
        engine.start()
        for line in sys.stdin.buffer:
            kind, _, fields = line.partition(b" ")
            engine.send(getattr(commands, kind.decode()).model_validate_json(fields))
        engine.close()


if __name__ == "__main__":
    main()
