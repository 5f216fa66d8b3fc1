"""Every benchmark beside its baseline, as one table. docs/benchmarks.md gives the method.

python -m tests.bench [PART...]
"""

import argparse
import compileall
import os
import platform
import sys
import time
import traceback
from pathlib import Path

from . import (
    asking,
    compare_eight,
    decoding,
    filling,
    history_search,
    relay,
    screen,
    served_turns,
    starting,
)
from .row import HEADER
from .stage import windowed_browser

PARTS = {
    "ask": asking.rows,
    "relay": relay.against_a_bare_script,
    "playwright": relay.against_playwright,
    "filling": filling.rows,
    "stop": screen.stop,
    "echo": screen.echo,
    "streaming": screen.streaming,
    "opening": starting.opening,
    "start": starting.start,
    "help": starting.helps,
    "idle": screen.idle,
    "decoding": decoding.rows,
    "search": history_search.rows,
    "eight": compare_eight.rows,
    "serve": served_turns.rows,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    names = parser.parse_args().parts or list(PARTS)
    if unknown := [name for name in names if name not in PARTS]:
        parser.error(f"there is no part named {unknown[0]}; use {', '.join(PARTS)}")
    os.environ.pop("PYTHONPATH", None)  # it could give the release this checkout's code
    # As in any installation, even where Python is told to write no bytecode itself.
    compileall.compile_dir(Path(__file__).parents[2] / "dual_bridge", quiet=1)

    began, missed, broken, took = time.monotonic(), 0, [], []
    with windowed_browser() as browser:
        chrome = browser.devtools.call("Browser.getVersion")["product"]
        print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {chrome}, ", end="")
        print(f"load {os.getloadavg()[0]:.1f} at the start\n\n{HEADER}", flush=True)
        for name in names:
            part_began = time.monotonic()
            try:
                for row in PARTS[name](browser):
                    print(row, flush=True)
                    missed += row.met is False
            except Exception:  # the other parts' figures are still worth having
                traceback.print_exc()
                broken.append(name)
            took.append(f"{name} {time.monotonic() - part_began:.0f}")
    print(f"\n{missed} missed, in {time.monotonic() - began:.0f} s ({', '.join(took)}).")
    if broken:
        print(f"Could not be measured: {', '.join(broken)}.")
    return bool(missed or broken)


if __name__ == "__main__":
    sys.exit(main())
