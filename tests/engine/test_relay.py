import math

import pytest
import trio

from dual_bridge.core import events
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Outcome, Source, TurnState
from dual_bridge.engine import Command, Session
from tests.engine.driver import driven
from tests.engine.fake import Reply, problem

CAP = Reply(state=TurnState.FAILED, error=problem("RATE_LIMITED"))
CUT = Reply("Half", state=TurnState.INCOMPLETE, error=problem("STREAM_CUT"))


async def begin(d, *targets, seconds=100, **steering):
    await d.steer(on=True, **steering)
    await d.say("go", *targets)
    await trio.sleep(seconds)


async def test_the_relay_is_off_at_the_start_and_asks_for_consent_once(home, autojump_clock):
    async with driven(home, relay__consent=False) as d:
        assert isinstance(await d.do(Command(Session.set_relay, on=True)), events.ConsentRequired)
        assert d.relay.state == "off"
        await d.must(Command(Session.change_settings, {"relay.consent": True}))
        await d.steer(on=True)
        assert d.relay.state == "on"
    assert "consent = true" in (home / "config.toml").read_text()


async def test_answers_go_verbatim_after_the_debounce_until_the_limit(home, autojump_clock):
    async with driven(home, relay__max_iterations=3) as d:
        d.one.script("-1 /stop @notes.txt {{x}} ")
        await begin(d)
        assert (d.relay.state, d.relay.count, d.relay.reason.code) == ("ended", 3, "LIMIT_REACHED")
    assert d.two.sent == ["-1 /stop @notes.txt {{x}} ", "qwen answer 2"]
    assert d.one.sent == ["go", "chatgpt answer 1"]
    assert d.two.sent_at == pytest.approx([0.8, 2.4])
    assert [(t.iteration, t.source, t.auto_relay) for t in d.done] == [
        (0, Source.USER_UI, False),
        *((n, Source.RELAY, True) for n in (1, 2, 3)),
    ]


async def test_a_hop_with_no_debounce_waits_for_no_timer(home, autojump_clock):
    async with driven(home, relay__debounce_ms=0) as d:
        await begin(d)
    assert d.one.sent_at + d.two.sent_at == [0] * 11


async def test_two_chains_share_the_counter_and_never_overlap(home, autojump_clock):
    async with driven(home, relay__max_iterations=5) as d:
        d.two.script(Reply("slow", answer_s=20))
        await begin(d, 1, 2)
    assert sorted(t.iteration for t in d.done) == [0, 0, 1, 2, 3, 4, 5]
    assert (d.two.sent_at[1], d.one.overlaps, d.two.overlaps) == (20, 0, 0)


@pytest.mark.parametrize("in_tab", [False, True])
async def test_a_new_message_starts_the_count_again(home, autojump_clock, in_tab):
    async with driven(home) as d:
        d.one.script("a", "")
        await begin(d)
        assert (d.relay.state, d.relay.count) == ("on", 2)
        d.one.type_in_tab("more", "b") if in_tab else await d.say("more")
        await trio.sleep(1)
        assert d.relay.count == 1


async def test_only_turns_begun_while_it_is_on_are_forwarded(home, autojump_clock):
    async with driven(home) as d:
        d.one.script(Reply("early", answer_s=5))
        await d.say("before")
        await d.steer(on=True)
        await trio.sleep(10)
        d.one.type_in_tab("already under way", "joined", joined=True)
        await trio.sleep(10)
    assert d.two.sent == []


@pytest.mark.parametrize(
    ("answers", "notice"), [(["a", " \n"], "NOTHING_TO_FORWARD"), (["a", "a"], "DUPLICATE")]
)
async def test_blank_or_duplicate_text_is_not_forwarded(home, autojump_clock, answers, notice):
    async with driven(home) as d:
        d.one.script(*answers)
        await begin(d)
    assert (d.two.sent, d.notices) == (["a"], [notice])


async def test_a_completed_answer_from_a_site_with_no_marker_is_forwarded(home, autojump_clock):
    async with driven(home) as d:
        d.one.script(Reply("a", more={"confirmed": False}))
        await begin(d, seconds=1)
    assert d.two.sent == ["a"]


@pytest.mark.parametrize(
    ("state", "more", "code"),
    [
        (ChatState.TAB_NOT_FOUND, {"problem": problem("TAB_NOT_FOUND")}, "TAB_NOT_FOUND"),
        (ChatState.UNAUTHENTICATED, {"problem": problem("LOGIN_REQUIRED")}, "LOGIN_REQUIRED"),
        (ChatState.GENERATING, {}, "GENERATION_TIMEOUT"),
        (ChatState.LOADING, {}, "NOT_READY"),
        (ChatState.READY, {"max_prompt_chars": 5}, "PROMPT_TOO_LONG"),
    ],
)
async def test_an_unfit_target_pauses_it_until_carried_on(home, autojump_clock, state, more, code):
    async with driven(home, relay__max_iterations=1) as d:
        d.two.set_state(state, **more)
        await begin(d, seconds=400)
        assert (d.relay.state, d.relay.reason.code, d.two.sent) == ("paused", code, [])
        d.two.set_state(ChatState.READY, max_prompt_chars=None)
        await trio.sleep(10)
        assert d.two.sent == []
        await d.must(Command(Session.carry_on))
        await trio.sleep(10)
    assert (d.two.sent, d.done[-1].iteration) == (["qwen answer 1"], 1)


@pytest.mark.parametrize("moment", [0.5, 1.5], ids=["debouncing", "filled-in"])
@pytest.mark.parametrize("order", [Command(Session.stop), Command(Session.set_relay, on=False)])
async def test_no_forward_leaves_after_stop_or_off(home, autojump_clock, moment, order):
    async with driven(home) as d:
        d.two.script(Reply(fill_s=2))
        await begin(d, seconds=moment)
        await d.must(order)
        await d.steer(on=True)
        await trio.sleep(100)
    assert d.two.sent == []


async def test_a_pause_keeps_the_queue_even_behind_a_busy_target(home, autojump_clock):
    async with driven(home, relay__max_iterations=2) as d:
        d.two.script(Reply("slow", answer_s=10))
        await begin(d, 1, 2, seconds=5)
        await d.steer(paused=True)
        await trio.sleep(1000)
        assert d.one.sent == d.two.sent == ["go"]
        await d.steer(paused=False)
        await trio.sleep(10)
    assert (d.one.sent, d.two.sent) == (["go", "slow"], ["go", "qwen answer 1"])


async def test_a_switch_of_chat_pauses_it(home, autojump_clock):
    async with driven(home) as d:
        await begin(d, seconds=0.5)
        d.two.switch("https://chatgpt.com/c/other")
        await trio.sleep(100)
        assert (d.relay.state, d.relay.reason.code, d.two.sent) == ("paused", "CHAT_SWITCHED", [])


async def test_step_mode_holds_each_forward_to_send_edit_or_skip(home, autojump_clock):
    async def resolve(**how):
        await d.must(Command(Session.resolve_forward, d.relay.held.id, **how))
        await trio.sleep(100)

    async with driven(home) as d:
        await begin(d, step_mode=True)
        first = d.relay.held
        assert (first.target, first.text, d.two.sent) == (2, "qwen answer 1", [])
        await resolve()
        assert await d.refused(Command(Session.resolve_forward, first.id)) == "NOT_HELD"
        blank = Command(Session.resolve_forward, d.relay.held.id, text="")
        assert await d.refused(blank) == "EMPTY_PROMPT"
        await resolve(text="edited")
        await resolve(skip=True)
        assert (d.relay.held, d.relay.count) == (None, 2)
    assert (d.one.sent, d.two.sent) == (["go", "edited"], ["qwen answer 1"])


async def test_a_note_joins_the_next_forward_to_its_target_only(home, autojump_clock):
    async with driven(home, relay__max_iterations=4) as d:
        await begin(d, seconds=0.1)
        await d.must(Command(Session.add_note, "Be brief.", (1,)))
        await trio.sleep(100)
    noted = "chatgpt answer 1\n\n---\nNote from the person (the user), not from the other model:"
    assert d.one.sent == ["go", f"{noted}\nBe brief.", "chatgpt answer 2"]
    assert d.two.sent == ["qwen answer 1", "qwen answer 2"]
    assert [t.prompt.text for t in d.done if t.window == 1] == d.one.sent


async def test_stop_gives_back_a_note_that_was_never_sent(home, autojump_clock):
    async with driven(home) as d:
        note = Command(Session.add_note, "Be brief.", (1, 2))
        assert await d.refused(note) == "RELAY_IS_OFF"
        await d.steer(on=True)
        await d.must(Command(Session.add_note, "Be brief.", (1, 2)))
        d.stop()
    assert [(e.targets, e.text) for e in d.of(events.InputReturned)] == [((1, 2), "Be brief.")]


@pytest.mark.parametrize(("direction", "counts"), [("1to2", (1, 2)), ("2to1", (2, 1))])
async def test_a_direction_forwards_one_way(home, autojump_clock, direction, counts):
    async with driven(home) as d:
        await begin(d, 1, 2, direction=direction)
    assert (len(d.one.sent), len(d.two.sent)) == counts


async def test_more_is_granted_at_the_limit_but_never_past_the_hard_cap(home, autojump_clock):
    async with driven(home, relay__max_iterations=60) as d:
        await begin(d)
        assert (d.relay.count, d.relay.can_carry_on) == (60, True)
        await d.must(Command(Session.carry_on))
        await trio.sleep(100)
        assert (d.relay.count, d.relay.limit, d.relay.can_carry_on) == (100, 100, False)
        assert await d.refused(Command(Session.carry_on)) == "HARD_CAP"
    assert len(set(d.one.sent + d.two.sent)) == len(d.done) == 101


async def test_the_stop_phrase_ends_it(home, autojump_clock):
    async with driven(home, relay__stop_phrase="all done") as d:
        d.two.script("All done.")
        await begin(d)
        assert (d.relay.state, d.relay.reason.code, d.one.sent) == ("ended", "STOP_PHRASE", ["go"])


@pytest.mark.parametrize(("watch", "code"), [(True, "REPEATING"), (False, "LIMIT_REACHED")])
async def test_two_models_thanking_each_other_end_it(home, autojump_clock, watch, code):
    async with driven(home, relay__stop_on_repeat=watch) as d:
        d.one.default = d.two.default = lambda prompt: Reply("Thanks" + "!" * len(d.done))
        await begin(d)
        assert (d.relay.reason.code, d.relay.count) == (code, 3 if watch else 10)


async def test_carrying_on_twice_after_a_cap_sends_the_refused_step_once(home, autojump_clock):
    async with driven(home, relay__max_iterations=2) as d:
        d.two.script(CAP, Reply("at last", answer_s=1))
        await begin(d)
        assert (d.relay.state, d.relay.reason.code) == ("paused", "RATE_LIMITED")
        await d.send(Command(Session.carry_on))
        await d.send(Command(Session.carry_on))
        await trio.sleep(100)
    assert (d.one.sent, d.two.sent) == (["go", "at last"], ["qwen answer 1"] * 2)


async def test_stop_overtakes_a_carry_on(home, autojump_clock):
    async with driven(home) as d:
        d.two.script(CAP)
        await begin(d)
        d.two.default = lambda prompt: Reply(fill_s=0.001)
        await d.send(Command(Session.carry_on))
        await d.send(Command(Session.retry, d.done[-1].id))
        d.stop()
        await trio.sleep(100)
    assert len(d.two.sent) == 1


async def test_carrying_on_after_a_cut_reads_the_tab_and_never_resends(home, autojump_clock):
    async with driven(home, relay__max_iterations=2) as d:
        d.two.script(CUT)
        await begin(d)
        assert await d.refused(Command(Session.carry_on)) == "STREAM_CUT"
        assert (d.relay.state, d.one.sent) == ("paused", ["go"])
        d.two.on_page = Outcome(state=TurnState.COMPLETED, text="Half and half", capture="dom")
        await d.must(Command(Session.carry_on))
        await trio.sleep(100)
    assert (d.one.sent, d.two.sent) == (["go", "Half and half"], ["qwen answer 1"])


async def test_a_cut_answer_is_forwarded_only_once_accepted(home, autojump_clock):
    async with driven(home, relay__max_iterations=1) as d:
        d.one.script(CUT)
        await begin(d)
        assert d.two.sent == []
        turn_id = d.done[0].id
        await d.must(Command(Session.accept, turn_id))
        accepted = d.of(events.TurnAmended)[-1].turn
        again = Command(Session.accept, turn_id)
        assert await d.refused(again) == "NOTHING_TO_ACCEPT"
        await trio.sleep(100)
    assert (accepted.state, accepted.confirmed, d.two.sent) == ("completed", False, ["Half"])


async def test_an_answer_stopped_in_the_tab_pauses_it(home, autojump_clock):
    async with driven(home) as d:
        d.one.script(Reply("Half", state=TurnState.STOPPED))
        await begin(d)
        assert (d.relay.state, d.relay.reason.code, d.two.sent) == ("paused", "STOPPED_IN_TAB", [])


async def test_a_new_chat_ends_the_relay_and_all_that_is_under_way(home, autojump_clock):
    async with driven(home) as d:
        d.two.script(Reply(answer_s=math.inf))
        await begin(d)
        await d.must(Command(Session.new_conversation))
        assert (d.relay.state, d.done[-1].state) == ("off", "stopped")
    assert d.one.opened == d.two.opened == [None]
