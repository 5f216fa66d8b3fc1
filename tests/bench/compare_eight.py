"""Eight chats at once against the slowest of them alone, on mocks that answer in about 5 s.

The bridge, one Chromium that is already running, and mocks that stream 100 pieces over 5 s all
share the machine. The history is on.

- "first prompt": from the start of `dual-bridge compare --json` to its last line. That holds
  Python's start, and opening and loading the tabs. Alone is the same command with one chat, which
  it otherwise refuses.
- "tabs open": from the command to send until every answer has ended, in a comparison whose tabs
  have loaded, as in the grid and for every follow-up. Alone, it is the same with one target.
- "bare script": the least that the first prompt can cost. It opens the tabs, fills and clicks, and
  is done at the servers' last byte. It reads no answer, and has no start-up of its own.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import trio

from dual_bridge.core.compare import Plan
from dual_bridge.core.prompt import Prompt
from dual_bridge.engine import SessionOptions, open_bridge, open_session
from dual_bridge.mocks import MockServer, Reply
from tests.conformance.variants import SITES
from tests.rig.editors import built_editors
from tests.rig.rig import Mocks, Rig

from .bare import BareScript
from .row import Row

EIGHT = (SITES * 8)[:8]
ANSWER = "Twenty letters long. " * 100
TARGET = 1.2
ROUNDS = 3
_COMPARE = (
    "from dual_bridge.core import compare; compare.FEWEST_CHATS = 1; "
    "from dual_bridge.cli.app import main; main()"
)


def first_prompt(rig, names):
    command = [
        sys.executable,
        "-c",
        _COMPARE,
        "compare",
        "--json",
        "--sites",
        ",".join(names),
        "Go",
    ]
    env = {**os.environ, "DUAL_BRIDGE_HOME": str(rig.home)}
    began = time.monotonic()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=env
    ) as run:
        turns = [json.loads(run.stdout.readline()) for _ in names]
        took = time.monotonic() - began
    assert {(turn["text"], turn["capture"]) for turn in turns} == {(ANSWER, "network")}, turns
    return took


async def tabs_open(rig, names):
    options = SessionOptions.comparing(Plan(tuple(names)))
    async with open_bridge(rig.config()) as bridge, open_session(bridge, options) as session:
        assert not await session.ready()
        began = time.monotonic()
        turns = [await handle.wait() for handle in await session.ask(Prompt(text="Go"))]
        took = time.monotonic() - began
    assert [turn.answer.text for turn in turns] == [ANSWER] * len(names)
    return took


def by_bare_script(rig, names):
    sites = [rig.sites[name] for name in names]
    began = time.time()

    def ends():
        prompts = (prompt for site in set(sites) for prompt in site.records.prompts)
        return [each.last_byte_at for each in prompts if each.at > began and each.last_byte_at]

    with closing(BareScript(rig.browser.port)) as script:
        script.send_in_new_tabs([site.url + "/" for site in sites], "Go")
        while len(ends()) < len(names):
            assert time.time() - began < 60, "an answer never ended"
            script.call("Browser.getVersion")  # reads what Chrome has sent meanwhile
            time.sleep(0.1)
    rig.browser.close_tabs()
    return max(ends()) - began


def compared(title, seconds, *, judged=True):
    """Taking turns, since the machine's speed drifts."""
    slowest = max(SITES, key=lambda name: seconds([name]))
    rounds = [(seconds([slowest]), seconds(EIGHT)) for _ in range(ROUNDS)]
    alone, eight = map(statistics.median, zip(*rounds, strict=True))
    return Row(
        f"Eight chats at once, {title}",
        f"≤ {TARGET}×" if judged else "",
        f"{eight:.2f} s ({eight / alone:.2f}×)",
        f"the slowest alone ({slowest}): {alone:.2f} s",
        eight <= TARGET * alone if judged else None,
    )


def rows(browser):
    with (
        tempfile.TemporaryDirectory() as home,
        MockServer(built_editors()) as server,
        closing(Mocks(server)) as mocks,
        closing(Rig(browser, mocks, Path(home))) as rig,
    ):
        for name in SITES:
            rig.site(name).answer_with(lambda _: Reply(ANSWER, chunk=21, pace=0.05))
        yield compared("tabs open", lambda names: trio.run(tabs_open, rig, names))
        yield compared("first prompt", lambda names: first_prompt(rig, names))
        bare = partial(by_bare_script, rig)
        yield compared("first prompt by a bare script", bare, judged=False)
