"""Real clients on their default retry settings, judged by the mock site's records."""

import os
import socket
import subprocess

import pytest

from tests.outside.programs import installed
from tests.server.serving import TOKEN, start_serve


class Workplace:
    """A git folder, and a home and environment that hold nothing of the person's."""

    def __init__(self, root, proxy_port):
        self.home, self.folder = root / "client-home", root / "work"
        self.home.mkdir()
        self.folder.mkdir()
        proxy = f"http://127.0.0.1:{proxy_port}"
        proxies = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "127.0.0.1,localhost"}
        self._env = {
            **{name: os.environ[name] for name in ("SYSTEMROOT", "TMPDIR") if name in os.environ},
            **proxies,
            **{name.upper(): value for name, value in proxies.items()},
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "LANG": "C.UTF-8",
            "DUAL_BRIDGE_TOKEN": TOKEN,
        }
        subprocess.run(["git", "init", "-q"], cwd=self.folder, env=self._env, check=True)

    def configure(self, name, text):
        """Write a file under the home."""
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text, "utf-8")

    def run(self, environment, program, *arguments, env=None):
        done = subprocess.run(
            [installed(environment, program, "clients"), *arguments],
            cwd=self.folder,
            env=self._env | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=150,
        )
        print(done.stdout, done.stderr)
        return done


@pytest.fixture
def workplace(tmp_path):
    """Whatever a client asks of another host goes to a proxy of ours that never answers."""
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        yield Workplace(tmp_path, proxy.getsockname()[1])
        proxy.setblocking(False)
        try:
            connection, _ = proxy.accept()
        except BlockingIOError:
            return
        with connection:
            pytest.fail(f"A client tried to leave loopback: {connection.recv(100)!r}")


@pytest.fixture
def site(rig):
    # With no memory of failures, a resend would show in the site's records.
    rig.configure({"timeouts.resume_s": 0.2, "serve.failure_memory_s": 0})
    return rig.site("chatgpt")


@pytest.fixture
def url(rig, site):
    return start_serve(rig)[1]
