"""Telling a conversation that the site would not load just now from one that is gone."""

import contextlib
from collections.abc import Iterator

from dual_bridge.chrome.connection import Json
from dual_bridge.chrome.tab import Tab
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.phrase import Problem
from dual_bridge.sites.addresses import path_of
from dual_bridge.sites.profile import Profile


class Refusals:
    """The site's replies with an error status, while one page loads."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._statuses: dict[str, int] = {}

    def observe(self, event: str, params: Json) -> None:
        if event == "Network.responseReceived":
            url, status = params["response"]["url"], int(params["response"]["status"])
            if status >= 400 and self._profile.owns(url):
                self._statuses[url] = status

    def problem(self, conversation_url: str) -> Problem | None:
        """Not every site names the conversation in its request, so then any 429 counts."""
        conversation = path_of(conversation_url).rpartition("/")[2]
        its_own = [status for url, status in self._statuses.items() if conversation in url]
        if 429 in (its_own or self._statuses.values()):
            return errors.THROTTLED(text="HTTP 429")
        worst = max(its_own, default=0)
        return errors.CONVERSATION_REFUSED(status=worst) if worst >= 500 else None


@contextlib.contextmanager
def watching_refusals(tab: Tab) -> Iterator[Refusals]:
    refusals = Refusals(tab.profile)
    with tab.watching_network(refusals.observe):
        yield refusals
