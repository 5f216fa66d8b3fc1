"""The tools, called by the SDK's client in this process, on scripted chats."""

import json
import math
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client

from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Outcome, TurnState
from dual_bridge.mcp import report
from dual_bridge.mcp.job import IDLE_S
from dual_bridge.mcp.jobs import MOST_IDLE, MOST_RUNNING, open_jobs
from dual_bridge.mcp.offer import Offer
from dual_bridge.mcp.server import build_server
from dual_bridge.store.history import History
from tests.engine.driver import connected
from tests.engine.fake import FakeChats, Reply, make_config, problem
from tests.mcp.agent import Agent

HANG = Reply(previews=("So far",), answer_s=math.inf)
URL = "https://chat.example/c/1"


@pytest.fixture
def chats(monkeypatch):
    fake = FakeChats()
    monkeypatch.setattr("dual_bridge.chats.source.open_chats", fake.open)
    monkeypatch.setattr("dual_bridge.engine.window.LASTING_URL_S", 0)
    return fake


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    return folder


@pytest.fixture
def served(home, project, chats):
    """The history is off unless asked for: its thread and a jumping clock do not go together."""

    @asynccontextmanager
    async def serving(root=project, only_windows=False, **settings):
        defaults = {"history__enabled": False, "relay__debounce_ms": 0}
        offer = Offer.of(make_config(home, **defaults | settings), root, only_windows=only_windows)
        async with open_jobs(offer) as jobs, Client(build_server(offer, jobs)) as client:
            yield Agent(client)

    return serving


@pytest.fixture
def clock(autojump_clock, monkeypatch):
    """It stands still while a thread reads files or the history, however long that takes."""
    run_sync, reading = trio.to_thread.run_sync, []

    async def in_thread(*args, **kwargs):
        reading.append(None)
        autojump_clock.autojump_threshold = math.inf
        try:
            return await run_sync(*args, **kwargs)
        finally:
            reading.pop()
            autojump_clock.autojump_threshold = math.inf if reading else 0

    monkeypatch.setattr(trio.to_thread, "run_sync", in_thread)
    return autojump_clock


def consent(home, given=True):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text(f"relay.consent = {json.dumps(given)}")


async def test_the_tools_are_short_and_say_which_of_them_send(served, chats):
    async with served() as agent:
        tools = {tool.name: tool for tool in (await agent.client.list_tools()).tools}
        listing = (await agent("sites")).head
    hints = {name: tool.annotations for name, tool in tools.items()}
    assert list(tools) == ["ask", "run", "wait", "stop", "sites"]
    assert [name for name in hints if hints[name].read_only_hint] == ["wait", "sites"]
    assert [name for name in hints if hints[name].open_world_hint] == ["ask", "run", "stop"]
    wire = [tool.model_dump_json(by_alias=True, exclude_none=True) for tool in tools.values()]
    assert len("".join(wire)) < 1500 * 3  # JSON has more than three characters a token
    assert ("- qwen: Qwen, default" in listing, "- claude: Claude," in listing) == (True, True)
    assert ("- second-opinion:" in listing, "not agreed" in listing) == (True, True)
    assert ("openai" in listing, chats.created) == (False, [])


async def test_an_answer_is_exact_and_a_follow_up_stays_in_its_tab(served, chats, home):
    chats["claude"].script("  *One*\r\n", "Two")
    async with served(history__enabled=True) as agent:
        first = await agent("ask", prompt="Why?", sites="Claude", model="Opus", files=None)
        second = await agent("ask", prompt="And?", conversation=first.id)
        assert (await agent("wait", id="last")).text == "Two"
    assert (first.failed, first.text, second.text) == (False, "  *One*\r\n", "Two")
    assert [(name, place.own_tab) for name, place in chats.created] == [("claude", True)]
    assert [each.options.model for each in chats["claude"].prompts] == ["Opus", None]
    with History.of(make_config(home)) as history:
        assert [turn.prompt.text for turn in history.turns(second.id)] == ["Why?", "And?"]


async def test_a_slow_answer_gives_an_id_in_time_and_outlives_a_cancelled_wait(
    served, chats, clock
):
    chats["qwen"].script(Reply("At last", previews=("At",), answer_s=120))
    async with served() as agent:
        began = trio.current_time()
        slow = await agent("ask", prompt="Think")
        assert trio.current_time() - began < 50
        assert (slow.failed, slow.state, slow.text) == (False, "running", "")
        assert "wait" in await agent.refusal("ask", prompt="Again", conversation=slow.id)
        agent.progress.clear()
        with trio.move_on_after(9):
            await agent("wait", id=slow.id)
        assert agent.progress[:2] == [(n, "qwen: generating, 2 characters") for n in (1, 2)]
        assert (await agent("wait", id=slow.id)).state == "running"
        done = await agent("wait", id=slow.id)
        assert trio.current_time() - began < 121
    assert done.text == "## qwen\n\nAt last\n\n## chatgpt\n\nchatgpt answer 1"
    assert (chats["qwen"].sent, chats["qwen"].stops) == (["Think"], 0)


async def test_stop_a_cancelled_ask_and_the_servers_end_press_the_sites_stop(served, chats, clock):
    (qwen := chats["qwen"]).script(HANG, HANG, HANG)
    async with served() as agent:
        stopped = await agent("stop", id=(await agent("ask", prompt="A", sites=["qwen"])).id)
        assert (stopped.failed, stopped.state, qwen.stops) == (False, "stopped", 1)
        assert stopped.text == "## qwen (stopped: not the whole answer)\n\nSo far"
        assert await agent("stop", id=stopped.id) == stopped
        with trio.move_on_after(5):
            await agent("ask", prompt="B", conversation=stopped.id)
        assert ((await agent("wait", id=stopped.id)).state, qwen.stops) == ("stopped", 2)
        await agent("ask", prompt="C", conversation=stopped.id)
    assert (qwen.sent, qwen.stops) == (["A", "B", "C"], 3)


async def test_a_long_answer_comes_in_pages_until_the_site_withdraws_it(served, chats):
    (qwen := chats["qwen"]).script(long := "Строка 🙂\n" * 700 + "語" * 5000)
    async with served() as agent:
        pages = [await agent("ask", prompt="Write", sites=["qwen"])]
        while f"page={len(pages) + 1}" in pages[-1].head:
            pages.append(await agent("wait", id=pages[0].id, page=len(pages) + 1))
        assert "The last one is 4" in await agent.refusal("wait", id=pages[0].id, page=5)
        blocked = Outcome(state=TurnState.FAILED, error=problem("CONTENT_BLOCKED"))
        qwen.amend(qwen.turn_ids[0], blocked)
        await trio.testing.wait_all_tasks_blocked()
        assert "CONTENT_BLOCKED" in await agent.refusal("wait", id=pages[0].id, page=2)
    assert "".join(page.text for page in pages) == long
    assert max(len((page.head + page.text).encode()) for page in pages) < 10_000


@given(st.text("a\né語🙂"))
def test_pages_join_exactly(text):
    pages = report.paged(text * 900)
    assert "".join(pages) == text * 900
    assert all(0 < len(page.encode()) <= report.PAGE_BYTES for page in pages)


@pytest.mark.parametrize("code", ["LOGIN_REQUIRED", "RATE_LIMITED", "HUMAN_CHECK"])
async def test_what_only_the_person_can_fix_says_so(served, chats, home, code):
    consent(home)
    chats["qwen"].set_state(ChatState.ERROR, problem(code))
    chats["claude"].script(Reply(state=TurnState.FAILED, error=problem(code)))
    async with served() as agent:
        for tool, more in [
            ("ask", {"sites": ["qwen"]}),
            ("ask", {"sites": ["claude"]}),
            ("run", {"recipe": "second-opinion"}),
        ]:
            said = await agent.refusal(tool, prompt="Hi", **more)
            assert (said.count(f"{code}:"), "Ask the person" in said) == (1, True), said
        half = await agent("ask", prompt="Hi")
    assert (half.failed, half.text) == (False, "## chatgpt\n\nchatgpt answer 1")
    assert ("qwen: failed, not sent" in half.head, "Ask the person" in half.head) == (True, True)


async def test_files_come_from_the_root_alone(served, chats, project):
    for name in ("a.py", "b.lock", ".env", "../outside.txt"):
        (project / name).write_text(f"Text of {name}")
    (project / "link.txt").symlink_to(project.parent / "outside.txt")
    async with served() as agent:
        for name in ("../outside.txt", "link.txt", ".env", "missing", ""):
            await agent.refusal("ask", prompt="Look", files=["a.py", name])
        assert chats.created == []
        result = await agent("ask", prompt="Look", files=["."], exclude=["*.lock"])
    assert chats["qwen"].sent == ["Look\n\na.py:\n```py\nText of a.py\n```"]
    assert (".env" in result.head, "link.txt" in result.head) == (True, True)


async def test_a_home_folder_is_a_root_only_if_it_is_named(served, project, monkeypatch):
    (project / "diary.txt").write_text("Private")
    monkeypatch.chdir(project)
    monkeypatch.setattr(Path, "home", lambda: project)
    async with served(root=None) as agent:
        assert "--root" in await agent.refusal("ask", prompt="Look", files=["diary.txt"])
        assert not (await agent("ask", prompt="No files")).failed
    async with served(root=project) as agent:
        assert not (await agent("ask", prompt="Look", files=["diary.txt"])).failed


async def test_a_recipe_needs_stored_consent_and_a_listed_name(served, chats, home, project):
    (own := project / "own.toml").write_text('[[steps]]\nid="a"\nwindow=1\nprompt="{input}"')
    async with served(history__enabled=True) as agent:
        call = {"recipe": "second-opinion", "prompt": "Sound?"}
        assert "Ask the person" in await agent.refusal("run", **call)
        assert "consent" in await agent.refusal("run", **call, consent=True)
        consent(home)
        for name in (str(own), "own.toml", "../recipes/debate"):
            assert "UNKNOWN_RECIPE" in await agent.refusal("run", recipe=name, prompt="Hi")
        assert "BAD_VARIABLE" in await agent.refusal("run", **call, variables={"x": 1})
        assert chats.created == []
        done = await agent("run", **call, sites=["claude", "grok"])
        consent(home, given=False)
        assert "CONSENT_REQUIRED" in await agent.refusal("run", **call)
    assert (done.failed, done.state, "answer 3" in done.text) == (False, "done", True)
    assert "grok answer 1" in chats["claude"].sent[1]
    async with served(history__enabled=True) as agent:
        assert (await agent("wait", id=done.id)).text == done.text


async def test_a_council_takes_every_site_and_goes_on_without_one(served, chats, home):
    consent(home)
    chats["qwen"].set_state(ChatState.UNAUTHENTICATED, problem("LOGIN_REQUIRED"))
    async with served() as agent:
        done = await agent("run", recipe="council", prompt="?", sites=["qwen", "claude", "grok"])
    assert (done.failed, done.state, "claude answer 3" in done.text) == (False, "done", True)
    assert "went on without qwen (1)" in done.text


async def test_a_council_goes_on_without_a_member_and_names_it(served, chats, home):
    consent(home)
    chats["grok"].set_state(ChatState.UNAUTHENTICATED, problem("LOGIN_REQUIRED"))
    async with served() as agent:
        sites = ["qwen", "chatgpt", "claude", "grok"]
        done = await agent("run", recipe="council", prompt="Which?", sites=sites)
    assert (done.failed, done.state, "qwen answer 3" in done.text) == (False, "done", True)
    assert ("grok: LOGIN_REQUIRED" in done.head, len(chats["claude"].sent)) == (True, 2)


async def test_a_stopped_recipe_sends_no_more(served, chats, home, clock):
    consent(home)
    chats["qwen"].script(HANG)
    async with served() as agent:
        running = await agent("run", recipe="second-opinion", prompt="Sound?")
        stopped = await agent("stop", id=running.id)
    assert (running.state, stopped.state, chats["qwen"].stops) == ("running", "stopped", 1)
    assert ("chatgpt answer 1" in stopped.text, len(chats["chatgpt"].sent)) == (True, 1)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"prompt": " "}, "EMPTY_PROMPT"),
        ({"prompt": "Hi", "file": "a.py"}, "file: Extra"),
        ({"sites": 3}, "prompt: Field required; sites:"),
        ({"prompt": "Hi", "sites": ["claude"]}, "Choose from qwen, chatgpt."),
        ({"prompt": "Hi", "conversation": "0123456789"}, "HISTORY_NOT_FOUND"),
    ],
)
async def test_a_wrong_call_sends_nothing(served, chats, arguments, said):
    async with served(only_windows=True) as agent:
        assert said in await agent.refusal("ask", **arguments)
    assert chats.created == []


async def test_the_persons_conversation_takes_its_id_and_an_offered_site(served, chats, home):
    chats["qwen"].set_state(ChatState.READY, url=URL)
    async with connected(make_config(home), chats=chats.open) as person:
        id_ = (await person.ask("Private")).conversation_id
    async with served(history__enabled=True, only_windows=True, windows=["grok"]) as agent:
        for guess in ("last", id_[:2], ""):
            assert "HISTORY_NOT_FOUND" in await agent.refusal("wait", id=guess)
        assert "UNKNOWN_SITE" in await agent.refusal("ask", prompt="And?", conversation=id_)
    async with served(history__enabled=True) as agent:
        assert (await agent("wait", id=id_[:8])).text == "qwen answer 1"
        assert (await agent("ask", prompt="And?", conversation=id_)).text == "qwen answer 2"
    assert [each.url for each in chats["qwen"].opened] == [URL]


async def test_a_follow_up_goes_back_when_its_tab_shows_another_chat(served, chats):
    (qwen := chats["qwen"]).set_state(ChatState.READY, url=URL)
    async with served(history__enabled=True) as agent:
        first = await agent("ask", prompt="One", sites=["qwen"])
        qwen.switch("https://chat.example/c/other")
        await trio.testing.wait_all_tasks_blocked()
        assert (await agent("ask", prompt="Two", conversation=first.id)).id == first.id
    assert ([each.url for each in qwen.opened], qwen.sent) == ([URL], ["One", "Two"])


async def test_tabs_and_running_calls_are_bounded(served, chats, clock):
    async with served() as agent:
        ids = [
            (await agent("ask", prompt="Hi", sites=[site])).id for site in ("qwen", "grok", "zai")
        ]
        await agent.refusal("ask", prompt="Its tab is closed", conversation=ids[-MOST_IDLE - 1])
        assert not (await agent("ask", prompt="Still open", conversation=ids[-1])).failed
        await trio.sleep(IDLE_S + 1)
        await agent.refusal("ask", prompt="Closed by now", conversation=ids[-1])
        chats["claude"].default = lambda prompt: HANG
        async with trio.open_nursery() as nursery:
            for _ in range(MOST_RUNNING + 1):
                nursery.start_soon(lambda: agent("ask", prompt="Hang", sites=["claude"]))
    assert [name for name, _ in chats.created].count("claude") == MOST_RUNNING
