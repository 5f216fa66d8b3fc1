"""Eight chats at once against the slowest of them alone, on mocks that answer in about 5 s.

The bridge, one Chromium that is already running, and mocks that stream 100 pieces over 5 s all
share the machine. The history is on.

- "first prompt": from the start of `dual-bridge compare --json` to its last line. That holds
  Python's start, and opening and loading the tabs. Alone is the same command with one chat, which
  it otherwise refuses.
- "tabs open": from the command to send until every answer has ended, in a comparison whose tabs
  have loaded, as in the grid and for every follow-up. Alone, it is the same with one target.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import trio

from dual_bridge.engine.compare_plan import Plan
from dual_bridge.engine.engine import open_engine
from dual_bridge.mocks import MockServer, Reply
from tests.conformance.variants import SITES
from tests.rig.editors import built_editors
from tests.rig.rig import Mocks, Rig

from .row import Row

EIGHT = (SITES * 8)[:8]
ANSWER = "Twenty letters long. " * 100
TARGET = 1.2
ROUNDS = 3
_COMPARE = (
    "from dual_bridge.engine import compare; compare.FEWEST_CHATS = 1; "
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
    plan = Plan(tuple(names))
    async with open_engine(plan.applied_to(rig.config()), lambda _: None, plan.options) as engine:
        for window in engine.windows.values():
            assert await window.settled() is None
        began = time.monotonic()
        turns = [await ticket.wait() for ticket in engine.windows.send(plan.compared, "Go")]
        took = time.monotonic() - began
    assert [turn.text for turn in turns] == [ANSWER] * len(names)
    return took


def compared(title, seconds):
    alone, slowest = max((seconds([name]), name) for name in SITES)
    eight = statistics.median(seconds(EIGHT) for _ in range(ROUNDS))
    return Row(
        f"Eight chats at once, {title}",
        f"≤ {TARGET}×",
        f"{eight:.2f} s ({eight / alone:.2f}×)",
        f"the slowest alone ({slowest}): {alone:.2f} s",
        eight <= TARGET * alone,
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
        browser.close_tabs()
