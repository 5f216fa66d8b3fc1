"""The demo's guided tour: a line that says what comes next, which Enter then does."""

from collections.abc import Callable, Iterable

from dual_bridge.core.compare import MERGE_STEP
from dual_bridge.core.deciding import CHECK_STEP
from dual_bridge.core.tour import QUESTION
from dual_bridge.core.turn import Turn
from dual_bridge.i18n import _
from dual_bridge.tui.keymap import Keymap
from dual_bridge.tui.transcript.message import Content
from dual_bridge.tui.widgets.panel import Panel
from dual_bridge.tui.widgets.remark import Remark

_STEPS = (None, CHECK_STEP, MERGE_STEP)
_ACTIONS = ("tour", "cross_check", "merge_answers")


class Tour(Remark):
    """It follows the turns, so the real keys move it on too. Any other turn ends it."""

    def __init__(self, keys: Keymap, perform: Callable[[str], None]) -> None:
        super().__init__()
        self._keys, self._perform = keys, perform
        self._done: int | None = None  # how many steps have begun; None outside the tour
        self._open: set[str] = set()
        self._welcomed: list[Panel] = []

    def offer(self) -> None:
        self._done, self._open = 0, set()
        self._explain()

    def welcome(self, panels: Iterable[Panel]) -> None:
        """Say in each empty panel what it is."""
        if self._done == 0:
            self._welcomed = list(panels)
            words = _(
                "This is a mock of {site} in a real browser tab. The bridge types into it and "
                "reads it as it would the site itself, but every answer is scripted.\n\n"
                "Press {key} for a short tour, or type anything."
            )
            for panel in self._welcomed:
                text = words.format(site=panel.status.title, key=self._keys.label("send"))
                panel.transcript.put("welcome", Content("system", text, name=_("Demo")))

    def go_on(self) -> bool:
        """Take the next step. False if there is no tour to take it in."""
        if self._done is None or self._done == len(_STEPS):
            return False
        if not self._open:
            self._perform(_ACTIONS[self._done])
        return True

    def follow(self, turn: Turn) -> None:
        while self._welcomed:
            self._welcomed.pop().transcript.drop(["welcome"])
        if self._done is None or (turn.state.ended and turn.id not in self._open):
            return
        if turn.state.ended:
            self._open.remove(turn.id)
            self._done = self._done if turn.usable else None
        elif turn.id not in self._open:
            self._open.add(turn.id)
            ours = turn.step in _STEPS and _(QUESTION) in turn.prompt.text
            self._done = _STEPS.index(turn.step) + 1 if ours else None
        else:
            return
        self._explain()

    def _explain(self) -> None:
        if self._done is None:
            self.show()
            return
        keys = self._keys
        said, next_ = [
            (_("One question, two opinions, one result."), _("ask both")),
            (_("The two disagree."), _("have each check the other")),
            (_("Each found a flaw in the other."), _("merge it all into one answer")),
            (_("That was all. Now type anything, or see every key."), ""),
        ][self._done]
        if self._open:
            said, step = _("The answers are arriving from two browser tabs…"), ""
        elif next_:
            own = keys.label(_ACTIONS[self._done]) if self._done else ""
            step = keys.hint("send", next_) + (f" ({own})" if own else "")
        else:
            step = keys.hint("help", _("help"))
        self.show([("warning", _("Scripted tour.")), ("quiet", said), ("accent", step)])
