"""The mock sites, which a type checker knows by their folder and not by where they install."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mocks import Gate, MockServer, MockSite, Prompt, RemoteSite, Reply, site_names
    from mocks.answers import demo_reply
else:
    from dual_bridge.mocks import Gate, MockServer, MockSite, Prompt, RemoteSite, Reply, site_names
    from dual_bridge.mocks.answers import demo_reply

__all__ = [
    "Gate",
    "MockServer",
    "MockSite",
    "Prompt",
    "RemoteSite",
    "Reply",
    "demo_reply",
    "site_names",
]
