"""Eight chats at once, on mocks that stream 100 pieces over 5 s."""

import json
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import trio

from dual_bridge.core.compare import Plan
from dual_bridge.core.prompt import Prompt
from dual_bridge.engine import SessionOptions, open_bridge, open_session
from dual_bridge.mocks import MockServer, Reply
from tests.rig.editors import built_editors
from tests.rig.rig import Mocks, Rig

from .bare import BareScript
from .release import CURRENT, RELEASE, SITES
from .row import Row

EIGHT = (SITES * 8)[:8]
ANSWER = "Twenty letters long. " * 100
TARGET = 1.2
ROUNDS = 3


def first_prompt(rig, version):
    """From the start of `compare` to its last line."""
    command = [version.program, "compare", "--json", "--sites", ",".join(EIGHT), "Go"]
    env = version.environment(rig)
    began = time.monotonic()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=env
    ) as run:
        turns = [json.loads(run.stdout.readline()) for _ in EIGHT]
        took = time.monotonic() - began
    assert {(turn["text"], turn["capture"]) for turn in turns} == {(ANSWER, "network")}, turns
    return took


async def tabs_open(rig, names):
    """The seconds from the send to the last answer, and the site that gave it."""
    options = SessionOptions.comparing(Plan(tuple(names)))
    async with open_bridge(rig.config()) as bridge, open_session(bridge, options) as session:
        assert not await session.ready()
        began = time.monotonic()
        turns = [await handle.wait() for handle in await session.ask(Prompt(text="Go"))]
        took = time.monotonic() - began
    assert [turn.answer.text for turn in turns] == [ANSWER] * len(names)
    return took, max(turns, key=lambda turn: turn.ended_at).site


def by_bare_script(rig):
    """It opens the tabs, fills and clicks, reads nothing, and is done at the last byte."""
    sites = [rig.sites[name] for name in EIGHT]
    began = time.time()

    def ends():
        prompts = (prompt for site in set(sites) for prompt in site.records.prompts)
        return [each.last_byte_at for each in prompts if each.at > began and each.last_byte_at]

    with closing(BareScript(rig.browser.port)) as script:
        script.send_in_new_tabs([site.url + "/" for site in sites], "Go")
        while len(ends()) < len(sites):
            assert time.time() - began < 60, "an answer never ended"
            script.call("Browser.getVersion")  # reads what Chrome has sent meanwhile
            time.sleep(0.1)
    rig.browser.close_tabs()
    return max(ends()) - began


def _medians(one_round):
    """The contenders take turns, since the machine's speed drifts."""
    return map(statistics.median, zip(*(one_round() for _ in range(ROUNDS)), strict=True))


def _with_tabs_open(rig):
    def one_round():
        eight, last = trio.run(tabs_open, rig, EIGHT)
        return eight, trio.run(tabs_open, rig, [last])[0]

    eight, alone = _medians(one_round)
    return Row(
        "Eight chats at once, tabs open",
        f"≤ {TARGET}×",
        f"{eight:.2f} s ({eight / alone:.2f}×)",
        f"the last of them alone: {alone:.2f} s",
        eight <= TARGET * alone,
    )


def _with_tabs_to_open(rig):
    def one_round():
        return by_bare_script(rig), first_prompt(rig, CURRENT), first_prompt(rig, RELEASE)

    bare, ours, release = _medians(one_round)
    return Row(
        "Eight chats at once, tabs still to open",
        f"≤ {TARGET}×",
        f"{ours:.2f} s ({ours / bare:.2f}×)",
        f"bare CDP script: {bare:.2f} s; the release: {release:.2f} s",
        ours <= TARGET * bare,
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
        yield _with_tabs_open(rig)
        yield _with_tabs_to_open(rig)
