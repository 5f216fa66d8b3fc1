"""A turn as the messages of a transcript: who says them, and what is marked or folded."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from dual_bridge.core.compare import MERGE_STEP
from dual_bridge.core.deciding import CHECK_STEP, DISAGREEMENTS_STEP
from dual_bridge.core.outline import Outline, is_forward, outline
from dual_bridge.core.turn import Source, Turn, TurnState
from dual_bridge.i18n import _
from dual_bridge.tui.keymap import Keymap
from dual_bridge.tui.transcript.message import Content, Tone
from dual_bridge.tui.words import CUT, duration, option_words, turn_state

Marks = tuple[tuple[Tone, str], ...]


class Captions:
    def __init__(
        self, keys: Keymap, title_of: Callable[[str], str], sites: Mapping[int, str]
    ) -> None:
        self.keys, self.title_of, self._sites = keys, title_of, sites
        self.best: set[str] = set()  # the turns whose answers are marked
        self.shown_below: str | None = None  # the turn whose answer has a panel of its own

    def window_name(self, number: int, site: str | None = None) -> str:
        """The site's title; with the window's number if another window has the same site."""
        site = site or self._sites[number]
        shared = any(other == site and n != number for n, other in self._sites.items())
        return f"{self.title_of(site)} {number}" if shared else self.title_of(site)

    def in_column(self, turn: Turn) -> dict[str, Content | None]:
        """A turn's messages by key, in order; None for one that it does not have."""
        prompt = self._prompt(turn, (*_step(turn), *_unsent(turn)))
        return self._messages(turn, prompt, self._answer(turn) if _was_sent(turn) else None)

    def in_timeline(
        self, turn: Turn, group: Sequence[Turn], words: str | None = None
    ) -> dict[str, Content | None]:
        """`group` is the turns that share its prompt, which only the first of them shows."""
        prompt = None
        if turn.id == group[0].id:
            chats = ", ".join(self.window_name(each.window, each.site) for each in group)
            prompt = self._prompt(turn, (), words)
            to = _("to {chats}").format(chats=chats)
            prompt = replace(prompt, source=" · ".join(filter(None, (to, prompt.source))))
        answer = self._answer(turn)
        marks = answer.marks if _was_sent(turn) else _unsent(turn)
        return self._messages(turn, prompt, replace(answer, marks=(*_step(turn), *marks)))

    def _messages(
        self, turn: Turn, prompt: Content | None, answer: Content | None
    ) -> dict[str, Content | None]:
        error = None
        if problem := turn.error:
            ways = self._ways_on(turn)
            error = Content(
                "error", problem.message, problem.code, turn.ended_at, remarks=ways, turn=turn
            )
        return {f"{turn.id}:prompt": prompt, f"{turn.id}:answer": answer, f"{turn.id}:error": error}

    def _prompt(self, turn: Turn, marks: Marks, words: str | None = None) -> Content:
        short, prompt = outline(turn, self.title_of, words), turn.prompt
        return Content(
            "user",
            prompt.text,
            _source(turn),
            turn.created_at if short.words or not short.rest else None,  # to stay on one line
            relayed=is_forward(turn),
            outline=short if short.rest else None,
            marks=(*(("quiet", word) for word in option_words(prompt.options)), *marks),
            remarks=tuple(("accent", f"+ {file.name}") for file in prompt.attachments),
            turn=turn,
        )

    def _answer(self, turn: Turn) -> Content:
        answer, began = turn.answer, turn.sent_at or turn.created_at
        marks = turn_state(turn)
        if turn.id in self.best:
            marks.insert(0, ("warning", f"★ {_('best')}"))
        if not turn.state.ended:
            doing = _("writing {time}") if answer.text else _("thinking {time}")
            marks.append(("accent", doing.format(time=duration(time.time() - began))))
        elif turn.ended_at and turn.ended_at - began >= 1:
            marks.append(("quiet", duration(turn.ended_at - began)))
        if answer.capture == "dom":
            marks.append(("warning", _("read from the page")))
        if answer.capture == "api":
            marks.append(("quiet", "api"))
        if turn.state is TurnState.COMPLETED and not turn.confirmed:
            marks.append(("warning", _("unconfirmed")))
        remarks: list[tuple[Tone, str]] = [("warning", note.message) for note in turn.notes]
        if usage := turn.usage:
            tokens = _("tokens: {input} in, {output} out")
            remarks.append(
                ("quiet", tokens.format(input=usage.input_tokens, output=usage.output_tokens))
            )
        return Content(
            "model",
            answer.text,
            answer.model or "",
            began,
            name=self.window_name(turn.window, turn.site),
            speaker=turn.window,
            outline=Outline("", _("shown below")) if turn.id == self.shown_below else None,
            reasoning=answer.reasoning,
            live=not turn.state.ended,
            marks=tuple(marks),
            remarks=tuple(remarks),
            turn=turn,
        )

    def _ways_on(self, turn: Turn) -> Marks:
        ways, keys = [], self.keys
        if turn.state in CUT and turn.answer.capture != "api":
            ways.append(keys.hint("reread", _("read it again")))
        if turn.state is TurnState.INCOMPLETE and turn.answer.text:
            ways.append(keys.hint("accept", _("accept it as it is")))
        if turn.state is not TurnState.COMPLETED:
            ways.append(_("Select it, then {key}: retry").format(key=keys.label("retry")))
        return tuple(("accent", way) for way in ways)


def _was_sent(turn: Turn) -> bool:
    return turn.sent_at is not None or turn.state is TurnState.COMPLETED or bool(turn.answer.text)


def _unsent(turn: Turn) -> Marks:
    if _was_sent(turn):
        return ()
    stopped: Marks = (("quiet", _("not sent")),) if turn.state is TurnState.STOPPED else ()
    return (*turn_state(turn), *stopped)


def _step(turn: Turn) -> Marks:
    """A recipe's steps keep the names that its author gave them."""
    ours = {
        CHECK_STEP: _("cross-check"),
        DISAGREEMENTS_STEP: _("disagreements"),
        MERGE_STEP: _("merge"),
    }
    return (("accent", ours.get(turn.step, turn.step)),) if turn.step else ()


def _source(turn: Turn) -> str:
    if turn.source is Source.USER_CHAT_TAB:
        return _("typed in the tab")
    if turn.source is Source.SYSTEM:
        return _("recipe") if turn.step else _("system")
    numbered = turn.source is Source.RELAY and turn.iteration and not turn.step
    return f"#{turn.iteration}" if numbered else ""
