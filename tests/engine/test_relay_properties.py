"""The engine under any order of steering, faults and Stop. The chats' records are the judge."""

import itertools
import queue
import tempfile
import threading
from collections import Counter
from pathlib import Path

import trio
import trio.testing
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from dual_bridge.core import events
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Outcome, TurnState
from dual_bridge.engine import Command, Session
from tests.engine.driver import driven
from tests.engine.fake import Reply, problem

LIMIT = 3
windows = st.sampled_from([1, 2])
targets = st.sampled_from([(1,), (2,), (1, 2)])
FAULTS = {
    "none": {},
    "cut": {"state": TurnState.INCOMPLETE, "error": problem("STREAM_CUT")},
    "lost": {"state": TurnState.UNCERTAIN, "error": problem("STREAM_CUT")},
    "missed": {"before_click": problem("INJECTION_FAILED", retryable=True)},
    "no-composer": {"before_click": problem("INJECTION_FAILED")},
    "slow": {"answer_s": 20},
}


class Relaying(RuleBasedStateMachine):
    """Each rule runs inside a trio thread whose clock moves only in `wait`."""

    def __init__(self):
        super().__init__()
        self.numbers = itertools.count()
        self.whole = set()  # texts that may be forwarded
        self.forbidden = set()  # texts that were known at a Stop
        self.calls, self.results = queue.Queue(), queue.Queue()
        self.clock = trio.testing.MockClock()
        self.thread = threading.Thread(target=lambda: trio.run(self.serve, clock=self.clock))
        self.thread.daemon = True
        self.thread.start()
        self.inside(lambda: None)

    async def serve(self):
        with tempfile.TemporaryDirectory() as home:
            async with driven(Path(home), relay__max_iterations=LIMIT) as self.d:
                self.chats = {1: self.d.one, 2: self.d.two}
                await self.d.steer(on=True)
                while call := self.calls.get():
                    action, settle = call
                    action()
                    if settle:
                        await trio.testing.wait_all_tasks_blocked()
                    self.results.put(None)
                self.clock.autojump_threshold = 0

    def inside(self, action, settle=True):
        self.calls.put((action, settle))
        self.results.get(timeout=60)

    def send(self, command, settle=True):
        self.inside(lambda: self.d.calls.start_soon(command.run, self.d.session), settle)

    def teardown(self):
        self.calls.put(None)
        self.thread.join(60)
        begun = [event.turn.id for event in self.d.of(events.PromptObserved)]
        assert Counter(begun) == Counter(turn.id for turn in self.d.done)

    def text(self, kind):
        text = f"{kind} {next(self.numbers)}"
        if kind != "broken":
            self.whole.add(text)
        return text

    def reply(self, **fault):
        text = self.text("broken" if "state" in fault else "answer")
        return Reply(text, **{"fill_s": 0.4, "answer_s": 0.4, **fault})

    @initialize(
        fates=st.permutations([*FAULTS, "none", "none"]), to=targets, ticks=st.integers(0, 12)
    )
    def begin(self, fates, to, ticks):
        """Every fault comes round, so that a short run meets some."""
        fate = itertools.cycle(fates)
        self.d.one.default = self.d.two.default = lambda prompt: self.reply(**FAULTS[next(fate)])
        self.say(to, settle=True)
        self.wait(ticks, 0.4)

    @rule(ticks=st.integers(1, 8), seconds=st.sampled_from([0.4, 0.4, 30]))
    def wait(self, ticks, seconds):
        for _ in range(ticks):
            self.inside(lambda: self.clock.jump(seconds))

    @rule(to=targets, settle=st.booleans())
    def say(self, to, settle):
        self.send(Command(Session.send, Prompt(text=self.text("typed")), to), settle)

    @rule(window=windows)
    def type_in_tab(self, window):
        self.inside(lambda: self.chats[window].type_in_tab("there", self.text("answer")))

    @rule(window=windows, state=st.sampled_from(["ready", "ready", "unauthenticated", "loading"]))
    def change_state(self, window, state):
        self.inside(lambda: self.chats[window].set_state(ChatState(state)))

    @rule(field=st.sampled_from(["on", "paused", "step_mode"]), value=st.booleans())
    def steer(self, field, value):
        self.send(Command(Session.set_relay, **{field: value}))

    @precondition(lambda self: self.d.relay.held)
    @rule(skip=st.booleans())
    def resolve(self, skip):
        self.send(Command(Session.resolve_forward, self.d.relay.held.id, skip=skip))

    @precondition(lambda self: self.d.relay.can_carry_on)
    @rule(tab_has_it=st.booleans(), ticks=st.sampled_from([8, 2, 0]))
    def carry_on(self, tab_has_it, ticks):
        for chat in self.chats.values():
            chat.reread = lambda turn, earlier: self.reread(tab_has_it)
        self.send(Command(Session.carry_on), settle=ticks > 0)
        self.wait(ticks, 0.4)

    async def reread(self, tab_has_it):
        await trio.sleep(0.4)
        state = TurnState.COMPLETED if tab_has_it else TurnState.INCOMPLETE
        return Outcome(state=state, text=self.text("answer" if tab_has_it else "broken"))

    @rule(as_time_passes=st.booleans(), on_again=st.booleans())
    def stop(self, as_time_passes, on_again):
        def press():
            self.clock.jump(0.4 * as_time_passes)
            self.forbidden |= self.known() - set(self.sent())
            self.d.stop()
            assert not self.d.session.windows.handles

        self.inside(press)
        if on_again:
            self.send(Command(Session.set_relay, on=True))
            self.wait(4, 0.4)
            self.say((1, 2), settle=True)

    def known(self):
        turns = [event.turn for event in self.d.of(events.TurnEvent)]
        return {turn.prompt.text for turn in turns} | {turn.answer.text for turn in turns}

    def sent(self):
        return self.d.one.sent + self.d.two.sent

    @invariant()
    def nothing_is_sent_twice_or_two_at_once(self):
        for chat in self.chats.values():
            assert len(chat.sent) == len(set(chat.sent))
            assert chat.overlaps == 0

    @invariant()
    def only_typed_text_and_whole_answers_are_sent(self):
        assert set(self.sent()) <= self.whole

    @invariant()
    def nothing_from_before_a_stop_is_sent_after_it(self):
        assert not self.forbidden & set(self.sent())

    @invariant()
    def the_count_keeps_within_the_limit(self):
        assert self.d.relay.count <= self.d.relay.limit <= 100

    @invariant()
    def the_engine_hits_no_fault_of_its_own(self):
        problems = [e.problem for e in self.d.of(events.Error)] + [t.error for t in self.d.done]
        assert "INTERNAL_ERROR" not in [each.code for each in problems if each]


TestRelaying = Relaying.TestCase
TestRelaying.settings = settings(max_examples=50, stateful_step_count=25)
