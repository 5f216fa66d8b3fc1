"""Mock chat sites: each site's wire format and page, on a loopback origin of its own.

    with MockServer() as server:
        site = server.start("chatgpt", layout="shell", language="ru")  # see options.py
        site.url                                      # http://127.0.0.1:PORT

        gate = Gate()
        site.script(                                  # a reply per coming turn; see script.py
            "OK",
            Reply(Think("Hm."), "The first half", gate, " and the rest.", chunk=4),
            Reply("Half an ans", Cut()),
            Fail("cap", wait_s=4 * 3600),
        )
        site.answer_with(lambda prompt: f"re: {prompt.text}")  # once the script has run out

        gate.wait_reached(); gate.release()
        site.set(swallow_clicks=1)                    # reaches the open pages as well
        site.records.wait_for_prompts(2)[-1].text     # what the server saw; see records.py

Unscripted turns get a demonstration answer. All of this may be called from any thread, and from
another process through `RemoteSite(url)`. The mocks are written from what is known of the real
sites, and share no code with the bridge: they are there to disagree with it.
"""

from .options import Options
from .records import Prompt, Records
from .remote import RemoteSite
from .script import (
    Candidates,
    Cite,
    Code,
    Cut,
    DropStop,
    End,
    Entity,
    Fail,
    FollowUp,
    Frames,
    Gate,
    HandOff,
    Http,
    Image,
    KeepAlive,
    Pause,
    Preamble,
    Raw,
    Reply,
    Research,
    Rewrite,
    Search,
    Text,
    Think,
)
from .server import MockServer, site_names
from .site import MockSite

__all__ = [
    "Candidates", "Cite", "Code", "Cut", "DropStop", "End", "Entity", "Fail", "FollowUp", "Frames",
    "Gate", "HandOff", "Http", "Image", "KeepAlive", "MockServer", "MockSite", "Options", "Pause",
    "Preamble", "Prompt", "Raw", "Records", "RemoteSite", "Reply", "Research", "Rewrite", "Search",
    "Text", "Think", "site_names",
]  # fmt: skip
