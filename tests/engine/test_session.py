"""Sessions as a program uses them: results, order, and several on one bridge."""

import math
import queue

import pytest
import trio

from dual_bridge.chats.chat import ConversationRef, Placement
from dual_bridge.core import events
from dual_bridge.core.compare import Plan
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.status import ChatState, TabInfo
from dual_bridge.core.turn import Exchange, Send, TurnState
from dual_bridge.engine import (
    BridgeThread,
    Command,
    NotSent,
    Session,
    SessionOptions,
    open_session,
)
from dual_bridge.engine.runs import Runs
from dual_bridge.store.history import History
from tests.engine.driver import driven
from tests.engine.fake import FakeChats, Reply, make_config, problem
from tests.engine.test_history import URL, recorded, stored

HI = Prompt(text="hi")
HANGS = Reply(previews=("Half",), answer_s=math.inf)
TAB = TabInfo(id="chosen", title="Qwen", url=URL)


class WithOwnTabs(FakeChats):
    """A tab of the bridge's own is another chat than the person's, named "own SITE"."""

    def create(self, name, placement=None):
        chat = super().create(name, placement)
        return self[f"own {name}"] if placement.own_tab else chat


async def test_a_relay_gives_its_turns_and_forwards_nothing_after_its_end(home, autojump_clock):
    async with driven(home) as d:
        d.one.script("same", "same")
        run = await d.session.relay(HI)
        assert (await run.wait(), d.session.busy) == ("done", False)
        assert [handle.turn.window for handle in run.handles] == [1, 2, 1]
        await d.ask("private")
        await trio.sleep(100)
    assert d.two.sent == ["same"]


async def test_a_run_that_cannot_start_names_the_cause_and_fails_each_turn(home, autojump_clock):
    async with driven(home) as d:
        d.two.set_state(ChatState.UNAUTHENTICATED, problem("LOGIN_REQUIRED"))
        with pytest.raises(NotSent, match="LOGIN_REQUIRED") as refused:
            await d.session.run_recipe("debate", HI)
    assert ([turn.state for turn in refused.value.turns], d.one.sent) == (["failed"] * 2, [])


async def test_a_forward_needs_consent_and_is_stored_as_forwarded(home, autojump_clock):
    async with driven(home, relay__consent=False) as d:
        forward = Command(Session.forward, (Send(window=2, prompt=HI),))
        assert isinstance(await d.do(forward), events.ConsentRequired)
        await d.session.change_settings({"relay.consent": True})
        await d.session.forward([Send(window=2, prompt=HI)])
        await trio.sleep(1)
    assert [(turn.window, turn.source) for turn in d.done] == [(2, "relay")]


async def test_each_session_has_its_own_stop_consent_and_history(home):
    mine = {"relay.consent": False, "history.enabled": False}
    async with (
        recorded(home) as d,
        open_session(d.bridge, SessionOptions(["claude", "grok"], settings=mine)) as other,
    ):
        d.one.script(HANGS)
        d.chats["claude"].script(HANGS)
        [ours], [theirs] = await d.session.ask(HI, [1]), await other.ask(HI, [1])
        await d.until(lambda: ours.turn.answer.text and theirs.turn.answer.text)
        other.stop()
        assert (ours.turn.state, theirs.turn.state) == ("generating", "stopped")
        with pytest.raises(BridgeError, match="CONSENT_REQUIRED"):
            await other.relay(HI)
        await d.session.change_settings({"relay.max_iterations": 3})
        assert (other.settings.relay.rules.limit, other.config.settings.windows) == (
            3,
            ("claude", "grok"),
        )
    with History(home / "transcripts.db") as history:
        assert [each.id for each in history.conversations()] == [ours.turn.conversation_id]


async def test_the_chosen_id_goes_to_a_recipes_fresh_conversation(home, autojump_clock):
    async with driven(home, options={"conversation_id": "chosen"}) as d:
        await (await d.session.run_recipe("debate", HI)).wait()
        assert {turn.conversation_id for turn in d.done} == {"chosen"}
        await d.session.new_conversation()
        assert (await d.ask("next")).conversation_id != "chosen"


@pytest.mark.parametrize("code", ["TAB_IN_USE", "TAB_NOT_FOUND"])
async def test_a_held_or_missing_tab_gives_way_to_one_of_its_own(home, autojump_clock, code):
    chats = WithOwnTabs()
    chats["qwen"].set_state(ChatState.TAB_NOT_FOUND, problem(code))
    chats["chatgpt"].set_state(ChatState.READY, tab=TAB)
    async with driven(home, chats, {"placement": Placement(or_own_tab=True)}) as d:
        turns = [await handle.wait() for handle in await d.session.ask(HI)]
        assert [turn.answer.text for turn in turns] == ["own qwen answer 1", "chatgpt answer 1"]
        d.two.set_state(ChatState.TAB_NOT_FOUND, problem(code), tab=None)
        assert (await d.ask("the tab that it had is gone", 2)).error.code == code
    assert [(e.window, e.note.code) for e in d.of(events.Notice)] == [(1, "OWN_TAB")]


async def test_a_prompt_right_behind_a_resume_goes_to_the_resumed_conversation(home):
    async with recorded(home) as d:
        d.one.set_state(ChatState.READY, url=URL)
        first = await d.ask("hi")
        await d.session.new_conversation()
        await d.send(Command(Session.resume, first.conversation_id))
        await d.say("behind")
        await d.until(lambda: len(d.done) == 2)
    assert (d.done[1].conversation_id, d.done[1].url) == (first.conversation_id, URL)


async def test_stop_overtakes_a_prompt_that_waits_behind_a_resume(home):
    async with recorded(home) as d:
        first = await d.ask("hi")
        prompt = Command(Session.send, Prompt(text="behind"), (1,))
        await d.send(Command(Session.resume, first.conversation_id))
        await d.send(prompt)
        d.stop()
        await d.ask("after")
    assert [e.problem.code for e in d.of(events.Error) if e.command_id == prompt.id] == ["STOPPED"]
    assert d.one.sent == ["hi", "after"]


async def test_an_api_keeps_a_stopped_answer_when_a_setting_changes(home, autojump_clock):
    async with driven(home, windows=["ollama", "qwen"]) as d:
        api = d.chats["ollama"]
        api.script(HANGS)
        await d.say("hi")
        await trio.sleep(1)
        d.stop()
        await d.session.change_settings({"apis.ollama.model": "other"})
        await d.ask("go on")
    assert api.opened == [ConversationRef(exchanges=(Exchange(prompt="hi", text="Half"),))]


async def test_a_context_outlasts_the_turns_that_are_kept_whole(home, autojump_clock):
    async with driven(home) as d:
        for number in range(60):
            await d.ask(str(number))
        await d.must(d.assigning(1, "ollama"))
        await d.ask("go on")
        assert len(d.session.conversation.turns) == 50
    [given] = d.chats["ollama"].opened
    assert [each.prompt for each in given.exchanges] == list(map(str, range(60)))


async def test_a_comparisons_retry_leaves_the_abandoned_turn_without_the_new_address(
    home, autojump_clock
):
    options = vars(SessionOptions.comparing(Plan(("qwen", "chatgpt"))))
    async with driven(home, options=options) as d:
        d.one.script(Reply("Half", TurnState.INCOMPLETE, problem("STREAM_CUT")))
        await d.ask("hi")
        await (await d.session.retry_window(1)).wait()
        d.one.set_state(ChatState.READY, url=URL)
        await trio.sleep(1)
        assert [turn.url for turn in d.session.conversation.turns] == [None, URL]


async def test_a_window_that_restarts_takes_the_tab_that_it_had(home, autojump_clock):
    async with driven(home) as d:
        d.one.set_state(ChatState.READY, tab=TAB)
        await trio.sleep(1)
        d.one.crash()
        await trio.sleep(10)
    assert d.chats.created[-1] == ("qwen", Placement(tab_id="chosen"))


async def test_an_own_tab_that_restarts_goes_back_to_its_conversation(home, autojump_clock):
    async with driven(home, options={"placement": Placement(own_tab=True)}) as d:
        d.one.set_state(ChatState.READY, url=URL)
        await trio.sleep(1)
        d.one.crash()
        await trio.sleep(10)
    assert d.one.opened == [ConversationRef(URL)]


async def test_a_turn_is_stored_to_its_end_when_the_history_goes_off_in_mid_answer(home):
    async with recorded(home) as d:
        turn_id = d.one.type_in_tab("begun")
        await d.until(lambda: d.of(events.PromptObserved))
        await d.session.change_settings({"history.enabled": False})
        d.one.end_tab_turn(turn_id, "whole")
        await d.ask("not stored")
    assert [(t.state, t.answer.text) for t in stored(home)] == [("completed", "whole")]


async def test_a_resumed_chat_becomes_a_relay_whatever_ran_in_between(home):
    async with recorded(home, relay__max_iterations=1) as d:
        chat = (await d.ask("hi")).conversation_id
        await (await d.session.run_recipe("debate", HI)).wait()
        await d.session.resume(chat)
        assert d.session.conversation.kind == "chat"
        await (await d.session.relay(HI)).wait()
        assert await d.bridge.read(lambda history: history.conversation(chat).kind) == "relay"


async def test_adopted_windows_keep_their_chats_and_their_context(home, autojump_clock):
    async with driven(home) as d:
        comparing = SessionOptions.comparing(Plan(("claude", "grok", "ollama")))
        async with open_session(d.bridge, comparing) as grid:
            for handle in await grid.ask(HI):
                await handle.wait()
            created = len(d.chats.created)
            await d.session.adopt(grid, (3, 1))
        more = await d.ask("more", 2)
        assert (more.answer.text, len(d.chats.created)) == ("claude answer 2", created)
        turns = d.session.conversation.turns
        assert sorted((turn.window, turn.site) for turn in turns[:2]) == [
            (1, "ollama"),
            (2, "claude"),
        ]
        assert len(d.session.windows[2].context.exchanges()) == 2


@pytest.mark.parametrize("pressed", [True, False])
async def test_a_site_whose_stop_was_not_pressed_is_named(home, autojump_clock, pressed):
    async with driven(home) as d:
        d.one.script(HANGS)
        d.one.stop_presses = d.two.stop_presses = pressed
        [handle] = await d.session.ask(HI, [1])
        await trio.sleep(1)
        d.stop()
        assert await d.session.stopped() == ([] if pressed else [1])
    assert [note.code for note in handle.turn.notes] == ([] if pressed else ["STOP_NOT_PRESSED"])


def test_a_thread_that_dies_says_so_and_refuses_every_later_command(home, monkeypatch):
    async def bug(self):
        raise KeyError("bug")

    monkeypatch.setattr(Runs, "drive", bug)
    seen = queue.Queue()
    thread = BridgeThread(make_config(home), seen.put, chats=FakeChats().open)
    thread.start()
    while not isinstance(said := seen.get(timeout=60), events.Error):
        pass
    command = Command(Session.send, Prompt(text="hi"), (1,))
    thread.send(command)
    refused = seen.get(timeout=60)
    thread.close()
    assert "start it again" in said.problem.message and "KeyError" in said.problem.message
    assert (refused.command_id, refused.problem) == (command.id, said.problem)


def test_a_stop_just_before_the_threads_end_reaches_the_site(home):
    chats, seen = FakeChats(), queue.Queue()
    chats["qwen"].script(HANGS)
    thread = BridgeThread(make_config(home), seen.put, chats=chats.open)
    thread.start()
    thread.send(Command(Session.send, HI, (1,)))
    while not isinstance(seen.get(timeout=60), events.InjectionResult):
        pass
    thread.send(Command(Session.stop))
    thread.close()
    [turn] = [event.turn for event in seen.queue if isinstance(event, events.ResponseDone)]
    assert (turn.state, chats["qwen"].stops) == ("stopped", 1)


def test_a_session_that_cannot_open_answers_its_commands_and_spares_the_other(home, tmp_path):
    seen, other = queue.Queue(), queue.Queue()
    (file := tmp_path / "no folder").touch()
    thread = BridgeThread(make_config(home), seen.put, chats=FakeChats().open)
    beside = thread.beside(other.put, SessionOptions(save_files=file))
    beside.send(early := Command(Session.announce))
    thread.start()
    beside.start()
    refused = other.get(timeout=60)
    thread.send(later := Command(Session.announce))
    while (reply := seen.get(timeout=60)).command_id != later.id:
        pass
    thread.close()
    assert (refused.command_id, type(reply)) == (early.id, events.Accepted)
    assert "no folder" in refused.problem.message


def test_a_session_beside_one_that_failed_is_told_why(home, tmp_path):
    seen, other = queue.Queue(), queue.Queue()
    (file := tmp_path / "no folder").touch()
    options = SessionOptions(save_files=file)
    thread = BridgeThread(make_config(home), seen.put, options, FakeChats().open)
    thread.start()
    said = seen.get(timeout=60)
    thread.close()
    beside = thread.beside(other.put, SessionOptions())
    beside.start()
    beside.send(command := Command(Session.announce))
    told = [(event.command_id, event.problem) for event in other.queue]
    assert told == [(None, said.problem), (command.id, said.problem)]
