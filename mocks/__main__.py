"""Serve the mock sites, and print their URLs as one line of JSON. Ends with its parent process."""

import argparse
import contextlib
import json
import os
import sys
import time
from pathlib import Path

from .server import MockServer, site_names


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m dual_bridge.mocks", description=__doc__)
    parser.add_argument("sites", nargs="*", help=f"of {', '.join(site_names())}; all by default")
    parser.add_argument("--editors", type=Path, help="a folder with bundles of the real editors")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.sites if name not in site_names()]:
        parser.error(f"there is no mock named {unknown[0]}; use {', '.join(site_names())}")
    if arguments.editors and not (arguments.editors / "react.js").is_file():
        parser.error(f"{arguments.editors} holds no editors; build them with `npm run build`")

    parent = os.getppid()
    with MockServer(arguments.editors) as server, contextlib.suppress(KeyboardInterrupt):
        names = dict.fromkeys(arguments.sites or site_names())
        print(json.dumps({name: server.start(name).url for name in names}), flush=True)
        while _still_runs(parent):
            time.sleep(0.2)


def _still_runs(parent: int) -> bool:
    if sys.platform == "win32":  # where an orphan keeps its parent's id
        import ctypes

        kernel, synchronize, timed_out = ctypes.windll.kernel32, 0x100000, 0x102
        handle = kernel.OpenProcess(synchronize, False, parent)
        running = bool(handle) and kernel.WaitForSingleObject(handle, 0) == timed_out
        kernel.CloseHandle(handle)
        return bool(running)
    return os.getppid() == parent


if __name__ == "__main__":
    main()
