"""The bridge as the terminal runs it, with JSON lines in place of the screen and the keys."""

import ctypes
import gc
import json
import sys
import threading

import dual_bridge.chrome.markdown  # noqa: F401  its late import would look like growth
from dual_bridge.cli.startup import configured
from dual_bridge.core import commands
from dual_bridge.engine import BridgeThread, SessionOptions

_telling = threading.Lock()


class _Heap(ctypes.Structure):
    """glibc's `mallinfo2`."""

    _fields_ = (
        ("_before", ctypes.c_size_t * 4),
        ("mapped", ctypes.c_size_t),
        ("_between", ctypes.c_size_t * 2),
        ("used", ctypes.c_size_t),
        ("_after", ctypes.c_size_t * 2),
    )


def tell(line):
    with _telling:
        sys.stdout.buffer.write(line.encode() + b"\n")
        sys.stdout.buffer.flush()


def show(event):
    tell(event.model_dump_json())


def weigh():
    """What is in use. The resident size alone would hide a leak that fills freed space."""
    gc.collect()
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = _Heap
    heap = mallinfo()
    weight = {"bytes": heap.used + heap.mapped, "objects": sys.getallocatedblocks()}
    tell(json.dumps({"type": "WEIGHT", "command_id": "weigh", **weight}))


def main():
    with configured() as config:
        engine = BridgeThread(config, show, SessionOptions(reopen=True))
        engine.start()
        for line in sys.stdin.buffer:
            kind, _, fields = line.partition(b" ")
            if kind == b"weigh":
                weigh()
            else:
                engine.send(getattr(commands, kind.decode()).model_validate_json(fields))
        engine.close()


if __name__ == "__main__":
    main()
