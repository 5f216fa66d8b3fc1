"""Bundles of the real editors and the mocks' pages, built when they are missing or stale."""

import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from .browser import missing

_ROOT = Path(__file__).parents[2]
_SOURCES = _ROOT / "tests" / "editors"
_BUNDLES = _SOURCES / "build"


def built_editors():
    _BUNDLES.mkdir(exist_ok=True)
    lock_file, stamp = _ROOT / "package-lock.json", _BUNDLES / "built"
    with FileLock(_BUNDLES / "lock"):
        if _is_stale(stamp, lock_file, *_SOURCES.glob("*.js"), *_ROOT.glob("mocks/*/*.js")):
            if _is_stale(_ROOT / "node_modules" / ".package-lock.json", lock_file):
                _npm("ci")
            _npm("run", "build")
            stamp.touch()
    return _BUNDLES


def _is_stale(made, *sources):
    return not made.exists() or any(s.stat().st_mtime > made.stat().st_mtime for s in sources)


def _npm(*arguments):
    npm = shutil.which("npm") or missing("Node's npm is needed to build the real editors.")
    done = subprocess.run([npm, *arguments], cwd=_ROOT, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"npm {' '.join(arguments)} failed:\n{done.stdout}{done.stderr}")
