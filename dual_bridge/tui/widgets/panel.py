"""One chat: its name and status, what is wrong with it, and its transcript."""

from typing import ClassVar, Self

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.geometry import Region
from textual.timer import Timer

from dual_bridge.core.status import ChatState, ChatStatus
from dual_bridge.core.turn import Turn, TurnState
from dual_bridge.i18n import _, ngettext
from dual_bridge.tui.captions import Captions
from dual_bridge.tui.transcript.message import Tone
from dual_bridge.tui.transcript.turns import Turns
from dual_bridge.tui.transcript.view import Transcript
from dual_bridge.tui.widgets.remark import Remark
from dual_bridge.tui.words import chat_state, ending, one_line


class Panel(Vertical):
    """It only shows: what its keys do is up to the screen, or to a subclass."""

    TURNS: ClassVar[type[Turns]] = Turns
    _labels = ("", "")
    _relabelling = False

    def __init__(self, number: int, site: str, captions: Captions) -> None:
        super().__init__()
        self.number, self.site, self.captions, self.keys = number, site, captions, captions.keys
        self.status = ChatStatus(title=captions.title_of(site) if site else "")
        self.transcript = Transcript()
        self.turns = self.TURNS(self.transcript, captions)
        self.model: str | None = None
        self._unconfirmed = False
        self._banner = Remark()
        self._clock: Timer | None = None

    def compose(self) -> ComposeResult:
        yield self.transcript
        yield self._banner

    def on_mount(self) -> None:
        self.relabel()

    def show_status(self, site: str, status: ChatStatus) -> None:
        if site != self.site:
            self.model, self._unconfirmed = None, False
        self.site, self.status = site, status
        self.relabel()

    def show_turn(self, turn: Turn) -> None:
        self.turns.show(turn)
        self.note_answerer(turn)
        if self.turns.live and self._clock is None:
            self._clock = self.set_interval(1, self.turns.tick)
        elif self._clock and not self.turns.live:
            self._clock.stop()
            self._clock = None

    def note_answerer(self, turn: Turn) -> None:
        if turn.site == self.site:
            self.model = turn.answer.model or self.model
            if turn.state is TurnState.COMPLETED:
                self._unconfirmed = not turn.confirmed
            self.relabel()

    def clear(self) -> None:
        self.turns.clear()
        self.model, self._unconfirmed = None, False
        self.relabel()

    def remarks(self) -> list[tuple[Tone, str]]:
        status = self.status
        notes = (note for note in status.notes if note.code != "SEVERAL_TABS")  # said below
        remarks: list[tuple[Tone, str]] = [("warning", note.message) for note in notes]
        if status.problem:
            passing = status.state in (ChatState.UNKNOWN, ChatState.LOADING)
            remarks.insert(0, ("warning" if passing else "error", status.problem.message))
        if status.tab and (others := len(status.other_tabs)):
            words = ngettext(
                'Using the tab "{title}"; {count} other matches.',
                'Using the tab "{title}"; {count} others match.',
                others,
            )
            title = one_line(status.tab.title or status.tab.url, 40)
            remarks.append(("quiet", words.format(title=title, count=others)))
        return remarks

    def relabel(self) -> None:
        self._banner.show(self.remarks(), "\n")
        labels = (" · ".join(filter(None, self.names())), " · ".join(filter(None, self.marks())))
        if labels != self._labels:
            self._relabelling = True
            if labels[0] != self._labels[0]:
                self.border_title = Text(labels[0])
            self.border_subtitle = Text(labels[1])
            self._labels, self._relabelling = labels, False

    def refresh(self, *regions: Region, **how: bool) -> Self:
        """For a new title, Textual would draw all that the border holds again."""
        if self._relabelling and self.is_mounted:
            width, height = self.outer_size
            regions = (Region(-1, -1, width, 1), Region(-1, height - 2, width, 1))
        return super().refresh(*regions, **how)

    def names(self) -> list[str]:
        return [f"{self.number} {one_line(self.status.title)}", one_line(self.model or "")]

    def marks(self) -> list[str]:
        status = self.status
        return [
            " ".join(chat_state(status)),
            "" if status.state is ChatState.GENERATING else ending(self.turns.last_sent),
            _("api") if status.capture == "api" else _("browser"),
            _("guest") if status.guest else "",
            _("page") if status.capture == "dom" else "",
            _("unconfirmed") if self._unconfirmed else "",
        ]
