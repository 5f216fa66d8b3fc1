import os
import subprocess
import sys

import pytest

from dual_bridge.chrome import claim
from dual_bridge.chrome.claim import Holder, claim_tab, holder_of, is_abandoned
from dual_bridge.core.model import new_id

_DIES_HOLDING = """
import os, pathlib, sys
from dual_bridge.chrome import claim
claim.lock_folder = lambda: pathlib.Path(sys.argv[1])
held = claim.claim_tab("own", own_tab=True), claim.claim_tab("old", own_tab=True)
held += (claim.claim_tab("persons"),)
os._exit(0)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(claim, "lock_folder", lambda: tmp_path / "locks")
    return tmp_path / "locks"


def test_a_bridge_with_another_temporary_folder_and_home_finds_the_tab_held(tmp_path):
    tab = new_id()
    names = ("TMPDIR", "TEMP", "TMP", "HOME", "XDG_RUNTIME_DIR", "XDG_CACHE_HOME")
    env = {**os.environ, **dict.fromkeys(names, str(tmp_path))}
    code = f"from dual_bridge.chrome.claim import claim_tab; print(claim_tab({tab!r}).pid)"
    held = claim_tab(tab)
    try:
        other = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True)
    finally:
        held.release()
    assert int(other.stdout) == os.getpid()


def test_a_release_leaves_no_file(folder):
    held = claim_tab("tab")
    assert isinstance(claim_tab("tab"), Holder)
    held.release()
    assert (holder_of("tab"), list(folder.glob("*.*"))) == (None, [])


def test_of_a_killed_bridge_only_the_mark_of_its_own_tabs_stays_for_a_while(folder):
    subprocess.run([sys.executable, "-c", _DIES_HOLDING, folder], check=True)
    os.utime(claim._stem("old").with_suffix(".owner"), (0, 0))
    live = claim_tab("live", own_tab=True)
    abandoned = [tab for tab in ("own", "old", "persons", "live") if is_abandoned(tab)]
    live.release()
    assert (abandoned, holder_of("own")) == (["own"], None)
    assert list(folder.glob("*.*")) == [claim._stem("own").with_suffix(".owner")]
