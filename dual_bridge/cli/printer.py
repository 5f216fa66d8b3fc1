"""Events as a headless command prints them: results on standard output, the rest beside it."""

import sys
from typing import Literal

from dual_bridge.cli.streams import give_up_on
from dual_bridge.core import events
from dual_bridge.core.notes import recipe as recipe_notes
from dual_bridge.core.notes.tab import SEVERAL_TABS
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.plain import printable, safe_json
from dual_bridge.core.status import ChatStatus
from dual_bridge.core.turn import Source, Turn, TurnState, contract_line
from dual_bridge.i18n import N_, _
from dual_bridge.store.records import SHORT_ID

# "answer": the one answer alone; "answers": each under a heading; "progress": none of them.
Style = Literal["json", "answer", "answers", "progress"]

_STATES = {
    TurnState.COMPLETED: N_("completed"),
    TurnState.STOPPED: N_("stopped"),
    TurnState.INCOMPLETE: N_("incomplete"),
    TurnState.UNCERTAIN: N_("uncertain"),
    TurnState.FAILED: N_("failed"),
}


class Printer:
    def __init__(self, style: Style) -> None:
        self._completed: dict[str, bool] = {}  # by the id of each turn printed
        self._output_failed = False
        self.written_to: set[int] = set()
        self.reader_gone = False
        self.style = style
        self._statuses: dict[int, ChatStatus] = {}
        self._steps: set[str] = set()
        self._named_tabs: set[str] = set()
        # Reasons that need no saying: a turn's own error, and an offer that is being taken up.
        self._said = {recipe_notes.WAS_CUT_OFF().message}

    @property
    def all_completed(self) -> bool:
        return all(self._completed.values()) and not self._output_failed

    def excuse_failed_steps(self) -> None:
        """The recipe has reached its result without them, as a council can."""
        self._completed = dict.fromkeys(self._completed, True)

    def show(self, event: events.Event) -> None:
        match event:
            case events.ResponseDone(turn=turn) if self._is_ours(turn):
                self.print_turn(turn)
            case events.TabStatus(window=window, status=status):
                self._statuses[window] = status
            case events.TurnChanged(turn=turn) if turn.state is TurnState.PREPARING:
                self._name_tab(turn)
            case events.TurnAmended(turn=turn) if turn.id in self._completed:
                changed = _("Window {window} ({site}): the answer above no longer stands.")
                self.say(changed.format(window=turn.window, site=turn.site))
                self.print_turn(turn)
            case events.Error(problem=note) | events.Notice(note=note):
                self._note(note)
            case (
                events.RelayStatus(reason=Note() as note) | events.RunStatus(reason=Note() as note)
            ):
                self._note(note, once=True)
            case events.RunStatus(state="running", step=str(step)):
                self._begin_steps(event.recipe, step.split(", "))
            case events.RunStatus(result=str(result)) if self.style == "progress":
                self.write(result)

    def name_conversation(self, window: int, site: str, url: str | None) -> None:
        where = url or _("the open conversation, which has no address")
        self.say(
            _("Window {window} ({site}): {where}").format(window=window, site=site, where=where)
        )

    def say(self, text: str) -> None:
        self.write(printable(text), is_result=False)

    def line_of(self, turn: Turn) -> dict[str, object]:
        return contract_line(
            turn.outcome, window=turn.window, site=turn.site, iteration=turn.iteration
        )

    def print_line(self, turn: Turn, more: dict[str, object]) -> None:
        self.write(safe_json(self.line_of(turn) | more))

    def offer_to_carry_on(self, conversation_id: str) -> None:
        command = f"dual-bridge run --carry-on {conversation_id[:SHORT_ID]}"
        self.say(_("To go on from this step: {command}").format(command=command))

    def name_of(self, turn: Turn) -> str:
        return _("Window {window} ({site})").format(window=turn.window, site=turn.site)

    def heading_of(self, turn: Turn, name: str) -> str:
        forward = _(", forward {number}").format(number=turn.iteration) if turn.iteration else ""
        return f"{name}{forward}"

    def _begin_steps(self, recipe: str, steps: list[str]) -> None:
        if new := [step for step in steps if step not in self._steps]:
            self._steps.update(new)
            self.say(f"{recipe}: {', '.join(new)}")

    def _is_ours(self, turn: Turn) -> bool:
        relayed = turn.run_id is not None and self.style != "progress"
        return turn.source is not Source.USER_CHAT_TAB or relayed

    def _name_tab(self, turn: Turn) -> None:
        """Of several tabs, say which one gets the prompt, before it does."""
        status = self._statuses.get(turn.window)
        if status and status.tab and status.other_tabs and status.tab.id not in self._named_tabs:
            self._named_tabs.add(status.tab.id)
            for note in (note for note in status.notes if note.code == SEVERAL_TABS.code):
                self.name_conversation(turn.window, turn.site, f"{note.message} {status.tab.url}")

    def print_turn(self, turn: Turn) -> None:
        amended = turn.id in self._completed
        self._completed[turn.id] = turn.state is TurnState.COMPLETED
        if turn.sent_at is not None:
            self.written_to.add(turn.window)
        name = self.name_of(turn)
        if self.style == "json":
            self.print_line(turn, {"amended": True} if amended else {})
        elif self.style == "progress" and turn.error:
            pass  # its step was named as it began, and its error follows
        elif self.style == "progress":
            self.say(f"{name}, {turn.step or '-'}: {_(_STATES[turn.state])}")
        elif turn.answer.text and self.style == "answer":
            self.write(turn.answer.text)
        elif turn.answer.text:
            self.write(f"## {self.heading_of(turn, name)}\n\n{turn.answer.text.rstrip()}\n\n")
        for note in turn.notes:
            self.say(f"{name}: {note.message}")
        if turn.error:
            self._said.add(turn.error.message)
            self.say(f"{name}: {_(_STATES[turn.state])}. {turn.error.code}: {turn.error.message}")
        elif turn.state is not TurnState.COMPLETED and self.style != "progress":
            self.say(f"{name}: {_(_STATES[turn.state])}")
        elif turn.state is TurnState.COMPLETED and not turn.confirmed:
            self.say(f"{name}: {_('the site did not confirm the end of this answer')}")

    def _note(self, note: Note, *, once: bool = False) -> None:
        if not (once and note.message in self._said):
            self._said.add(note.message)
            self.say(f"{note.code}: {note.message}" if isinstance(note, Problem) else note.message)

    def write(self, text: str, *, is_result: bool = True) -> None:
        stream = sys.stdout if is_result else sys.stderr
        text = printable(text) if stream.isatty() else text
        try:
            stream.write(text if text.endswith("\n") else f"{text}\n")
            stream.flush()
        except OSError as error:  # as after `| head`
            self.reader_gone = True
            if problem := give_up_on(stream, error):
                self._output_failed = True
                self._note(problem)
