"""Finding the browser's port."""

import contextlib
import http.server
import socket
import threading
from pathlib import Path

import pytest

from dual_bridge.chrome.address import Address
from dual_bridge.chrome.locate import Listener, locate
from dual_bridge.config.settings import BrowserSettings
from dual_bridge.core.phrase import BridgeError, UsageError

VERSION = b'{"webSocketDebuggerUrl": "ws://x/devtools/browser/a"}'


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
def answering(status, body, host="127.0.0.1", port=0):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    class Server(http.server.HTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    with Server((host, port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield Address(host, server.server_port)
        finally:
            server.shutdown()


def found_at(cdp):
    return locate(BrowserSettings(cdp=cdp), 10)


@pytest.fixture(autouse=True)
def port_file(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    (profile := tmp_path / ".config/google-chrome").mkdir(parents=True)
    return profile / "DevToolsActivePort"


def test_a_proxy_variable_is_ignored(monkeypatch):
    with answering(200, VERSION) as address:
        monkeypatch.setenv("http_proxy", "http://proxy.invalid")
        assert found_at(address.port) == Listener(address, "/devtools/browser/a")


@pytest.mark.parametrize("status", [200, 404])
def test_another_program_on_the_port_is_named(status):
    with answering(status, b"<html>") as other, pytest.raises(BridgeError, match="not a browser's"):
        found_at(other.port)


def has_ipv6():
    with contextlib.suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


@pytest.mark.skipif(not has_ipv6(), reason="no IPv6 loopback")
def test_a_browser_whose_ipv4_port_was_taken_is_found_on_ipv6():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1]
        with answering(200, VERSION, "::1", port) as address:
            assert found_at(port).address == address


def test_the_everyday_profile_is_found_with_or_without_its_file(port_file):
    with answering(404, b"") as address:
        assert found_at(address.port) == Listener(address, "/devtools/browser", True)
        port_file.write_text(f"{address.port}\n/devtools/browser/b")
        assert found_at(address.port) == Listener(address, "/devtools/browser/b", True)
        assert found_at(f"ws://{address}/devtools/browser/c").needs_approval


def test_the_everyday_profile_is_followed_to_another_port_unless_one_was_named(port_file):
    with answering(200, b"<html>") as taken, answering(404, b"") as address:
        port_file.write_text(f"{address.port}\n/devtools/browser/b")
        by_default = BrowserSettings.model_construct(set(), cdp=taken.port)
        assert locate(by_default, 10).address == address
        with pytest.raises(BridgeError, match="not a browser's"):
            found_at(taken.port)
