"""CPU time to decode answers of 100 KB and 1 MB that come in tiny frames, in every format."""

import gc
import subprocess
import time

from tests.sites.tab import decoded
from tests.sites.wires import FORMATS

from . import release
from .row import Row

SIZES = (100_000, 1_000_000)
TARGET_RATIO = 12
PROSE = "A line of **plain** words, with `code` and a [link](https://example.org/).\n"
PIECE = 16  # characters in a frame
RUNS = 3
TARGET_SHARE = 0.33
RELEASE_SLOWEST = "from tests.bench.decoding import *; print(seconds('chatgpt-socket', SIZES[-1]))"


def seconds(name):
    """The best time for each size. The sizes take turns, since the machine's speed drifts."""
    site, _, write = FORMATS[name]
    answers = [(PROSE * (size // len(PROSE) + 1))[:size] for size in SIZES]
    bodies = [write([a[at : at + PIECE] for at in range(0, len(a), PIECE)]) for a in answers]
    times = [[] for _ in SIZES]
    for _ in range(RUNS):
        for answer, body, taken in zip(answers, bodies, times, strict=True):
            gc.collect()
            began = time.process_time()
            outcome = decoded(site, body)
            taken.append(time.process_time() - began)
            assert (outcome.state, outcome.text) == ("completed", answer), name
    return [min(taken) for taken in times]


def slowest_in_the_release():
    """Its own copy of this benchmark, run on its own code."""
    command = [release.PYTHON, "-c", RELEASE_SLOWEST]
    return float(subprocess.check_output(command, cwd=release.SOURCE))


def rows(_browser):
    times = {name: seconds(name) for name in FORMATS}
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
        f"≤ {TARGET_SHARE}×",
        f"{1000 * now:.0f} ms ({now / before:.2f}×, {slowest})",
        f"the release: {1000 * before:.0f} ms",
        now <= TARGET_SHARE * before,
    )
