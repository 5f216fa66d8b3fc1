"""A real Chromium for tests."""

import contextlib
import json
import os
import shutil
import subprocess
import time

import psutil
import pytest

from dual_bridge.chrome.installs import find_browser
from dual_bridge.chrome.launch import private_browser
from dual_bridge.core.phrase import BridgeError

from .devtools import PATIENCE_S, DevTools
from .person import Tab

# Each of these costs a process or a page that no test looks at.
_UNUSED = "Translate,OptimizationHints,MediaRouter,WebUIOmniboxPopup,WebUIOmniboxAimPopup"
_LEAN = ("--disable-extensions", f"--disable-features={_UNUSED},PreloadTopChromeWebUI")

_INTERNAL_PAGES = (
    "document.querySelector('chrome-urls-app')?.shadowRoot?.querySelector('cr-button')"
)
_DISCARD = """async (url) => {
  const { DetailsProvider } = await import("./discards.mojom-webui.js");
  const provider = DetailsProvider.getRemote();
  const find = async () =>
    (await provider.getTabDiscardsInfo()).infos.find((info) => info.tabUrl === url);
  const urgent = 1;
  await provider.discardById((await find()).id, urgent);
  return (await find()).discardCount > 0;
}"""


def missing(what):
    """A developer may lack a program, but CI must never pass by skipping."""
    if os.environ.get("CI"):
        pytest.fail(what, pytrace=False)
    pytest.skip(what)


def need_browser():
    try:
        find_browser()
    except BridgeError:
        missing("No Chrome or Chromium is installed.")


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
        need_browser()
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
        wait_until(self.pages, "The browser opened no tab.")
        self._front = self.pages()[0]["targetId"]
        self._internal_pages = False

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
        return [self._tab(page["targetId"], site) for page in pages]

    def open(self, url, site=None, *, wait=True):
        # A second headless tab gets a window of its own, or it would hide the first.
        place = {"background": True} if self._display else {"newWindow": len(self.pages()) > 1}
        target = self.devtools.call("Target.createTarget", url=url, **place)["targetId"]
        tab = self._tab(target, site)
        if wait:
            tab.wait_loaded()
        return tab

    def wait_for_pages(self, count):
        """Wait until there are so many tabs, counting the blank one."""
        try:
            wait_until(lambda: len(self.pages()) == count, f"There were never {count} tabs.")
        except TimeoutError as error:
            error.add_note(f"Open now: {[page['url'] for page in self.pages()]}")
            raise

    def discard(self, tab):
        """Unload a background tab as Chrome does to save memory, and give what takes its place."""
        url, count = tab.url, len(self.pages())
        tab.detach()
        settings = self.open("chrome://chrome-urls")
        settings.wait_for(_INTERNAL_PAGES)
        if not self._internal_pages:
            settings.evaluate(f"{_INTERNAL_PAGES}.click()")
            settings.wait_for(f"{_INTERNAL_PAGES}.textContent.includes('Disable')")
            self._internal_pages = True
        settings.go("chrome://discards")
        discarded = settings.evaluate(f"({_DISCARD})({json.dumps(url)})")
        settings.close()
        self.wait_for_pages(count)
        if not discarded:
            raise RuntimeError("Chrome would not discard the tab.")
        (page,) = [page for page in self.pages() if page["url"] == url]
        return self._tab(page["targetId"], tab.site)

    def close_tabs(self):
        for page in self.pages():
            if page["targetId"] != self._front:
                self._tab(page["targetId"]).close()

    def _tab(self, target_id, site=None):
        return Tab(self.devtools, target_id, site, behind=self._display and self._front)


def wait_until(holds, problem):
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(problem)
        time.sleep(0.01)
