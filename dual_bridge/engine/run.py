"""The one driver of a relay, a recipe or a merge. What is to be done, its policy decides."""

import logging
import math
from collections.abc import Callable

import trio

from dual_bridge.core import events
from dual_bridge.core.errors import window as errors
from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import BridgeError, Note, Problem
from dual_bridge.core.run import Due, Policy
from dual_bridge.core.turn import Source, Turn
from dual_bridge.engine import repair
from dual_bridge.engine.turn import TurnHandle
from dual_bridge.engine.windows import Windows

log = logging.getLogger("bridge.relay")


class Run:
    """It reacts to a turn at once and never waits, which is what Stop rests on."""

    def __init__(self, policy: Policy, windows: Windows) -> None:
        self.policy = policy
        self.handles: list[TurnHandle] = []  # of a finite run, in the order in which they began
        self._windows = windows
        self._shown: events.Event | None = None
        self._saved: Frozen | None = None
        self._claimed: str | None = None  # the id that it has given the conversation
        self._waiting: tuple[Due, float] | None = None  # for a busy window, and since when

    @property
    def id(self) -> str | None:
        return self.policy.run_id

    @property
    def state(self) -> events.RunState:
        return self.policy.progress

    @property
    def active(self) -> bool:
        return self.state in ("running", "halted")

    @property
    def result(self) -> str | None:
        return self.policy.result

    @property
    def reason(self) -> Note | None:
        return self.policy.reason

    async def wait(self) -> events.RunState:
        """Until it has ended or halted, and none of its turns is open."""
        await self._windows.bridge.changes.until(
            lambda: self.state != "running" and all(handle.ended for handle in self.handles)
        )
        return self.state

    def react(self, event: events.Event) -> None:
        policy = self.policy
        match event:
            case events.PromptObserved(turn=turn):
                policy.turn_began(turn, event.replaces)
                if policy.finite and policy.owns(turn):
                    self.handles += [h for h in self._windows.handles if h.turn.id == turn.id]
            case events.TurnAmended(turn=turn, withdrawn=True):
                called_off = self._windows.built_on(turn.id)
                policy.turn_withdrawn(turn, [handle.turn for handle in called_off])
                if turn.usable:
                    policy.turn_ended(turn, trio.current_time())
            case events.ResponseDone(turn=turn) | events.TurnAmended(turn=turn):
                policy.turn_ended(turn, trio.current_time())
            case events.ChatSwitched(window=window):
                policy.chat_switched(window, errors.CHAT_SWITCHED(window=window))
            case _:
                return
        self.sync()

    def end(self, end_policy: Callable[[], None]) -> None:
        """End the policy, and stop its turns that are not sent. What the person typed stays."""
        run_id = self.id
        end_policy()
        self.sync()
        for handle in self._windows.handles:
            ours = run_id is not None and handle.turn.run_id == run_id
            if ours and not handle.sent and handle.turn.source is not Source.USER_UI:
                handle.stop()

    async def carry_on(self) -> None:
        policy, conversation = self.policy, self._windows.conversation
        halted = policy.carry_on()
        try:
            self.sync()
            for turn in filter(policy.waits_for, halted):
                entry = conversation.entry(turn.id)
                turn = entry.turn if entry else turn
                if turn.usable or (turn.relayable and not turn.step):  # it only waited its turn
                    policy.turn_ended(turn, trio.current_time())
                else:
                    await trio.lowlevel.checkpoint_if_cancelled()
                    await self._take_up(turn)
        except BridgeError as error:
            policy.halt(error.problem)
            raise
        finally:
            self.sync()

    async def _take_up(self, turn: Turn) -> None:
        try:
            await repair.take_up(self._windows, turn)
        except BridgeError as error:
            if not self.policy.goes_on_without(error.problem):
                raise

    def send_due(self) -> float:
        """Returns when to look again, should nothing happen before."""
        while due := self.policy.due:
            now = trio.current_time()
            deadline, problem = (due.at, None) if now < due.at else self._obstacle(due, now)
            if now < deadline:
                return deadline
            if problem:
                self.policy.pause(problem)
            for send in () if problem else self.policy.take():
                log.info("forward %d to window %d", send.iteration, send.window)
                self._windows[send.window].submit(send, run_id=self.id)
            self.sync()
        self._waiting = None
        return math.inf

    def sync(self, *, again: bool = False) -> None:
        """Show and store what has changed in the policy."""
        policy, conversation = self.policy, self._windows.conversation
        if self.handles and all(handle.ended for handle in self.handles):
            policy.all_turns_ended()
        if self.active or conversation.run_id == self._claimed:
            conversation.run_id = self._claimed = self.id if self.active else None
        if (saved := policy.saved()) != self._saved:
            self._saved = saved
            conversation.save_run(self.id, saved)
        while policy.notices:
            conversation.emit(policy.notices.pop(0))
        if (status := policy.status()) and (again or status != self._shown):
            self._shown = status
            if self.id:
                log.info("run %s: %s %s", self.id, self.state, getattr(self.reason, "code", ""))
            conversation.emit(status)
        self._windows.bridge.changes.announce()

    def _obstacle(self, due: Due, now: float) -> tuple[float, Problem | None]:
        """What is worth waiting out: until when, and what to say after that."""
        if due.window is None:
            return now, None
        if self._waiting is None or self._waiting[0] != due:
            self._waiting = due, now
        since, window = self._waiting[1], self._windows[due.window]
        title, deadline = window.status.title, window.busy_deadline(since)
        if window.busy or window.status.queued:
            return deadline, errors.STILL_BUSY(site=title)
        if window.status.passing:
            connect_s = self._windows.bridge.config.settings.timeouts.connect_s
            problem = errors.NEVER_READY(site=title, seconds=round(connect_s))
            return min(max(since, window.last_change) + connect_s, deadline), problem
        return now, None
