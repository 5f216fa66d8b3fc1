import pytest
import trio

from dual_bridge.config.recipes import list_recipes
from dual_bridge.config.settings import RelaySettings
from dual_bridge.core import events
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.recipe_course import Course, Order
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import TurnState
from dual_bridge.engine import Command, Session
from tests.engine.driver import driven
from tests.engine.fake import Reply, make_config, problem


async def run(d, recipe, seconds=100, fresh=True, **variables):
    await d.must(
        Command(Session.run_recipe, recipe, Prompt(text="Why?"), variables, fresh=fresh, wait=False)
    )
    await trio.sleep(seconds)


def test_the_built_in_recipes_are_sound_and_fit_the_default_limit(home):
    entries = list_recipes(make_config(home).paths)
    assert [e.name for e in entries] == [
        "code-review",
        "council",
        "debate",
        "revise",
        "second-opinion",
    ]
    for entry in (each for each in entries if each.recipe.steps):
        course, turns = Course(Order.of(entry.name, entry.recipe, "Why?", {})), 0
        for stage in course.stages():
            for ask in stage:
                assert "language of" in course.prompt(ask)
                course.answered(ask, "no")
                turns += 1
        assert turns <= RelaySettings().max_iterations


@pytest.mark.parametrize("recipe", ["second-opinion", "code-review"])
async def test_both_start_blind_then_check_each_other_and_one_merges(home, autojump_clock, recipe):
    async with driven(home) as d:
        d.one.script(Reply("A1", answer_s=5), "C1", "Merged")
        d.two.script("A2", "C2")
        await run(d, recipe)
        assert (d.run.state, d.run.result) == ("done", "Merged")
    assert d.one.opened == d.two.opened == [None]
    assert d.one.sent_at == pytest.approx([0, 5.8, 6.6])
    assert d.two.sent_at == pytest.approx([0, 5.8])
    assert all("Why?" in chat.sent[0] for chat in (d.one, d.two))
    assert ["\nA2\n" in d.one.sent[1], "\nA1\n" in d.two.sent[1], "\nC2\n" in d.one.sent[2]] == [
        True
    ] * 3
    assert sorted(turn.iteration for turn in d.done) == [0, 0, 1, 2, 3]
    assert {(t.run_id, t.conversation_id) for t in d.done} == {
        (d.run.run_id, d.session.conversation.id)
    }


@pytest.mark.parametrize(
    ("reviews", "verdict"),
    [
        (["NOT APPROVED", "Good.\n\nAPPROVED"], "round 2: approved"),
        (["NOT APPROVED", "> APPROVED", "APPROVED\nbut no"], "round 3: not approved"),
    ],
)
async def test_revise_ends_on_approval_or_after_its_rounds(home, autojump_clock, reviews, verdict):
    async with driven(home) as d:
        d.one.script("v1\nAPPROVED", "v2", "v3")
        d.two.script(*reviews)
        await run(d, "revise")
    last = f"v{len(reviews)}"
    assert len(d.done) == 2 * len(reviews)
    assert d.run.result.startswith(f"{last}\n")
    assert verdict in d.run.result
    assert f"-v1\n-APPROVED\n+{last}" in d.run.result


async def test_a_debate_has_its_rounds_and_then_a_summary(home, autojump_clock):
    async with driven(home) as d:
        await run(d, "debate", fresh=False, rounds="2")
    assert [t.step for t in d.done] == ["for 1", "against 1", "for 2", "against 2", "summary"]
    assert (d.run.result, d.one.opened) == ("qwen answer 3", [])


async def test_a_recipe_needs_consent_and_both_windows(home, autojump_clock):
    async with driven(home, relay__consent=False) as d:
        start = {"name": "debate", "prompt": Prompt(text="Why?")}
        assert isinstance(
            await d.do(Command(Session.run_recipe, **start, wait=False)), events.ConsentRequired
        )
        await d.must(Command(Session.change_settings, {"relay.consent": True}))
        d.two.set_state(ChatState.UNAUTHENTICATED, problem("LOGIN_REQUIRED"))
        assert await d.refused(Command(Session.run_recipe, **start, wait=False)) == "LOGIN_REQUIRED"
        await trio.sleep(10)
    assert d.one.sent == d.one.opened == []


async def test_nothing_is_sent_if_a_fresh_chat_cannot_be_had(home, autojump_clock):
    async with driven(home) as d:
        d.two.open_fails = problem("SITE_ERROR")
        assert (
            await d.refused(Command(Session.run_recipe, "debate", Prompt(text="Why?"), wait=False))
            == "SITE_ERROR"
        )
        await trio.sleep(10)
    assert d.one.sent == []


async def test_it_halts_at_the_limit_until_more_is_granted(home, autojump_clock):
    async with driven(home, relay__max_iterations=4) as d:
        await run(d, "debate")
        assert (d.run.state, d.run.reason.code, len(d.done)) == ("halted", "LIMIT_REACHED", 5)
        await d.must(Command(Session.carry_on))
        await trio.sleep(100)
    assert (d.run.state, len(d.done)) == ("done", 7)


async def test_after_a_cap_only_the_step_that_halted_is_sent_again(home, autojump_clock):
    async with driven(home) as d:
        d.two.script("A2", Reply(state=TurnState.FAILED, error=problem("RATE_LIMITED")))
        await run(d, "second-opinion")
        assert (d.run.state, d.run.reason.code) == ("halted", "RATE_LIMITED")
        await d.must(Command(Session.carry_on))
        await trio.sleep(100)
    assert (d.run.state, len(d.one.sent), len(d.two.sent)) == ("done", 3, 3)
    assert d.two.sent[1] == d.two.sent[2]


async def test_an_answer_with_no_text_halts_it_until_retried(home, autojump_clock):
    async with driven(home) as d:
        d.one.script("")
        await run(d, "debate")
        assert await d.refused(Command(Session.carry_on)) == "ALREADY_SENT"
        assert (d.run.state, len(d.done)) == ("halted", 1)
        await d.must(Command(Session.retry, d.done[0].id))
        await trio.sleep(100)
    assert d.run.state == "done"


@pytest.mark.parametrize("moment", [0.5, 1.5], ids=["debouncing", "filled-in"])
async def test_stop_ends_it(home, autojump_clock, moment):
    async with driven(home) as d:
        d.two.script(Reply(fill_s=2))
        await run(d, "debate", seconds=moment)
        d.stop()
        assert d.run.state == "stopped"
        await trio.sleep(100)
    assert d.two.sent == []


async def test_stop_overtakes_a_start(home, autojump_clock):
    async with driven(home) as d:
        await d.send(Command(Session.run_recipe, "debate", Prompt(text="Why?"), wait=False))
        d.stop()
        await trio.sleep(100)
    assert d.one.sent == []


async def test_it_takes_over_from_the_relay_and_can_be_paused(home, autojump_clock):
    async with driven(home) as d:
        await d.steer(on=True)
        await run(d, "debate", seconds=0.5)
        assert await d.refused(Command(Session.set_relay, on=True)) == "RECIPE_RUNNING"
        await d.steer(paused=True)
        await trio.sleep(100)
        assert (d.relay.state, d.run.state, len(d.done)) == ("off", "halted", 1)
        await d.steer(paused=False)
        await trio.sleep(100)
    assert (d.run.state, len(d.done)) == ("done", 7)
