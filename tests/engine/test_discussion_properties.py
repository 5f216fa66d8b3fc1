"""A discussion and a council under any order of faults, steering, withdrawals and Stop.

The chats' own records are the judge. Every text is a numbered word, to be found in any prompt.
"""

import itertools
import random
import re
from collections import Counter

import pytest
import trio

from dual_bridge.core import events
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Outcome, TurnState
from dual_bridge.engine import Command, Session
from tests.engine.driver import driven
from tests.engine.fake import FakeChats, Reply, problem

SITES = ("qwen", "chatgpt", "claude", "gemini", "deepseek", "grok", "kimi", "zai")
FAULTS = [
    {"state": TurnState.INCOMPLETE, "error": problem("STREAM_CUT")},
    {"state": TurnState.UNCERTAIN, "error": problem("STREAM_CUT")},
    {"state": TurnState.FAILED, "error": problem("RATE_LIMITED")},
    {"before_click": problem("INJECTION_FAILED")},
    {"answer_s": 20},
]
BLOCKED = Outcome(state=TurnState.FAILED, error=problem("CONTENT_BLOCKED"))


def words_in(text):
    return re.findall(r"\b(?:answer|typed|broken)\d+\b", text)


class Table:
    def __init__(self, seed, fault_rate):
        trio._core._run._r.seed(seed)  # the order of tasks that wake together
        self.random, self.fault_rate = random.Random(seed), fault_rate
        self.sites = SITES[: self.random.choice([2, 3, 3, 4, 8])]
        self.chats, self.numbers = FakeChats(), itertools.count()
        self.authors = {}
        self.forbidden_after = {}  # by word: the time of its withdrawal, or of a Stop
        for site in self.sites:
            self.chats[site].default = lambda prompt, site=site: self.reply(site)

    def word(self, kind, site=None):
        word = f"{kind}{next(self.numbers)}"
        self.authors[word] = site
        return word

    def reply(self, site):
        fault = self.random.choice(FAULTS) if self.random.random() < self.fault_rate else {}
        text = self.word("broken" if "state" in fault else "answer", site)
        return Reply(text, **{"fill_s": 0.4, "answer_s": 0.4, **fault})

    async def wait(self, d):
        await trio.sleep(self.random.choice([0.1, 0.3, 0.7, 1.3, 5, 30]))

    async def pause(self, d):
        await d.send(Command(Session.set_relay, paused=self.random.random() < 0.3))

    async def carry_on(self, d):
        for site in self.sites:
            whole = Outcome(state=TurnState.COMPLETED, text=self.word("answer", site))
            cut = Outcome(state=TurnState.INCOMPLETE)
            self.chats[site].on_page = self.random.choice([whole, cut])
        await d.do(Command(Session.carry_on))

    async def log_in_or_out(self, d):
        state = self.random.choice([ChatState.READY] * 3 + [ChatState.UNAUTHENTICATED])
        self.chats[self.random.choice(self.sites)].set_state(state)

    async def withdraw(self, d):
        if turns := [turn for turn in d.session.conversation.turns[-3:] if turn.usable]:
            turn = self.random.choice(turns)
            self.chats[turn.site].amend(turn.id, BLOCKED)
            await trio.sleep(0.001)
            self.forbidden_after.setdefault(turn.answer.text, trio.current_time())

    async def stop(self, d):
        if self.random.random() < 0.3:
            d.stop()
            assert not d.session.windows.handles
            self.forbidden_after = dict.fromkeys(self.authors, trio.current_time()) | (
                self.forbidden_after
            )

    async def say(self, d):
        everyone = tuple(d.session.windows)
        targets = self.random.choice([everyone, everyone, (self.random.choice(everyone),)])
        await d.do(Command(Session.set_relay, on=True, in_turn=True))
        await d.do(Command(Session.send, Prompt(text=self.word("typed")), targets))

    async def note(self, d):
        await d.do(Command(Session.add_note, self.word("typed"), (1, 2)))

    async def step(self, d):
        if held := d.relay.held:
            await d.do(Command(Session.resolve_forward, held.id, skip=self.random.random() < 0.3))
        await d.steer(step_mode=self.random.random() < 0.3)

    async def shake(self, d, *more):
        moves = [self.pause, self.carry_on, self.carry_on, self.log_in_or_out, self.withdraw, *more]
        for _ in range(25):
            await self.wait(d)
            await self.random.choice([*moves, self.stop, self.wait])(d)
        await trio.sleep(300)

    def check(self, d):
        begun = [event.turn.id for event in d.of(events.PromptObserved)]
        assert Counter(begun) == Counter(turn.id for turn in d.done)
        problems = [e.problem for e in d.of(events.Error)] + [turn.error for turn in d.done]
        assert "INTERNAL_ERROR" not in [each.code for each in problems if each]
        for site in self.sites:
            chat = self.chats[site]
            assert chat.overlaps == 0
            for text, at in zip(chat.sent, chat.sent_at, strict=True):
                for word in words_in(text):
                    assert not word.startswith("broken")
                    assert self.authors[word] != site
                    assert at <= self.forbidden_after.get(word, at)

    def arrived(self, d, site):
        """The words that a chat has taken, in order."""
        turns = {event.turn.id: event.turn for event in d.of(events.TurnEvent)}
        chat = self.chats[site]
        sent = zip(chat.turn_ids, chat.sent, strict=True)
        return [word for id_, text in sent if turns[id_].arrived for word in words_in(text)]


@pytest.mark.parametrize("seed", range(60))
async def test_a_discussion_sends_nothing_twice_broken_withdrawn_or_stopped(
    home, autojump_clock, seed
):
    table = Table(seed, fault_rate=0.2)
    async with driven(home, table.chats, windows=table.sites, relay__max_iterations=6) as d:
        await table.say(d)
        await table.shake(d, table.say, table.note, table.step)
    table.check(d)
    assert all(status.count <= status.limit for status in d.of(events.RelayStatus))
    for site in table.sites:
        words = table.arrived(d, site)
        assert len(words) == len(set(words))


@pytest.mark.parametrize("seed", range(20))
async def test_in_a_discussion_each_hears_all_that_came_before_its_turn(home, autojump_clock, seed):
    table = Table(seed, fault_rate=0.3)
    async with driven(home, table.chats, windows=table.sites, relay__max_iterations=15) as d:
        await d.steer(on=True, in_turn=True)
        await d.say(table.word("typed"), *d.session.windows)
        for _ in range(100):
            await trio.sleep(30)
            if d.relay.state == "paused":
                passes_over = len(table.sites) > 2 and table.random.random() < 0.3
                await (d.steer(paused=False) if passes_over else table.carry_on(d))
        turns, status = d.session.conversation.turns, d.relay
    table.check(d)
    # It can run dry only if the last to be asked was passed over.
    assert status.state == "ended" or (status.state == "on" and not turns[-1].usable)
    for site in table.sites:
        last = max((i for i, t in enumerate(turns) if t.site == site and t.arrived), default=None)
        said = [turn.answer.text for turn in turns[:last] if turn.usable and turn.site != site]
        assert table.arrived(d, site) == ([] if last is None else ["typed0", *said])


@pytest.mark.parametrize("seed", range(60))
async def test_a_council_passes_on_only_standing_answers_each_once(home, autojump_clock, seed):
    table = Table(seed, fault_rate=0.25)
    async with driven(home, table.chats, windows=table.sites) as d:
        await d.session.run_recipe("council", Prompt(text=table.word("typed")))
        await table.shake(d)
        assert d.run.state != "running"
    table.check(d)
    for site in table.sites:
        words = table.arrived(d, site)
        assert len(words) == len(set(words))


@pytest.mark.parametrize("seed", range(30))
async def test_a_council_reaches_its_result_if_and_only_if_two_remain(home, autojump_clock, seed):
    table = Table(seed, fault_rate=0.25)
    async with driven(home, table.chats, windows=table.sites) as d:
        run = await d.session.run_recipe("council", Prompt(text=table.word("typed")))
        state = await run.wait()
    table.check(d)
    failed = {turn.site for turn in d.done if not turn.usable}
    assert state == ("done" if len(table.sites) - len(failed) >= 2 else "halted")
    if state == "done":
        assert set(re.findall(r"without (\w+)", run.result)) == failed
