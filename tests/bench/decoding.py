"""CPU time to decode answers of 100 KB and 1 MB that come in tiny frames, in every format."""

import gc
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.sites.tab import decoded
from tests.sites.wires import FORMATS

from .row import Row

SIZES = (100_000, 1_000_000)
TARGET_RATIO = 12
PROSE = "A line of **plain** words, with `code` and a [link](https://example.org/).\n"
PIECE = 16  # characters in a frame
RUNS = 3
RELEASE = "0583507"
TARGET_SHARE = 0.33
SLOWEST = "from tests.bench.decoding import *; print(max(seconds(n, SIZES[-1]) for n in FORMATS))"


def seconds(name, size):
    """The best of several runs, each checked against the answer."""
    site, _, write = FORMATS[name]
    answer = (PROSE * (size // len(PROSE) + 1))[:size]
    body = write([answer[start : start + PIECE] for start in range(0, size, PIECE)])
    times = []
    for _ in range(RUNS):
        gc.collect()
        began = time.process_time()
        outcome = decoded(site, body)
        times.append(time.process_time() - began)
        assert (outcome.state, outcome.text) == ("completed", answer), name
    return min(times)


def slowest_in_the_release():
    """Its own copy of this benchmark, run on its own code."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(
            ["git", "archive", RELEASE], cwd=Path(__file__).parents[2]
        )
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        return float(subprocess.check_output([sys.executable, "-c", SLOWEST], cwd=folder))


def rows(_browser):
    times = {name: [seconds(name, size) for size in SIZES] for name in FORMATS}
    worst = max(times, key=lambda name: times[name][1] / times[name][0])
    small, large = times[worst]
    yield Row(
        f"Decoding 1 MB, the worst ratio of {len(times)} formats",
        f"≤ {TARGET_RATIO}×",
        f"{1000 * large:.0f} ms ({large / small:.1f}×, {worst})",
        f"100 KB: {1000 * small:.1f} ms",
        large <= TARGET_RATIO * small,
    )
    slowest = max(times, key=lambda name: times[name][1])
    now, before = times[slowest][1], slowest_in_the_release()
    yield Row(
        "Decoding 1 MB, the slowest format",
        f"≤ {TARGET_SHARE}× the release",
        f"{1000 * now:.0f} ms ({now / before:.2f}×, {slowest})",
        f"release {RELEASE}: {1000 * before:.0f} ms",
        now <= TARGET_SHARE * before,
    )
