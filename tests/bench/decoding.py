"""CPU time to decode answers of 100 KB and 1 MB that come in tiny frames, in every format."""

import gc
import subprocess
import time
from collections import defaultdict
from itertools import product

from tests.sites.tab import decoded
from tests.sites.wires import FORMATS

from . import release
from .row import Row

SIZES = (100_000, 1_000_000)
TARGET_RATIO = 12
PROSE = "A line of **plain** words, with `code` and a [link](https://example.org/).\n"
PIECE = 16  # characters in a frame
RUNS = 5
TARGET_SHARE = 0.33
RELEASE_SLOWEST = (
    "from tests.bench import decoding as d; d.RUNS = 1;"
    "print(d.seconds('chatgpt-socket', d.SIZES[-1]))"
)


def seconds(name, size):
    """One run, checked against the answer."""
    site, _, write = FORMATS[name]
    answer = (PROSE * (size // len(PROSE) + 1))[:size]
    body = write([answer[start : start + PIECE] for start in range(0, size, PIECE)])
    gc.collect()
    began = time.process_time()
    outcome = decoded(site, body)
    taken = time.process_time() - began
    assert (outcome.state, outcome.text) == ("completed", answer), name
    return taken


def slowest_in_the_release():
    """Its own copy of this benchmark, run on its own code."""
    command = [release.PYTHON, "-c", RELEASE_SLOWEST]
    return float(subprocess.check_output(command, cwd=release.SOURCE))


def rows(_browser):
    # Formats, sizes and the release take turns, since the machine's speed drifts.
    taken, released = defaultdict(list), []
    for _ in range(RUNS):
        released.append(slowest_in_the_release())
        for name, size in product(FORMATS, SIZES):
            taken[name, size].append(seconds(name, size))
    times = {name: [min(taken[name, size]) for size in SIZES] for name in FORMATS}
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
    now, before = times[slowest][1], min(released)
    yield Row(
        "Decoding 1 MB, the slowest format",
        f"≤ {TARGET_SHARE}×",
        f"{1000 * now:.0f} ms ({now / before:.2f}×, {slowest})",
        f"the release: {1000 * before:.0f} ms",
        now <= TARGET_SHARE * before,
    )
