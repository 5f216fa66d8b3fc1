"""A session's runs: the relay that can be switched on, and one other. At most one is active."""

import logging
import math
from collections.abc import Mapping, Sequence
from typing import Literal

import trio
from pydantic import ValidationError

from dual_bridge.core.compare import MergePolicy
from dual_bridge.core.discussion import DiscussionPolicy
from dual_bridge.core.errors import recipe as errors
from dual_bridge.core.errors import relay as relay_errors
from dual_bridge.core.events import Event, PromptObserved, TurnAmended
from dual_bridge.core.limits import MAX_SPEAKERS
from dual_bridge.core.notes import relay as notes
from dual_bridge.core.phrase import BridgeError, UsageError
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.recipe_course import Order
from dual_bridge.core.recipe_policy import policy_for
from dual_bridge.core.relay import RelayPolicy
from dual_bridge.core.roles import checked_roles
from dual_bridge.core.routing import PAIR, Direction
from dual_bridge.core.rules import Rules
from dual_bridge.core.run import Policy
from dual_bridge.core.turn import Send, Source
from dual_bridge.engine.run import Run
from dual_bridge.engine.turn import TurnHandle
from dual_bridge.engine.window import Window
from dual_bridge.engine.windows import Windows
from dual_bridge.store.history import Stored

invalid_log = logging.getLogger("bridge.invalid")


class Runs:
    def __init__(self, windows: Windows) -> None:
        self._windows = windows
        self.relay = RelayPolicy(self.rules)
        self.last: Run | None = None  # any run but that relay
        self._relay_run = Run(self.relay, windows)
        self._all = [self._relay_run]  # those that hear of turns
        self._restored = False  # a run came from the history, and the tabs may be elsewhere
        self._driving = trio.CancelScope()

    @property
    def rules(self) -> Rules:
        return self._windows.settings.relay.rules

    @property
    def current(self) -> Run:
        """The one that is active, or else the relay."""
        return self.last if self.last and self.last.active else self._relay_run

    @property
    def relaying(self) -> RelayPolicy:
        """The relay or discussion that is going on, or else the one that can be switched on."""
        policy = self.current.policy
        return policy if isinstance(policy, RelayPolicy) else self.relay

    def _choose_relay(self, *, in_turn: bool) -> RelayPolicy:
        """Make the relay a discussion, as it must be among more than two, or a plain one."""
        old = self.relay
        in_turn = in_turn or (old.in_turn and old.active) or len(self._windows) > len(PAIR)
        if old.in_turn != in_turn:
            self.end_relay("off")
            titles, rules = self._windows.titles, old.rules
            self.relay = DiscussionPolicy(rules, titles) if in_turn else RelayPolicy(rules)
            self.relay.step_mode, self.relay.roles = old.step_mode, old.roles
            self._relay_run.policy = self.relay
        return self.relay

    def check_consent(self) -> None:
        if not self._windows.settings.relay.consent:
            raise UsageError(relay_errors.CONSENT_REQUIRED())

    def check_start(self, *, speakers: bool = False) -> None:
        """A halted run or a merge gives way to whatever is started next."""
        self.check_consent()
        run = self.last
        if run and run.state == "running" and not isinstance(run.policy, MergePolicy):
            raise BridgeError(errors.RECIPE_RUNNING())
        if speakers and len(self._windows) > MAX_SPEAKERS:
            raise UsageError(relay_errors.NEEDS_SPEAKERS(most=MAX_SPEAKERS))
        if speakers and not all(number in self._windows for number in PAIR):
            raise UsageError(relay_errors.NEEDS_TWO_WINDOWS())

    def checked_roles(self, roles: Mapping[int, str]) -> dict[int, str]:
        return checked_roles({self._windows.one(n).number: role for n, role in roles.items()})

    def submit(self, prompt: Prompt, targets: Sequence[Window]) -> list[TurnHandle]:
        """Queue the person's prompt, with the role that a relay gives each window."""
        handles, message = [], prompt.model_copy()
        for window in targets:
            briefed = self.relaying.briefed(window.number, prompt)
            send = Send(window=window.number, prompt=briefed, source=Source.USER_UI)
            words = "" if briefed is prompt else prompt.without_context
            handles.append(window.submit(send, own_words=words))
            handles[-1].message = message
        return handles

    def start_relay(self, *, in_turn: bool) -> None:
        self.end(None)
        self._choose_relay(in_turn=in_turn).start()

    async def relay_from_answers(self, *, resumed: bool) -> None:
        if resumed and self.relay.can_carry_on:  # it was interrupted
            self.end(None)
            await self.carry_on()
            return
        self.start_relay(in_turn=False)
        found = self.relay.start_from(self._windows.conversation.turns, trio.current_time())
        self.sync()
        if not found:
            raise BridgeError(relay_errors.NO_ANSWER_TO_START_FROM())

    def steer(
        self,
        paused: bool | None,
        step_mode: bool | None,
        direction: Direction | None,
        roles: Mapping[int, str] | None,
    ) -> None:
        if direction is not None:
            self.relay.set_direction(direction)
        if roles is not None:
            self.relay.set_roles(self.checked_roles(roles))
        if step_mode is not None:
            self.relay.step_mode = step_mode
        run = self.current
        if paused and not run.active:
            raise BridgeError(relay_errors.RELAY_IS_OFF())
        if paused is not None:
            run.policy.pause() if paused else run.policy.resume()
        self.sync()

    def start(self, policy: Policy) -> Run:
        self.end("off")
        run = self._set_last(policy)
        run.send_due()
        return run

    def end_relay(self, state: Literal["off", "stopped"]) -> None:
        self._relay_run.end(lambda: self.relay.finish(state))

    def end(self, relay: Literal["off", "stopped"] | None) -> None:
        """End the other run, and put the relay into this state, if one is given."""
        self._restored = False
        if self.last and self.last.active:
            self.last.end(self.last.policy.stop)
        del self._all[1:]
        if relay:
            self.end_relay(relay)

    async def carry_on(self) -> Run:
        run = self.current
        if self._restored and (run.active or self.relay.can_carry_on):
            await self._windows.go_back()
            await trio.lowlevel.checkpoint_if_cancelled()
        self._restored = False
        await run.carry_on()
        return run

    def restore(self, stored: Stored) -> None:
        """Offer to carry on with a run that the conversation ends in the middle of."""
        turns, record = stored.turns, stored.runs[-1] if stored.runs else None
        relay = self._choose_relay(in_turn=bool(stored.backlog and stored.backlog.in_turn))
        if all(turn.window in self._windows for turn in turns[-1:]):
            relay.restore(turns, stored.backlog)
        self._restored = True
        self.sync()
        if not record or record.state not in ("running", "halted"):
            return
        if turns and (turns[-1].run_id != record.id or not turns[-1].state.ended):
            return  # the person has moved on, or another bridge is at it
        try:
            order = Order.model_validate_json(record.progress)
        except ValidationError:
            invalid_log.warning("the stored run %s cannot be read", record.id)
            return
        if all(number in self._windows for number in order.windows):
            policy = policy_for(order, self.relay.rules, record.id)
            policy.restore(turns)
            self._set_last(policy)

    def settings_changed(self) -> None:
        for run in self._all:
            run.policy.set_rules(self.rules)
        self.sync()
        if not self._windows.settings.relay.consent and self.current.active:
            self.end("off")

    def sync(self, *, again: bool = False) -> None:
        for run in self._all:
            run.sync(again=again and (run.active or run is self._relay_run))

    def react(self, event: Event) -> None:
        if isinstance(event, PromptObserved) and self.relaying.in_turn and self.relaying.active:
            # A discussion may end before its last member has spoken, and be taken up again.
            self._windows.conversation.save_windows({n: w.site for n, w in self._windows.items()})
        for run in self._all:
            run.react(event)
        if isinstance(event, TurnAmended) and event.withdrawn:
            for handle in self._windows.built_on(event.turn.id):
                handle.stop(notes.CALLED_OFF(window=event.turn.window))

    async def drive(self) -> None:
        with self._driving:
            while True:
                due = min((run.send_due() for run in self._all), default=math.inf)
                await self._windows.bridge.changes.wait(due - trio.current_time())

    def close(self) -> None:
        """What a run has not sent stays stored, to be carried on."""
        if self.current.state == "running":
            self.current.policy.pause()
        self.sync()
        self._driving.cancel()
        self._all = []

    def _set_last(self, policy: Policy) -> Run:
        self.last = Run(policy, self._windows)
        self._all = [self._relay_run, self.last]
        self.sync()
        return self.last
