"""Finding the browser's program and its port."""

import contextlib
import http.server
import threading
from pathlib import Path

import pytest

from dual_bridge.chrome.address import Address
from dual_bridge.chrome.launch import find_browser, launch_output, start_browser, usual_places
from dual_bridge.core.phrase import BridgeError, UsageError


@pytest.mark.parametrize(
    ("value", "address"),
    [
        (9333, Address("127.0.0.1", 9333)),
        ("localhost:9333", Address("localhost", 9333)),
        ("http://[::1]:9333/", Address("::1", 9333)),
        (
            "ws://127.0.0.1:9333/devtools/browser/a",
            Address("127.0.0.1", 9333, False, "/devtools/browser/a"),
        ),
    ],
)
def test_an_address_is_a_port_or_a_url(value, address):
    assert Address.parse(value) == address


@pytest.mark.parametrize("value", ["", "chrome", "0", "70000", "ftp://127.0.0.1:21"])
def test_anything_else_is_wrong_usage(value):
    with pytest.raises(UsageError):
        Address.parse(value)


@contextlib.contextmanager
def answering(status, body):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.handle_request)
        thread.start()
        yield Address("127.0.0.1", server.server_port)
        thread.join()


def test_a_proxy_variable_is_ignored(monkeypatch):
    with answering(200, b'{"webSocketDebuggerUrl": "ws://x/devtools/browser/a"}') as address:
        monkeypatch.setenv("http_proxy", "http://proxy.invalid")
        assert address.find_socket_path(10) == "/devtools/browser/a"


def test_another_program_on_the_port_is_named():
    with answering(200, b"<html>") as address, pytest.raises(BridgeError, match="not a browser's"):
        address.find_socket_path(10)


def test_debugging_switched_on_in_the_everyday_profile_is_found_by_its_file(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    (profile := tmp_path / ".config/google-chrome").mkdir(parents=True)
    with answering(404, b"") as address:
        (profile / "DevToolsActivePort").write_text(f"{address.port}\n/devtools/browser/b")
        assert address.find_socket_path(10) == "/devtools/browser/b"


def test_macos_and_windows_have_places_for_all_four_browsers():
    mac = [place.name for place in usual_places("darwin", {})]
    windows = [place.name for place in usual_places("win32", {"PROGRAMFILES": "C:/Programs"})]
    assert set(mac) == {"Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"}
    assert windows == ["chrome.exe", "chrome.exe", "msedge.exe", "brave.exe"]


def test_a_browser_on_path_is_found(tmp_path, monkeypatch):
    (program := tmp_path / "brave-browser").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_browser() == program


def test_a_browser_that_we_start_inherits_no_key(tmp_path, monkeypatch):
    (program := tmp_path / "browser").write_text("#!/bin/sh\nenv\n")
    program.chmod(0o755)
    for name in ("OPENAI_API_KEY", "DUAL_BRIDGE_TOKEN", "ODDLY_NAMED"):
        monkeypatch.setenv(name, "planted")
    start_browser(program, tmp_path, 0, [], withheld=["ODDLY_NAMED"]).wait()
    assert "PATH=" in launch_output(tmp_path)
    assert "planted" not in launch_output(tmp_path)
