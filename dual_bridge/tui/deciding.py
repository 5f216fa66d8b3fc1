"""The keys that act on the answers on screen: cross-check, merge, diff, mark, send across."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from dual_bridge import engine
from dual_bridge.core.compare import MERGE_STEP
from dual_bridge.core.deciding import DISAGREEMENTS_STEP, Round
from dual_bridge.core.errors import deciding as errors
from dual_bridge.core.outline import is_forward
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.relay import with_notes
from dual_bridge.core.routing import is_blank, parse_input
from dual_bridge.core.turn import Send, Turn
from dual_bridge.engine import Command
from dual_bridge.i18n import _
from dual_bridge.tui.signals import Say
from dual_bridge.tui.transcript.message import Content

if TYPE_CHECKING:
    from dual_bridge.tui.screens.main import MainScreen
    from dual_bridge.tui.session import Session


class Deciding:
    def __init__(self, screen: "MainScreen", session: "Session") -> None:
        self._screen, self._session = screen, session
        self._sending = False  # a key that is pressed twice sends once
        self._stops = 0

    @property
    def _selected(self) -> Turn | None:
        panel = self._screen.reading
        message = panel and panel.transcript.current
        return message.content.turn if message else None

    @property
    def _turns(self) -> list[Turn]:
        return self._screen.timeline.turns.newest_first[::-1]

    def _round(self, at: Turn | None = None) -> Round:
        """The timeline holds every window's turns, but a column may have paged further back."""
        at, turns = at or self._selected, self._turns
        if at and all(turn.id != at.id for turn in turns):
            loaded = {t.id: t for view in self._screen.views for t in view.turns.newest_first}
            turns = sorted(loaded.values(), key=lambda turn: turn.created_at)
        return Round(turns, at)

    def _weigher(self, round_: Round) -> int:
        """The window that is being read; else the one with the best answer; else the first."""
        if selected := self._selected:
            return selected.window
        best = self._screen.timeline.captions.best
        marked = (n for n in round_.threads if any(t.id in best for t in round_.answers(n)))
        return next(marked, min(self._session.sites))

    def action_cross_check(self) -> None:
        self._forward(lambda: self._in_place(self._round().cross_check(list(self._session.sites))))

    def action_disagreements(self) -> None:
        self._weigh(DISAGREEMENTS_STEP)

    def action_merge_answers(self) -> None:
        self._weigh(MERGE_STEP)

    def _weigh(self, step: str) -> None:
        round_ = self._round()
        self._forward(lambda: self._in_place([round_.weigh(self._weigher(round_), step)]))

    def _in_place(self, sends: list[Send]) -> list[Send]:
        """These prompts count on each chat remembering its own answer."""
        for panel in (self._screen.panels[send.window] for send in sends):
            last = panel.turns.last_sent
            switched = last and last.site != panel.site and not self._session.is_api(panel.site)
            if switched or panel.tab_has_left:
                raise BridgeError(errors.ELSEWHERE(window=panel.number))
        return sends

    def stopped(self) -> None:
        self._stops += 1

    def send_across(self, content: Content, window: int) -> None:
        """After the input has taken the keys that came before, which may end the comment."""
        stops = self._stops

        def go_on() -> None:
            if stops == self._stops:
                self._send_across(content, window)

        self._screen.composer.call_later(go_on)

    def _send_across(self, content: Content, window: int) -> None:
        """A prompt of the person's goes as it is. Anything else is a forward, with a comment."""
        turn, composer = content.turn, self._screen.composer
        others = tuple(number for number in self._session.sites if number != window)
        if content.role == "user" and not (turn and is_forward(turn)):
            prompt = turn.prompt if turn else Prompt(text=content.text)
            prompt = prompt.model_copy(update={"options": prompt.options.for_any_site})
            self._session.send_prompt(prompt, others)
            return
        typed = composer.text

        def sends() -> list[Send]:
            named, comment = (
                (others, "") if is_blank(typed) else parse_input(typed, composer.windows)
            )
            targets = [number for number in others if number in named] or others
            prompt = Prompt(text=with_notes(content.text, [comment] if comment else []))
            ids = (turn.id,) if turn and content.role == "model" else ()
            return [Send(window=n, prompt=prompt, own_words=comment, based_on=ids) for n in targets]

        self._forward(sends, lambda: None if is_blank(typed) else composer.take_off(typed, ()))

    def _forward(
        self, sends: Callable[[], Sequence[Send]], accepted: Callable[[], None] = lambda: None
    ) -> None:
        def answered(problem: Problem | None) -> None:
            self._sending = False
            if problem:
                self._screen.post_message(Say.problem(problem))
            else:
                accepted()

        if self._sending:
            return
        try:
            command = Command(engine.Session.forward, tuple(sends()))
        except BridgeError as error:
            answered(error.problem)
        else:
            self._sending = True
            self._session.send(command, answered)

    def action_diff(self) -> None:
        from dual_bridge.tui.screens.diff import Diff, pairs_of

        round_, selected = self._round(), self._selected
        answers = {n: round_.counterpart(n, selected) for n in sorted(round_.threads)}
        first = self._weigher(round_)
        shown = sorted(filter(None, answers.values()), key=lambda turn: turn.window != first)
        name = self._screen.timeline.captions.window_name
        if pairs := list(pairs_of(shown, round_.turns, lambda turn: name(turn.window, turn.site))):
            self._screen.app.push_screen(Diff(pairs))
        else:
            self._screen.post_message(Say.problem(errors.NOTHING_TO_COMPARE()))

    def mark_best(self, content: Content) -> None:
        """One answer to a question is the best; marking it again takes the mark off."""
        turn = content.turn
        if not (turn and turn.answer.text and turn.state.ended):
            self._screen.post_message(Say("quiet", _("Select a finished answer first.")))
            return
        rivals = {each.id for thread in self._round(turn).threads.values() for each in thread}
        marked = {turn.id} - self._screen.timeline.captions.best
        for view in self._screen.views:
            view.captions.best = view.captions.best - rivals | marked
            view.turns.reword()

        async def store() -> None:
            try:
                await asyncio.to_thread(self._session.history.mark_best, marked, rivals)
            except BridgeError as error:
                self._screen.post_message(Say.problem(error.problem))

        self._screen.run_worker(store)  # type: ignore[arg-type]
