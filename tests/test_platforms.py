"""Where other systems differ from Linux, simulated."""

import contextlib
import errno
import functools
import os
import signal
import socket
import sys
from pathlib import Path

import pytest
from textual.app import App

from dual_bridge.cli.app import exit_status
from dual_bridge.config.atomic import private_dir, write_private
from dual_bridge.config.signals import ending_signals
from dual_bridge.core.phrase import BridgeError
from dual_bridge.engine import BridgeThread
from dual_bridge.server.run import listen
from dual_bridge.tui.desktop import copy_natively
from dual_bridge.tui.link import Link
from dual_bridge.tui.run import run
from tests.engine.fake import make_config
from tests.tui.driver import Chats


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")


def test_on_windows_a_folder_inherits_its_permissions(windows, tmp_path):
    (ordinary := tmp_path / "ordinary").mkdir()
    assert private_dir(tmp_path / "a" / "b").stat().st_mode == ordinary.stat().st_mode


def test_on_windows_a_write_outlasts_a_reader(windows, tmp_path, monkeypatch):
    refusals, replace = [PermissionError(errno.EACCES, "Access is denied")] * 3, Path.replace

    def while_read(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(Path, "replace", while_read)
    write_private(tmp_path / "file", "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["new"]


def test_on_windows_a_closed_pipe_ends_a_command_quietly(windows, monkeypatch):
    def fails(*file):
        raise OSError(errno.EINVAL, "Invalid argument", *file)

    with Path(os.devnull).open("w") as output:
        monkeypatch.setattr(sys, "stdout", output)
        assert exit_status(fails) == 1
        with pytest.raises(OSError, match="a:b"):
            exit_status(lambda: fails("a:b"))


def test_a_closed_console_of_windows_ends_a_command_as_a_hangup_does(monkeypatch):
    monkeypatch.setattr(signal, "SIGBREAK", signal.SIGUSR1, raising=False)
    assert signal.SIGBREAK in ending_signals()


def test_a_taken_port_is_explained_in_the_words_of_windows(monkeypatch):
    def taken(address):
        reason = "Only one usage of each socket address is normally permitted"
        raise OSError(10048, f"{reason} (while attempting to bind on address {address})")

    monkeypatch.setattr(socket, "create_server", taken)
    with pytest.raises(BridgeError, match="Only one usage") as refusal:
        listen(0)
    assert "attempting" not in str(refusal.value)


@pytest.mark.skipif(sys.platform != "linux", reason="it stands in for X11's clipboard program")
def test_copied_text_arrives_whole_and_its_helper_stays_off_the_screen(
    tmp_path, monkeypatch, capfd
):
    (xclip := tmp_path / "xclip").write_text(f"#!/bin/sh\necho noise >&2\ncat >{tmp_path}/copied\n")
    xclip.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("DISPLAY", ":none")
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    copy_natively("Привет 好\n\t🙂")
    assert (tmp_path / "copied").read_text("utf-8") == "Привет 好\n\t🙂"
    assert capfd.readouterr() == ("", "")


def test_textual_still_lets_us_keep_a_faults_variables_off_the_screen(home, monkeypatch, capfd):
    def fails(app):
        raise RuntimeError("planted")

    monkeypatch.setattr(App, "run", functools.partialmethod(App.run, headless=True))
    config = make_config(home)
    link = Link(lambda on_event: BridgeThread(config, on_event, chats=Chats().open))
    with contextlib.closing(link.engine), pytest.raises(BridgeError, match="RuntimeError"):
        link.engine.start()
        run(config, link, (), fails)
    assert "planted" not in "".join(capfd.readouterr())
