"""The relay at work: its policy, given a clock and two windows."""

import logging
import math
from typing import Literal

import trio

from dual_bridge.config.settings import RelaySettings
from dual_bridge.core.commands import ResolveForward, SetRelay
from dual_bridge.core.errors import relay as errors
from dual_bridge.core.errors import window as window_errors
from dual_bridge.core.events import HeldForward, InputReturned, RelayStatus
from dual_bridge.core.phrase import BridgeError, Problem, UsageError
from dual_bridge.core.plain import well_formed
from dual_bridge.core.relay import Backlog, Forward, RelayPolicy, RelayRules
from dual_bridge.core.routing import PAIR, check_prompt
from dual_bridge.core.turn import Source, Turn, TurnState
from dual_bridge.engine.hub import Hub, Watcher
from dual_bridge.engine.readiness import PASSING
from dual_bridge.engine.repair import Repair
from dual_bridge.engine.windows import Windows

log = logging.getLogger("bridge.relay")


def _rules(settings: RelaySettings) -> RelayRules:
    return RelayRules(
        limit=settings.max_iterations,
        debounce_s=settings.debounce_ms / 1000,
        stop_phrase=settings.stop_phrase,
        stop_on_repeat=settings.stop_on_repeat,
    )


class Relay(Watcher):
    """A forward stays here, where it can be paused, until its window could send it at once."""

    def __init__(self, hub: Hub, windows: Windows, repair: Repair) -> None:
        self.policy = RelayPolicy(_rules(hub.config.settings.relay))
        self._hub = hub
        self._windows = windows
        self._repair = repair
        self._shown: dict[str, object] = {}
        self._waiting: tuple[str, float] | None = None  # which forward, and since when
        self._backlog: Backlog | None = None  # as last stored

    def steer(self, command: SetRelay) -> None:
        policy = self.policy
        if command.on:
            self.check_pair()
            policy.start()
        elif command.on is False:
            self.finish("off")
        if command.direction is not None:
            policy.set_direction(command.direction)
        if command.step_mode is not None:
            policy.step_mode = command.step_mode
        if command.paused and not policy.active:
            raise BridgeError(errors.RELAY_IS_OFF())
        if command.paused:
            policy.pause()
        elif command.paused is False:
            policy.resume()
        self._show()

    def check_pair(self) -> None:
        if tuple(self._windows) != PAIR:
            raise UsageError(errors.NEEDS_TWO_WINDOWS())

    def finish(self, state: Literal["off", "stopped"]) -> None:
        run_id = self.policy.run_id
        unsent = self.policy.finish(state)
        self._show()
        for ticket in self._windows.tickets:
            if ticket.turn.auto_relay and ticket.turn.run_id == run_id and not ticket.sent:
                ticket.stop()
        self._return_notes(unsent)

    def close(self) -> None:
        """The bridge is ending. What was not forwarded stays stored, to be carried on."""
        self._backlog = None
        state: Literal["off", "stopped"] = "stopped" if self.policy.state == "stopped" else "off"
        self._return_notes(self.policy.finish(state))
        self._show()

    def _return_notes(self, unsent: list[tuple[int, str]]) -> None:
        for text in dict.fromkeys(text for _, text in unsent):
            targets = tuple(dict.fromkeys(target for target, note in unsent if note == text))
            self._hub.emit(InputReturned(targets=targets, text=text))

    def resolve(self, command: ResolveForward) -> None:
        text = None if command.text is None or command.skip else well_formed(command.text)
        if text is not None:
            check_prompt(text)
        now = trio.current_time()
        self.policy.resolve(command.forward_id, skip=command.skip, text=text, now=now)
        self._show()

    def add_note(self, targets: tuple[int, ...], text: str) -> None:
        check_prompt(text)
        numbers = tuple(window.number for window in self._windows.named(targets))
        self.policy.add_note(numbers, well_formed(text))

    async def carry_on(self) -> None:
        halted = self.policy.carry_on()
        self._show()
        try:
            for turn in halted:
                if turn.id not in self.policy.halted or not self.policy.active:
                    continue
                if turn.state is TurnState.COMPLETED:  # accepted while the relay was off
                    self.turn_ended(turn)
                else:
                    await self._repair.take_up(turn)
        except BridgeError as error:
            self.policy.halt(error.problem)
            self._show()
            raise

    def restore(self, turns: list[Turn], backlog: Backlog | None) -> None:
        self.policy.restore(turns, backlog)
        self._show()

    def reconfigure(self) -> None:
        self.policy.set_rules(_rules(self._hub.config.settings.relay))
        if self.policy.active and not self._hub.config.settings.relay.consent:
            self.finish("off")
        self._show()

    def announce(self) -> None:
        self._shown = {}
        self._show()

    def turn_began(self, turn: Turn, replaces: str | None) -> None:
        self.policy.turn_began(turn, replaces)
        self._show()

    def turn_ended(self, turn: Turn) -> None:
        self.policy.turn_ended(turn, trio.current_time())
        self._show()

    def chat_switched(self, window: int) -> None:
        self.policy.forget(window)
        self.policy.pause(window_errors.CHAT_SWITCHED(window=window))
        self._show()

    async def run(self) -> None:
        while True:
            with trio.move_on_at(self._forward_all_due()):
                await self._hub.changed()

    def _forward_all_due(self) -> float:
        """Returns when to look again, should nothing happen before."""
        while forward := self.policy.next:
            now = trio.current_time()
            if now < forward.due:
                return forward.due
            if not (obstacle := self._obstacle(forward, now)):
                self._forward()
            elif now < obstacle[0]:
                return obstacle[0]
            else:
                self.policy.pause(obstacle[1])
                self._show()
        self._waiting = None
        return math.inf

    def _obstacle(self, forward: Forward, now: float) -> tuple[float, Problem] | None:
        """What is worth waiting out: until when, and what to say after that."""
        if self._waiting is None or self._waiting[0] != forward.id:
            self._waiting = forward.id, now
        since, window = self._waiting[1], self._windows[forward.target]
        title, connect_s = window.status.title, self._hub.config.settings.timeouts.connect_s
        if window.busy:
            return window.patience(since), window_errors.STILL_BUSY(site=title)
        if window.status.state in PASSING:
            problem = window_errors.NEVER_READY(site=title, seconds=round(connect_s))
            return min(max(since, window.last_change) + connect_s, window.patience(since)), problem
        return None

    def _forward(self) -> None:
        forward, iteration = self.policy.take()
        log.info("forward %d to window %d", iteration, forward.target)
        self._windows[forward.target].submit(
            forward.text,
            source=Source.RELAY,
            iteration=iteration,
            auto_relay=True,
            run_id=self.policy.run_id,
        )

    def _show(self) -> None:
        policy, held = self.policy, self.policy.held
        self._hub.relay_id = policy.run_id if policy.active else None
        if (backlog := policy.backlog) != self._backlog:
            self._backlog = backlog
            self._hub.record.save_backlog(self._hub.conversation_id, backlog)
        while policy.remarks:
            note = policy.remarks.pop(0)
            log.info("not forwarded: %s", note.code)
            self._hub.remark(note, source=Source.RELAY, run_id=policy.run_id)
        status: dict[str, object] = {
            "state": policy.state,
            "count": policy.allowance.count,
            "limit": policy.allowance.limit,
            "direction": policy.direction,
            "step_mode": policy.step_mode,
            "held": held and HeldForward(id=held.id, target=held.target, text=held.text),
            "reason": policy.reason,
            "can_carry_on": policy.can_carry_on,
        }
        if status == self._shown:
            return
        if self._shown and policy.state != self._shown["state"]:
            log.info("%s%s", policy.state, f": {policy.reason.code}" if policy.reason else "")
        self._shown = status
        envelope = {"run_id": policy.run_id, "iteration": policy.allowance.count}
        self._hub.emit(RelayStatus.model_validate({**status, **envelope, "source": Source.RELAY}))
