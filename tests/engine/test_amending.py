"""A site that changes a turn after its end."""

import pytest
import trio

from dual_bridge.chats.chat import ConversationRef
from dual_bridge.core import events
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.turn import Exchange, Outcome, TurnState
from tests.engine.driver import driven
from tests.engine.fake import Reply, problem
from tests.engine.test_history import recorded, stored

HI = Prompt(text="hi")
WITHDRAWN = Outcome(state=TurnState.FAILED, error=problem("CONTENT_BLOCKED"))
MOMENTS = pytest.mark.parametrize("moment", [0.5, 1.5], ids=["debouncing", "filled-in"])


def whole(text):
    return Outcome(state=TurnState.COMPLETED, text=text, confirmed=True)


async def test_a_withdrawn_answer_leaves_the_handle_the_history_and_an_apis_context(home):
    async with recorded(home) as d:
        await d.ask("kept")
        [handle] = await d.session.ask(HI, [1])
        d.one.amend((await handle.wait()).id, WITHDRAWN)
        await d.until(lambda: d.of(events.TurnAmended))
        await d.must(d.assigning(1, "ollama"))
        await d.ask("go on")
    assert (handle.turn.state, handle.turn.answer.text) == ("failed", "")
    assert stored(home)[1] == handle.turn == d.of(events.TurnAmended)[0].turn
    kept = Exchange(prompt="kept", text="qwen answer 1")
    assert d.chats["ollama"].opened == [ConversationRef(exchanges=(kept,))]


async def test_an_amendment_that_outruns_the_end_is_the_end(home, autojump_clock):
    async with driven(home) as d:
        d.one.script(Reply("secret", answer_s=2))
        run = await d.session.relay(HI)
        await trio.sleep(1)
        d.one.amend(run.handles[0].turn.id, WITHDRAWN)
        await trio.sleep(100)
    assert ([turn.state for turn in d.done], d.two.attempts) == (["failed"], 0)


@MOMENTS
async def test_a_forward_is_called_off_and_the_retrys_answer_goes_instead(
    home, autojump_clock, moment
):
    async with driven(home, relay__max_iterations=2) as d:
        d.one.script("secret", "harmless")
        d.two.default = lambda prompt: Reply("ok", fill_s=2)
        run = await d.session.relay(HI)
        await trio.sleep(moment)
        d.one.amend(d.done[0].id, WITHDRAWN)
        await trio.sleep(100)
        assert (run.state, run.reason.code, d.two.sent) == ("halted", "CONTENT_BLOCKED", [])
        await d.session.carry_on()
        assert await run.wait() == "done"
    assert d.two.sent == ["harmless"]


@MOMENTS
async def test_a_longer_answer_is_forwarded_in_place_of_the_first(home, autojump_clock, moment):
    async with driven(home, relay__max_iterations=2) as d:
        d.two.default = lambda prompt: Reply("ok", fill_s=2)
        run = await d.session.relay(HI)
        await trio.sleep(moment)
        d.one.amend(d.done[0].id, whole("longer"))
        assert await run.wait() == "done"
    assert d.two.sent == ["longer"]


async def test_an_answer_that_was_forwarded_pauses_the_relay_and_is_not_sent_again(
    home, autojump_clock
):
    async with driven(home, relay__max_iterations=2) as d:
        d.two.script(Reply("reply", answer_s=5))
        run = await d.session.relay(HI)
        await trio.sleep(2)
        d.one.amend(d.done[0].id, whole("longer"))
        assert (await run.wait(), run.reason.code) == ("halted", "WITHDRAWN")
        await (await d.session.carry_on()).wait()
    assert (d.one.sent, d.two.sent) == (["hi", "reply"], ["qwen answer 1"])


async def test_a_report_that_comes_after_an_incomplete_end_is_forwarded(home, autojump_clock):
    async with driven(home, relay__max_iterations=1) as d:
        d.one.script(Reply("Working", TurnState.INCOMPLETE, problem("RESEARCH_RUNNING")))
        run = await d.session.relay(HI)
        assert await run.wait() == "halted"
        d.one.amend(d.done[0].id, whole("The report"))
        await trio.sleep(100)
    assert d.two.sent == ["The report"]


@MOMENTS
async def test_a_recipes_step_is_called_off_and_written_anew(home, autojump_clock, moment):
    async with driven(home) as d:
        d.one.script("secret", "harmless")
        d.two.default = lambda prompt: Reply("ok", fill_s=2)
        run = await d.session.run_recipe("debate", HI, {"rounds": "1"})
        await trio.sleep(moment)
        d.one.amend(d.done[0].id, WITHDRAWN)
        await trio.sleep(100)
        assert (run.state, d.run.step, d.two.sent) == ("halted", "for 1", [])
        await d.session.carry_on()
        assert await run.wait() == "done"
    assert "harmless" in d.two.sent[0] and "secret" not in "".join(d.one.sent + d.two.sent)


async def test_a_recipe_whose_result_is_withdrawn_has_none(home, autojump_clock):
    async with driven(home) as d:
        run = await d.session.run_recipe("debate", HI, {"rounds": "1"})
        assert await run.wait() == "done"
        d.one.amend(d.done[-1].id, WITHDRAWN)
        await trio.sleep(1)
        assert (run.state, run.result, d.run.result) == ("halted", None, None)


async def test_a_merge_that_quotes_a_withdrawn_answer_is_called_off(home, autojump_clock):
    async with driven(home) as d:
        _, second = [await handle.wait() for handle in await d.session.ask(HI)]
        d.one.script(Reply(fill_s=2))
        run = await d.session.merge(1)
        await trio.sleep(1)
        d.two.amend(second.id, WITHDRAWN)
        assert (await run.wait(), d.one.sent) == ("stopped", ["hi"])
    assert [note.code for note in d.done[-1].notes] == ["CALLED_OFF"]


async def test_a_failed_forward_of_a_withdrawn_answer_is_not_sent_again(home, autojump_clock):
    async with driven(home) as d:
        d.one.script("secret")
        d.two.script(Reply(before_click=problem("LOGIN_REQUIRED")))
        assert await (await d.session.relay(HI)).wait() == "halted"
        d.one.amend(d.done[0].id, WITHDRAWN)
        await d.until(lambda: d.of(events.TurnAmended))
        for again in (d.session.carry_on, lambda: d.session.retry(d.done[1].id)):
            with pytest.raises(BridgeError, match="CONTENT_BLOCKED"):
                await again()
        await trio.sleep(100)
    assert d.two.sent == []
