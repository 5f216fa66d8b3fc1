"""A real Chromium for tests."""

import contextlib
import os
import shutil
import subprocess
import time

import psutil
import pytest

from dual_bridge.chrome.launch import find_browser, private_browser
from dual_bridge.core.phrase import BridgeError

from .devtools import PATIENCE_S, DevTools
from .person import Tab

# Each of these costs a process or a page that no test looks at.
_LEAN = ("--disable-extensions", "--disable-features=Translate,OptimizationHints,MediaRouter")


def missing(what):
    """A developer may lack a program, but CI must never pass by skipping."""
    if os.environ.get("CI"):
        pytest.fail(what, pytrace=False)
    pytest.skip(what)


@contextlib.contextmanager
def virtual_display():
    if not shutil.which("Xvfb"):
        missing("Xvfb is not installed.")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


class Browser:
    """Headless, or with a window on `display`. A blank tab stays open, in front if windowed."""

    def __init__(self, display=None):
        try:
            find_browser()
        except BridgeError:
            missing("No Chrome or Chromium is installed.")
        self.port = 0
        self._display = display
        self._running = contextlib.ExitStack()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        """Start it; after `kill`, on the same port, with no site open."""
        windowed = self._display is not None
        started = self._running.enter_context(
            private_browser(
                [],
                headless=not windowed,
                port=self.port,
                env={"DISPLAY": self._display} if windowed else None,
                flags=[*_LEAN, *(["--ozone-platform=x11"] if windowed else [])],
            )
        )
        self.port, self.pid = started.port, started.pid
        self.devtools = self._running.enter_context(contextlib.closing(DevTools(self.port)))
        _wait_until(self.pages, "The browser opened no tab.")
        self._front = self.pages()[0]["targetId"]

    def kill(self):
        self._running.close()

    @property
    def alive(self):
        try:
            return psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    def pages(self):
        """Chromium's description of each tab: `targetId`, `url`, `attached` and more."""
        targets = self.devtools.call("Target.getTargets")["targetInfos"]
        return [target for target in targets if target["type"] == "page"]

    def tabs(self, site):
        """Every tab on a site, whoever opened it."""
        pages = [page for page in self.pages() if page["url"].startswith(site.url + "/")]
        return [Tab(self.devtools, page["targetId"], site) for page in pages]

    def open(self, url, site=None, *, wait=True):
        # A headless tab gets a window of its own, or it would hide the one before it.
        place = {"background": True} if self._display else {"newWindow": True}
        target = self.devtools.call("Target.createTarget", url=url, **place)["targetId"]
        tab = Tab(self.devtools, target, site)
        if wait:
            tab.wait_loaded()
        return tab

    def close_tabs(self):
        def others():
            return [page["targetId"] for page in self.pages() if page["targetId"] != self._front]

        for target in others():
            Tab(self.devtools, target).close()


def _wait_until(holds, problem):
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(problem)
        time.sleep(0.01)
