"""Run a soak. The status is 0 only if every judge is content."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from .faults import AIMS
from .run import KINDS, ROUGH_SHARE, Soak
from .stage import staged


def positive(text):
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main():
    parser = argparse.ArgumentParser("python -m tests.soak", description=__doc__)
    parser.add_argument("--turns", type=positive, default=2000, help="forwards to complete")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--gap", type=positive, default=6, help="mean turns between faults")
    kinds = sorted(set(KINDS))
    parser.add_argument("--fault", action="append", choices=kinds, help="only these faults")
    parser.add_argument("--aim", action="append", choices=AIMS, help="only at these moments")
    parser.add_argument("--steady", action="store_true", help="follow memory from the first turn")
    given = parser.parse_args()

    home = Path(tempfile.mkdtemp(prefix="dual-bridge-soak-"))
    print(f"Seed {given.seed}; the bridge's history and logs are in {home}", flush=True)
    with staged(home, given.seed) as stage:
        soak = Soak(stage, given.seed, given.turns, given.gap, given.fault, given.aim)
        soak.run(0 if given.steady else ROUGH_SHARE)
    print(*soak.account(), "", sep="\n")
    verdicts = soak.verdicts()
    for name, findings in verdicts.items():
        print(f"FAILED {name} ({len(findings)})" if findings else f"ok     {name}")
        for finding in findings[:5]:
            print(f"         {finding}")
    if any(verdicts.values()):
        return 1
    shutil.rmtree(home)
    return 0


if __name__ == "__main__":
    sys.exit(main())
