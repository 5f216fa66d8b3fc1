"""Shows that the checks can fail: puts one flaw at a time into a temporary copy of the source."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.rig.editors import built_editors

from .flaws import FLAWS, Soaked

_ROOT = Path(__file__).parents[2]
_TESTS_FAILED = 1


def copy_source(to):
    """Laid out as it is installed, so that the copy is imported and not the work tree."""
    built_editors()
    skipped = shutil.ignore_patterns("__pycache__")
    for folder in ("dual_bridge", "tests"):
        shutil.copytree(_ROOT / folder, to / folder, ignore=skipped)
    for folder in ("cdp_scripts", "mocks"):
        shutil.copytree(_ROOT / folder, to / "dual_bridge" / folder, ignore=skipped)
    for file in ("pyproject.toml", "package-lock.json"):
        shutil.copy2(_ROOT / file, to)


def _run(copy, *arguments):
    # A failed soak keeps its history, which must go with the copy.
    env = {**os.environ, "PYTHONPATH": str(copy), "TMPDIR": str(copy), "CI": "true"}
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(command, cwd=copy, env=env, capture_output=True, text=True)


def _test(copy, test):
    return _run(copy, "pytest", "-qx", "--tb=line", f"tests/{test}").returncode


def attempt(copy, flaw):
    """Whether it was caught, and by what or why not."""
    file, check = copy / "dual_bridge" / flaw.file, flaw.check
    source = file.read_text("utf-8")
    if source.count(flaw.right) != 1:
        return False, f"its place is no longer in {flaw.file} exactly once: mend flaws.py"
    if not isinstance(check, Soaked) and _test(copy, check):
        return False, f"{check} fails even without the flaw"
    file.write_text(source.replace(flaw.right, flaw.wrong), "utf-8")
    try:
        if not isinstance(check, Soaked):
            return _test(copy, check) == _TESTS_FAILED, check
        done = _run(copy, "tests.soak", *shlex.split(check.arguments))
    finally:
        file.write_text(source, "utf-8")
    _, failed, findings = done.stdout.partition(f"FAILED {check.judge}")
    if not failed or "too few samples" in findings.split("\n")[1]:
        return False, f"{check.judge}\n{done.stdout}{done.stderr}"
    return True, f"{check.judge}: " + findings.split("\n")[1].strip()


def main():
    parser = argparse.ArgumentParser("python -m tests.soak.breakages", description=__doc__)
    parser.add_argument("word", nargs="?", default="", help="only the flaws whose name has it")
    word = parser.parse_args().word
    if not (flaws := [flaw for flaw in FLAWS if word in flaw.name]):
        parser.error(f"no flaw's name has {word!r}; see tests/soak/flaws.py")
    missed = 0
    with tempfile.TemporaryDirectory(prefix="flaws-") as folder:
        copy_source(Path(folder))
        for flaw in flaws:
            caught, how = attempt(Path(folder), flaw)
            missed += not caught
            print(f"{'caught' if caught else 'MISSED'}  {flaw.name}\n        {how}", flush=True)
    print(f"{len(flaws) - missed} of {len(flaws)} caught")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
