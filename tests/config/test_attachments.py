"""The temporary files from which a browser uploads."""

import os
import subprocess
import sys
from pathlib import Path

from dual_bridge.config.attachments import remove_abandoned_folders

_HOLDS_A_FILE = """
import sys
from dual_bridge.config.attachments import temporary_attachment
print(temporary_attachment("a.txt", b"private").path, flush=True)
sys.stdin.read()
"""


def test_only_a_killed_process_loses_its_files_and_an_ended_one_leaves_none(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    how = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    how["env"] = {**os.environ, "TMPDIR": str(folder)}
    command = [sys.executable, "-c", _HOLDS_A_FILE]
    with subprocess.Popen(command, **how) as live, subprocess.Popen(command, **how) as killed:
        files = [Path(each.stdout.readline().strip()) for each in (live, killed)]
        killed.kill()
        killed.wait()
        remove_abandoned_folders()
        assert [file.exists() for file in files] == [True, False]
    assert list(folder.iterdir()) == []


def test_a_folder_of_the_persons_with_a_like_name_stays(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    for name in ("saved", "0123456789abcdef"):
        (tmp_path / f"dual-bridge-files-{name}").mkdir()
        (tmp_path / f"dual-bridge-files-{name}" / "image.png").touch()
    (tmp_path / "dual-bridge-files-saved.lock").touch()
    before = set(tmp_path.rglob("*"))
    remove_abandoned_folders()
    assert set(tmp_path.rglob("*")) == before
