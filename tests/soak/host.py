"""The bridge as the terminal runs it, with lines of text in place of the screen and the keys."""

import ctypes
import gc
import json
import pickle
import sys
import threading

from pydantic_core import to_json

import dual_bridge.chrome.markdown  # noqa: F401  its late import would look like growth
from dual_bridge.cli.startup import configured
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
    tell(to_json({"type": type(event).__name__, **vars(event)}).decode())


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
            if line == b"weigh\n":
                weigh()
            else:
                engine.send(pickle.loads(bytes.fromhex(line.decode())))
        engine.close()


if __name__ == "__main__":
    main()
