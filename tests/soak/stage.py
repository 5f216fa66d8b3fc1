"""Two mock sites in background tabs of a real window, and the bridge that relays between them."""

import contextlib
from functools import partial

from dual_bridge.mocks import MockServer
from tests.rig.browser import Browser, virtual_display
from tests.rig.editors import built_editors
from tests.rig.rig import Mocks, Rig

from .answers import Answers
from .bridge import Bridge
from .errands import Errands
from .files import Files

SITES = {1: "qwen", 2: "chatgpt"}
DEBOUNCE_S = 0.04
# The waits are shorter than the defaults, so that the time goes into turns.
_SETTINGS = {
    "relay.consent": True,
    "relay.debounce_ms": round(DEBOUNCE_S * 1000),
    "relay.max_iterations": 100,
    "timeouts.resume_s": 1,
    "timeouts.injection_s": 5,
}


class Stage:
    def __init__(self, rig, seed):
        self.rig = rig
        self.answers = Answers(seed)
        self.errands = Errands(seed, self.answers)
        self.files = Files(rig.home / "files", seed)
        self.bridge = Bridge(rig.home)
        rig.configure(_SETTINGS)
        layout = ("classic", "shell")[seed % 2]
        self.tabs = {n: rig.open(name, layout=layout, keep_turns=4) for n, name in SITES.items()}
        for name, site in rig.sites.items():
            site.answer_with(partial(self.errands.reply, name))
            site.uploads.status_of = self.files.status
        for tab in self.tabs.values():
            assert tab.evaluate("document.hidden")
        self.let_go()

    def let_go(self):
        """Between faults, the bridge is the tabs' only debugger."""
        for tab in self.tabs.values():
            tab.detach()

    def restart_browser(self):
        """As a crash of Chrome does, followed by restoring its tabs."""
        browser = self.rig.browser
        urls = {page["targetId"]: page["url"] for page in browser.pages()}
        browser.kill()
        browser.start()
        self.tabs = {
            number: self.rig.open(SITES[number], url=urls[tab.target_id])
            for number, tab in self.tabs.items()
        }

    @property
    def prompts(self):
        """All that the servers saw, as (site, record), in order."""
        sites = self.rig.sites.items()
        seen = [(name, prompt) for name, site in sites for prompt in site.records.prompts]
        return sorted(seen, key=lambda each: each[1].at)

    @property
    def relay_prompts(self):
        """Those that belong to no errand."""
        errands = self.errands.by_number.values()
        theirs = {id(prompt) for errand in errands for prompt, _ in errand.exchanges}
        return [(site, prompt) for site, prompt in self.prompts if id(prompt) not in theirs]


@contextlib.contextmanager
def staged(home, seed):
    with (
        MockServer(built_editors()) as server,
        contextlib.closing(Mocks(server)) as mocks,
        virtual_display() as display,
        Browser(display) as browser,
    ):
        stage = Stage(Rig(browser, mocks, home), seed)
        stage.bridge.start()
        try:
            yield stage
        finally:
            stage.bridge.kill()
            stage.rig.close()
