import math

import pytest
import trio

from dual_bridge.core import events
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Source, TurnState
from dual_bridge.engine import Command, Session
from tests.engine.driver import driven
from tests.engine.fake import Reply, problem


async def test_a_turn_goes_through_its_states_in_order(home, autojump_clock):
    async with driven(home) as d:
        d.one.script(Reply("Hello", previews=("He", "He", "Hel"), answer_s=1))
        await d.say("hi")
        await trio.sleep(2)
    assert [chunk.delta.rest.text for chunk in d.of(events.ResponseChunk)] == ["He", "l"]
    assert [(type(e), e.turn.state, e.turn.answer.text) for e in d.of(events.TurnEvent)] == [
        (events.PromptObserved, "queued", ""),
        (events.TurnChanged, "preparing", ""),
        (events.TurnChanged, "sent", ""),
        (events.InjectionResult, "generating", ""),
        (events.ResponseDone, "completed", "Hello"),
    ]
    assert (d.one.sent, d.two.sent) == (["hi"], [])


async def test_a_busy_window_queues_messages_in_order(home, autojump_clock):
    async with driven(home) as d:
        d.one.script(Reply("a", answer_s=5), Reply("b", answer_s=5))
        for text in ("first", "second", "third"):
            await d.say(text)
        await trio.sleep(1)
        assert d.one.sent == ["first"]
        await trio.sleep(20)
    assert d.one.sent == ["first", "second", "third"]
    assert d.one.overlaps == 0


@pytest.mark.parametrize(
    ("state", "cause", "code"),
    [
        (ChatState.TAB_NOT_FOUND, problem("TAB_NOT_FOUND"), "TAB_NOT_FOUND"),
        (ChatState.UNAUTHENTICATED, problem("LOGIN_REQUIRED"), "LOGIN_REQUIRED"),
        (ChatState.LOADING, None, "NOT_READY"),
    ],
)
async def test_nothing_goes_to_either_when_one_is_not_ready(
    home, autojump_clock, state, cause, code
):
    async with driven(home) as d:
        d.two.set_state(state, cause)
        reply = await d.do(Command(Session.send, Prompt(text="hi"), (1, 2)))
        await trio.sleep(60)
    assert (reply.problem.code, reply.window) == (code, 2)
    assert d.one.sent == d.two.sent == d.of(events.TurnEvent) == []


async def test_independent_targets_fail_alone(home, autojump_clock):
    async with driven(home, options={"independent": True}) as d:
        d.one.set_state(ChatState.LOADING)
        await d.say("hi", 1, 2)
        await trio.sleep(31)
    assert [(t.window, t.state) for t in d.done] == [(2, "completed"), (1, "failed")]
    assert d.done[1].error.code == "NOT_READY"


@pytest.mark.parametrize(
    ("targets", "text", "code"),
    [
        ((1,), " \n\u200b", "EMPTY_PROMPT"),
        ((3,), "hi", "NO_SUCH_WINDOW"),
        ((), "hi", "NO_SUCH_WINDOW"),
        ((1, 2), "x" * 11, "PROMPT_TOO_LONG"),
    ],
)
async def test_a_bad_message_is_refused(home, autojump_clock, targets, text, code):
    async with driven(home) as d:
        d.two.set_state(ChatState.READY, max_prompt_chars=10)
        assert await d.refused(Command(Session.send, Prompt(text=text), targets)) == code
        await trio.sleep(1)
    assert d.one.attempts == d.two.attempts == 0


async def test_a_failure_before_the_click_is_tried_once_more(home, autojump_clock):
    miss = Reply(before_click=problem("INJECTION_FAILED", retryable=True))
    async with driven(home) as d:
        d.one.script(miss, "fine")
        d.two.script(miss, miss, "never")
        await d.say("hi", 1, 2)
        await trio.sleep(1)
    assert {t.window: t.state for t in d.done} == {1: "completed", 2: "failed"}
    assert (d.one.sent, d.two.sent, d.two.attempts) == (["hi"], [], 2)


@pytest.mark.parametrize("state", [TurnState.FAILED, TurnState.UNCERTAIN, TurnState.INCOMPLETE])
async def test_nothing_is_tried_again_after_the_click(home, autojump_clock, state):
    async with driven(home) as d:
        d.one.script(Reply(state=state, error=problem("SITE_ERROR", retryable=True)))
        await d.say("hi")
        await trio.sleep(600)
    assert (d.one.attempts, d.done[0].state) == (1, state)


async def test_stop_ends_every_turn_at_once_and_returns_what_was_not_sent(home, autojump_clock):
    async with driven(home) as d:
        d.one.script(Reply(previews=("So far",), answer_s=math.inf))
        d.two.script(Reply(fill_s=10))
        d.one.stop_s = math.inf
        await d.say("first")
        await d.say("second", 1, 2)
        await trio.sleep(1)
        d.stop()
        assert [(t.state, t.answer.text) for t in d.done] == [("stopped", "So far")] + [
            ("stopped", "")
        ] * 2
        assert d.relay.state == "stopped"
        assert [(e.targets, e.text) for e in d.of(events.InputReturned)] == [((1, 2), "second")]
        await trio.sleep(60)
    assert (d.one.sent, d.two.sent) == (["first"], [])
    assert d.one.stops == d.two.stops == 1


async def test_a_slow_stop_does_not_hit_the_next_turn(home, autojump_clock):
    async with driven(home) as d:
        d.one.stop_s = 2
        d.stop()
        await d.say("next")
        await trio.sleep(10)
    assert (d.one.sent_at, d.done[0].state) == ([2], "completed")


async def test_quitting_does_not_wait_for_a_hung_tab(home, autojump_clock):
    async with driven(home) as d:
        d.one.stop_s = math.inf
        d.stop()
    assert trio.current_time() <= 2
    assert d.one.stops == 1


async def test_quitting_ends_turns_in_the_state_that_says_how_far_they_got(home, autojump_clock):
    async with driven(home) as d:
        d.one.script(Reply(previews=("Half",), answer_s=math.inf))
        await d.say("first")
        await d.say("second")
        await trio.sleep(1)
    assert [(t.state, t.answer.text) for t in d.done] == [("incomplete", "Half"), ("failed", "")]
    assert (d.one.sent, d.one.stops) == (["first"], 0)


async def test_a_turn_typed_in_the_tab_is_mirrored_and_waited_for(home, autojump_clock):
    async with driven(home) as d:
        turn_id = d.one.type_in_tab("typed there")
        await trio.sleep(1)
        await d.say("typed here")
        await trio.sleep(100)
        assert d.one.sent == []
        d.one.end_tab_turn(turn_id, "its answer")
        await trio.sleep(1)
    assert [(t.source, t.prompt.text) for t in d.done] == [
        (Source.USER_CHAT_TAB, "typed there"),
        (Source.USER_UI, "typed here"),
    ]


async def test_a_message_gives_up_on_a_tab_that_stays_busy(home, autojump_clock):
    async with driven(home) as d:
        d.one.set_state(ChatState.GENERATING)
        await d.say("hi")
        await trio.sleep(299)
        assert d.done == []
        await trio.sleep(2)
    assert (d.done[0].state, d.done[0].error.code) == ("failed", "GENERATION_TIMEOUT")


async def test_a_queued_message_does_not_follow_the_person_into_another_chat(home, autojump_clock):
    async with driven(home) as d:
        d.one.set_state(ChatState.GENERATING)
        await d.say("private")
        d.one.switch("https://chat.qwen.ai/c/other")
        await trio.sleep(1)
        d.one.set_state(ChatState.READY)
        await trio.sleep(1)
    assert (d.one.sent, d.done[0].error.code) == ([], "CHAT_SWITCHED")


async def test_a_bug_in_one_chat_leaves_the_other_working_and_passes(home, autojump_clock):
    async with driven(home) as d:
        d.one.script(Reply(previews=("Half",), answer_s=math.inf))
        d.two.script(Reply("whole", answer_s=2))
        await d.say("hi", 1, 2)
        await trio.sleep(1)
        d.one.crash()
        await trio.sleep(2)
        assert [(t.state, t.answer.text) for t in d.done] == [
            ("incomplete", "Half"),
            ("completed", "whole"),
        ]
        assert await d.refused(Command(Session.send, Prompt(text="x"), (1,))) == "INTERNAL_ERROR"
        await trio.sleep(10)
        await d.say("again")
        await trio.sleep(1)
    assert d.one.sent == ["hi", "again"]


async def test_a_bug_in_a_send_fails_that_turn_alone(home, autojump_clock):
    async with driven(home) as d:
        d.one.script(Reply(before_click=KeyError("bug")))
        await d.say("first")
        await d.say("second")
        await trio.sleep(1)
    assert [t.state for t in d.done] == ["failed", "completed"]
    assert d.done[0].error.code == "INTERNAL_ERROR"


async def test_a_handle_stops_its_own_turn_only(home, autojump_clock):
    async with driven(home) as d:
        d.one.script(Reply("slow", answer_s=10), Reply(answer_s=math.inf))
        await d.say("someone else's")
        for text, seconds, stops in (("leaves the queue", 1, 0), ("is stopped", 20, 1)):
            [handle] = await d.session.ask(Prompt(text=text), [1])
            await trio.sleep(seconds)
            handle.stop()
            await trio.sleep(1)
            assert d.one.stops == stops
    assert d.one.sent == ["someone else's", "is stopped"]
    assert ([t.state for t in d.done], d.one.stops) == (["stopped", "completed", "stopped"], 1)


async def test_a_turn_never_takes_the_address_of_a_chat_that_was_switched_to(home, autojump_clock):
    async with driven(home) as d:
        d.one.script(Reply("Half", state=TurnState.INCOMPLETE, answer_s=2))
        await d.say("hi")
        await trio.sleep(1)
        d.one.switch("https://chat.qwen.ai/c/other")
        await trio.sleep(2)
        d.one.set_state(ChatState.READY)
        await trio.sleep(1)
    assert {event.turn.url for event in d.of(events.TurnEvent)} == {None}


async def test_an_accepted_turn_keeps_the_address_that_came_late(home, autojump_clock):
    async with driven(home) as d:
        d.one.script(Reply("Half", state=TurnState.INCOMPLETE))
        await d.say("hi")
        await trio.sleep(1)
        d.one.set_state(ChatState.READY, url="https://chat.qwen.ai/c/late")
        await trio.sleep(1)
        await d.must(Command(Session.accept, d.done[0].id))
    last = d.of(events.TurnEvent)[-1].turn
    assert (last.state, last.url) == ("completed", "https://chat.qwen.ai/c/late")


@pytest.mark.parametrize(("loading_s", "code"), [(29, None), (31, "NOT_READY")])
async def test_waiting_behind_other_tabs_does_not_count_as_loading(
    home, autojump_clock, loading_s, code
):
    async def load():
        for queued, seconds in ((False, 5), (True, 100), (False, loading_s)):
            d.one.set_state(ChatState.LOADING, queued=queued)
            await trio.sleep(seconds)
        d.one.set_state(ChatState.READY)

    async with driven(home) as d, trio.open_nursery() as nursery:
        nursery.start_soon(load)
        await trio.sleep(1)
        turn = await d.ask("hi")
    assert (turn.error and turn.error.code, len(d.one.sent)) == (code, int(not code))
