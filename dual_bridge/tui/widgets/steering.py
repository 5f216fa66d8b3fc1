"""The controls of a relay or a recipe, and the line that says what it waits for."""

from collections.abc import Sequence

from dual_bridge import engine
from dual_bridge.core.events import HeldForward, RelayStatus, RunStatus
from dual_bridge.core.phrase import Problem
from dual_bridge.core.routing import Direction
from dual_bridge.core.turn import Turn
from dual_bridge.engine import Command
from dual_bridge.i18n import _, ngettext
from dual_bridge.tui.session import Session
from dual_bridge.tui.signals import Say
from dual_bridge.tui.transcript.message import Tone
from dual_bridge.tui.widgets.composer import Composer
from dual_bridge.tui.widgets.remark import Remark

_NEXT_DIRECTION: dict[str, Direction] = {"both": "1to2", "1to2": "2to1", "2to1": "both"}


class Steering(Remark):
    def __init__(self, session: Session, composer: Composer) -> None:
        super().__init__()
        self._session, self._composer = session, composer
        self.relay = RelayStatus(
            state="off", count=0, limit=session.config.settings.relay.max_iterations
        )
        self.run: RunStatus | None = None  # until the person turns to something else
        self._result: RunStatus | None = None
        self._offered: list[Turn] = []  # answers from before the relay was on
        self._started_from: str | None = None  # the run in which the offer was taken

    @property
    def relaying(self) -> bool:
        return self.relay.state in ("on", "paused")

    def show_relay(self, relay: RelayStatus) -> None:
        old, self.relay = self.relay, relay
        if relay.state != old.state:
            self.forget_ended_run()
            if relay.state == "ended" or (relay.state == "paused" and relay.reason):
                self._ring()
        self._explain()
        if relay.held and relay.held != old.held and self._may_interrupt():
            self._review(relay.held)

    def offer(self, answers: Sequence[Turn]) -> None:
        self._offered = [turn for turn in answers if turn.run_id != self.relay.run_id]
        self._explain()

    @property
    def _offering(self) -> bool:
        relay = self.relay
        return bool(self._offered) and relay.state == "on" and relay.run_id != self._started_from

    def show_run(self, run: RunStatus) -> None:
        old, self.run = self.run, run
        news = old is None or (old.run_id, old.state) != (run.run_id, run.state)
        if news and run.state in ("done", "halted"):
            self._ring()
        self._explain()
        if run.result is not None and not (self._result and self._result.run_id == run.run_id):
            self._result = run
            if self._may_interrupt():
                self.action_result()

    def forget_ended_run(self) -> None:
        if self.run and self.run.state in ("done", "stopped"):
            self.run = None
            self._explain()

    def _ring(self) -> None:
        if self._session.config.settings.ui.bell:
            self.app.bell()

    def _may_interrupt(self) -> bool:
        """A dialog that opens under a typing hand would take its Enter."""
        return self.screen.is_active and not self._composer.text

    def _explain(self) -> None:
        relay, run, keys = self.relay, self.run, self._session.keys
        reason = run.reason if run else relay.reason
        parts: list[tuple[Tone, str]] = []
        if reason:
            parts.append(("error" if isinstance(reason, Problem) else "warning", reason.message))
        if run and run.result is not None:
            parts.append(("accent", keys.hint("carry_on", _("show the result"))))
        elif relay.held:
            waits = _("A forward to window {number} waits.").format(number=relay.held.target)
            parts += [("warning", waits), ("accent", keys.hint("carry_on", _("review it")))]
        elif run.state == "halted" if run else relay.can_carry_on:
            parts.append(("accent", keys.hint("carry_on", _("continue"))))
        elif self._offering:
            words = ngettext(
                "start from the last answer", "start from the last answers", len(self._offered)
            )
            parts += [
                ("quiet", _("Write a message to begin.")),
                ("accent", keys.hint("carry_on", words)),
            ]
        elif relay.in_turn and relay.state == "on" and not (run or relay.count):
            parts.append(("quiet", _("The chats speak in turn. Write to all at any time.")))
            parts.append(("accent", keys.hint("roles", _("roles"))))
        self.show(parts)

    def action_relay(self) -> None:
        self._session.send(Command(engine.Session.set_relay, on=not self.relaying))

    def action_discuss(self) -> None:
        self._session.send(Command(engine.Session.set_relay, on=True, in_turn=True))

    def action_roles(self) -> None:
        from dual_bridge.tui.screens.roles import pick_roles

        pick_roles(self.app, self._session, self.relay.roles)

    def action_pause(self) -> None:
        paused = self.run.state == "halted" if self.run else self.relay.state == "paused"
        self._session.send(Command(engine.Session.set_relay, paused=not paused))

    def action_step_mode(self) -> None:
        self._session.send(Command(engine.Session.set_relay, step_mode=not self.relay.step_mode))

    def action_direction(self) -> None:
        self._session.send(
            Command(engine.Session.set_relay, direction=_NEXT_DIRECTION[self.relay.direction])
        )

    def action_carry_on(self) -> None:
        if self.run and self.run.result is not None:
            self.action_result()
        elif self.relay.held:
            self._review(self.relay.held)
        elif self._offering:
            self._started_from = self.relay.run_id
            self._session.send(Command(engine.Session.relay_from_answers))
            self._explain()
        else:
            self._session.send(Command(engine.Session.carry_on))

    def _review(self, held: HeldForward) -> None:
        from dual_bridge.tui.screens.forward import Forward

        def closed(_result: object) -> None:
            # The next one has its dialog already if it came between the closing and this call.
            if self.relay.held and self.relay.held.id != held.id and self.screen.is_active:
                self._review(self.relay.held)

        self.app.push_screen(Forward(held, self._session), closed)

    def action_recipes(self) -> None:
        from dual_bridge.tui.screens.recipes import pick_recipe

        pick_recipe(self.app, self._session, self._composer)

    def action_result(self) -> None:
        from dual_bridge.tui.screens.result import Result

        if self._result:
            self.app.push_screen(Result(self._result))
        else:
            self.post_message(Say("quiet", _("No recipe has given a result yet.")))
