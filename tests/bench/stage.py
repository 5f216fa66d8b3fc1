"""A windowed Chromium with the sites' tabs behind another, and mocks in a process of their own."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from dual_bridge.mocks import RemoteSite
from dual_bridge.store.history import History
from tests.rig.browser import Browser, virtual_display
from tests.rig.editors import built_editors
from tests.rig.rig import Rig

PAIR = ("qwen", "chatgpt")
_SECTION = (
    "## A heading\n\nSome **bold** words and `code` in a paragraph that is long enough to wrap "
    "around in a panel.\n\n- one item\n- another item\n\n```python\ndef add(a, b):\n"
    "    return a + b  # the sum\n```\n\n"
)


def markdown(size):
    """Whole sections of headings, prose, lists and code, of about so many characters."""
    return _SECTION * round(size / len(_SECTION))


@contextmanager
def windowed_browser():
    with virtual_display() as display, Browser(display) as browser:
        yield browser


class Stage(Rig):
    def open_behind(self, name, url, options):
        site = self.sites[name] = RemoteSite(url)
        site.set(**options)
        self.configure({f"sites.{name}.url": url})
        tab = self.browser.open(url + "/", site)
        assert tab.evaluate("document.hidden"), "the tab is not in the background"
        tab.detach()
        return tab

    def stored_turns(self, home=None):
        with History((home or self.home) / "transcripts.db") as history:
            return history.turns(history.latest().id)


@contextmanager
def staged(browser, names=PAIR, **options):
    """New mocks, a new tab on each, and an empty home whose settings name them."""
    command = [sys.executable, "-m", "dual_bridge.mocks", *names, "--editors", built_editors()]
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        mocks = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        stack.callback(mocks.terminate)
        stack.callback(browser.close_tabs)
        stage = stack.enter_context(closing(Stage(browser, None, home)))
        urls = json.loads(mocks.stdout.readline())
        stage.tabs = {name: stage.open_behind(name, urls[name], options) for name in names}
        time.sleep(0.3)  # the pages' first requests and paints are no part of any figure
        yield stage
