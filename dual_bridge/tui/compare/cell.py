"""One chat of a comparison: its answer, how it is going, and its figures."""

import time

from rich.cells import cell_len

from dual_bridge import engine
from dual_bridge.core.compare import MERGE_STEP, seconds_taken
from dual_bridge.core.errors import compare as errors
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Turn, TurnState
from dual_bridge.engine import Command
from dual_bridge.i18n import N_, _, ngettext
from dual_bridge.tui.compare.session import GridSession
from dual_bridge.tui.signals import Copy, Say
from dual_bridge.tui.transcript.message import Tone
from dual_bridge.tui.widgets.live import LivePanel
from dual_bridge.tui.words import chat_state, duration

_FRAME = 6  # what the border takes of the room for its words
_STATES = {
    TurnState.QUEUED: ("🟡", N_("queued")),
    TurnState.PREPARING: ("🟡", N_("sending")),
    TurnState.SENT: ("🟡", N_("sent")),
    TurnState.GENERATING: ("🟡", N_("thinking")),
    TurnState.COMPLETED: ("🟢", N_("done")),
    TurnState.STOPPED: ("🟠", N_("stopped")),
    TurnState.INCOMPLETE: ("🟠", N_("incomplete")),
    TurnState.UNCERTAIN: ("🟠", N_("uncertain")),
    TurnState.FAILED: ("🔴", N_("failed")),
}


def _seconds(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    return f"{seconds:.1f}{_('s')}" if seconds < 60 else duration(seconds)


def figures(turn: Turn, now: float) -> list[str]:
    """Time to first text, total time and length, in ever shorter forms."""
    first, total = map(_seconds, seconds_taken(turn, now))
    count = len(turn.answer.text)
    forms = [
        ngettext(
            "first text {first} · total {total} · {count} character",
            "first text {first} · total {total} · {count} characters",
            count,
        ),
        _("first {first} · all {total} · {count} ch"),
        _("{first} · {total} · {count} ch"),
        _("{first} {total} {count}ch"),
    ]
    return [form.format(first=first, total=total, count=count) for form in forms]


class Cell(LivePanel):
    _session: GridSession

    def __init__(self, number: int, session: GridSession) -> None:
        super().__init__(number, session)
        self.latest: Turn | None = None

    def show_turn(self, turn: Turn) -> None:
        before, self._conversation_id = self.latest, turn.conversation_id
        waits = before and before.id != turn.id and not before.state.ended
        if not before or (turn.created_at >= before.created_at and not waits):
            self.latest = turn
        super().show_turn(turn)
        if self.latest is turn and (not before or before.state is not turn.state):
            self.show_status(self.site, self.status)
            if turn.error:  # in a low cell the end of the transcript would hide why
                self.transcript.select_key(f"{turn.id}:error")
                self.transcript.selected = None

    def clear(self) -> None:
        self.latest = None
        super().clear()

    def on_resize(self) -> None:
        self.tick()

    def tick(self) -> None:
        self.relabel()

    @property
    def busy(self) -> bool:
        return self.turns.live

    def state(self) -> tuple[str, str]:
        """A light and its word: the turn's, unless it still waits for its page."""
        turn = self.latest
        loading = self.status.state in (ChatState.UNKNOWN, ChatState.LOADING)
        if turn is None or (turn.state is TurnState.QUEUED and loading):
            return chat_state(self.status)
        light, word = _STATES[turn.state]
        if turn.state is TurnState.GENERATING and turn.answer.text:
            return light, _("merging") if turn.step == MERGE_STEP else _("writing")
        if turn.state is TurnState.COMPLETED and not turn.confirmed:
            return light, _("unconfirmed")
        if turn.state is TurnState.COMPLETED and turn.step == MERGE_STEP:
            return light, _("merged")
        return light, _(word)

    def names(self) -> list[str]:
        name, model = super().names()
        status = self.status
        extras = [
            "" if self.number in self._session.plan.compared else _("merges"),
            {"api": _("api"), "dom": _("page")}.get(status.capture, ""),
            _("guest") if status.guest else "",
            model,
        ]
        light, word = self.state()
        forms = [f"{name} {light} {word}", f"{name} {word}", f"{self.number} {light} {word}"]
        names = [next(filter(self._fits, forms), forms[-1])]
        for extra in filter(None, extras):
            if self._fits(" · ".join([*names, extra])):
                names.append(extra)
        return names

    def marks(self) -> list[str]:
        if self.latest is None or self.latest.sent_at is None:
            return []
        forms = figures(self.latest, time.time())
        return [next(filter(self._fits, forms), forms[-1])]

    def _fits(self, words: str) -> bool:
        return cell_len(words) <= self.outer_size.width - _FRAME

    def remarks(self) -> list[tuple[Tone, str]]:
        problem, said = self.status.problem, self.latest and self.latest.error
        if problem is None:
            return [
                ("warning", note.message)
                for note in self.status.notes
                if self.status.tab and note.code != "SEVERAL_TABS"
            ]
        if said and said.code == problem.code:
            return []
        gone = self.status.state is ChatState.TAB_NOT_FOUND
        return [("error", (errors.TAB_GONE() if gone else problem).message)]

    def action_copy(self) -> None:
        """The selected message; with none, the last answer."""
        answers = (turn.answer.text for turn in self.turns.newest_first if turn.answer.text)
        if self.transcript.selected:
            super().action_copy()
        elif answer := next(answers, None):
            self.post_message(Copy(answer))
        else:
            self.post_message(Say("quiet", _("This cell has no answer yet.")))

    def action_retry(self) -> None:
        from dual_bridge.tui.screens.dialog import Confirm

        def retry(agreed: bool | None) -> None:
            if agreed:
                self._session.send(Command(engine.Session.retry_window, self.number))

        turn = self.latest
        sent = {each.prompt for each in self.turns.newest_first if each.sent_at is not None}
        taken = turn and turn.state.ended and turn.state is not TurnState.FAILED
        if turn and taken and turn.prompt in sent and len(sent) > 1:
            warning = _("The chat may have this prompt already, and would then get it twice.")
            self.app.push_screen(Confirm(_("Send it again?"), warning, stop_closes=True), retry)
        else:
            retry(True)
