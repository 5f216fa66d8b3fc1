"""CPU time to decode an answer of 100 KB and of 1 MB that comes in tiny frames, in every format.

python -m tests.bench.decoding [--piece CHARACTERS] [--runs N]
"""

import argparse
import gc
import sys
import time

from tests.sites.tab import decoded
from tests.sites.wires import FORMATS

SIZES = (100_000, 1_000_000)
TARGET_RATIO = 12
PROSE = "A line of **plain** words, with `code` and a [link](https://example.org/).\n"
# Each of their frames repeats the whole answer so far, so a few frames carry it.
CUMULATIVE = ("chatgpt-legacy", "gemini")


def seconds(name, size, piece, runs):
    """The best of several runs, each checked against the answer."""
    site, _, write = FORMATS[name]
    answer = (PROSE * (size // len(PROSE) + 1))[:size]
    body = write([answer[start : start + piece] for start in range(0, size, piece)])
    times = []
    for _ in range(runs):
        gc.collect()
        began = time.process_time()
        outcome = decoded(site, body)
        times.append(time.process_time() - began)
        if (outcome.state, outcome.text) != ("completed", answer):
            sys.exit(f"{name}: the answer of {size:,} characters came out wrong")
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--piece", type=int, default=16, help="characters in a frame")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print("| format | 100 KB, ms | 1 MB, ms | ratio |\n|---|--:|--:|--:|")
    worst = 0
    for name in FORMATS:
        small, large = (seconds(name, size, options.piece, options.runs) for size in SIZES)
        ratio = large / max(small, 1e-6)
        worst = max(worst, ratio)
        label = f"{name} (cumulative, few frames)" if name in CUMULATIVE else name
        print(f"| {label} | {small * 1000:.1f} | {large * 1000:.1f} | {ratio:.1f} |", flush=True)
    print(f"\nWorst ratio {worst:.1f}; the target is {TARGET_RATIO} or less.")
    return worst > TARGET_RATIO


if __name__ == "__main__":
    sys.exit(main())
