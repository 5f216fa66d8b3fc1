"""How an `ask` or `run` stands, in the words and pages that an agent gets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from dual_bridge.core.errors import mcp as errors
from dual_bridge.core.phrase import Note, Problem, UsageError
from dual_bridge.core.plain import well_formed
from dual_bridge.core.turn import Turn, TurnState
from dual_bridge.store.records import Transcript

# Codex keeps 12,000 characters of a result, and drops the middle of a longer one.
PAGE_BYTES = 8_000
_LINE_CHARS = 600

_FOR_THE_PERSON = {
    "ACCOUNT_SUSPENDED",
    "CHOICE_REQUIRED",
    "HUMAN_CHECK",
    "LOGIN_REQUIRED",
    "NO_BROWSER",
    "RATE_LIMITED",
    "TAB_BLOCKED",
}
_ASK_THE_PERSON = "You cannot fix this. Ask the person to, and do not retry until they have."


@dataclass(frozen=True)
class Report:
    """`state` is running, done, halted, stopped or failed. Only a recipe has a `result`."""

    id: str
    state: str
    turns: Sequence[Turn] = ()
    result: str | None = None
    notes: Sequence[Note] = ()

    @classmethod
    def of_turns(cls, id_: str, turns: Sequence[Turn], notes: Sequence[Note] = ()) -> Self:
        states = {turn.state for turn in turns}
        if not all(state.ended for state in states):
            return cls(id_, "running", turns, notes=notes)
        short = "stopped" if TurnState.STOPPED in states else "failed"
        return cls(id_, "done" if TurnState.COMPLETED in states else short, turns, notes=notes)

    @classmethod
    def of_stored(cls, stored: Transcript) -> Self:
        """Its last recipe, or the answers to its last prompt."""
        id_, turns = stored.conversation.id, stored.turns
        if stored.conversation.running:
            return cls(id_, "running", [turn for turn in turns if not turn.state.ended])
        if stored.runs and turns and (run := stored.runs[-1]).id == turns[-1].run_id:
            state = "halted" if run.state == "running" else run.state  # its process is gone
            return cls(id_, state, [turn for turn in turns if turn.run_id == run.id], run.result)
        last = {turn.window: turn for turn in turns}.values()
        asked = [turn for turn in last if turn.prompt.text == turns[-1].prompt.text]
        return cls.of_turns(id_, sorted(asked, key=lambda turn: turn.window))

    @property
    def failed(self) -> bool:
        return self.state in ("failed", "halted")

    @property
    def progress(self) -> str:
        open_turns = (turn for turn in self.turns if not turn.state.ended)
        return "; ".join(map(_standing, open_turns)) or self.state

    def page(self, number: int) -> list[str]:
        """The bridge's own words, and then the chats', which join exactly from page to page."""
        lines = [f"id: {self.id}", f"state: {self.state}"]
        if self.state == "running":
            again = f'Call wait(id="{self.id}") for the answer. Do not send the prompt again.'
            return ["\n".join([*lines, *self._remarks(), again])]
        pages = paged(self._text())
        if pages and number > len(pages):
            raise UsageError(errors.NO_SUCH_PAGE(page=number, last=len(pages)))
        lines += self._remarks() if number == 1 or not pages else []
        if len(pages) > 1:
            rest = f' For the rest, call wait(id="{self.id}", page={number + 1}).'
            lines.append(f"Page {number} of {len(pages)}.{rest * (number < len(pages))}")
        return ["\n".join(lines), *pages[number - 1 : number]]

    def _text(self) -> str:
        if self.result is not None:
            return self.result
        if len(self.turns) == 1 and self.turns[0].state is TurnState.COMPLETED:
            return self.turns[0].answer.text
        return "\n\n".join(
            f"## {_heading(turn)}\n\n{turn.answer.text}" for turn in self.turns if turn.answer.text
        )

    def _remarks(self) -> list[str]:
        lines = []
        for turn in self.turns:
            if turn.step is None or turn.state is not TurnState.COMPLETED:
                lines.append(_standing(turn))
            said = [*turn.notes, *filter(None, [turn.error])]
            lines += [f"{turn.site}: {in_words(each)}" for each in said]
            if turn.state is TurnState.COMPLETED and not turn.confirmed:
                lines.append(f"{turn.site}: The site did not confirm the end of its answer.")
        errors_said = [turn.error for turn in self.turns]
        lines += [in_words(note) for note in self.notes if note not in errors_said]
        return list(dict.fromkeys(lines))


def in_words(note: Note) -> str:
    """On one line, since it may quote a site."""
    text = re.sub(r"\s+", " ", well_formed(note.in_english))
    if len(text) > _LINE_CHARS:
        text = f"{text[: _LINE_CHARS // 2]} … {text[-_LINE_CHARS // 2 :]}"
    if not isinstance(note, Problem):
        return text
    return f"{note.code}: {text}" + f" {_ASK_THE_PERSON}" * (note.code in _FOR_THE_PERSON)


def paged(text: str) -> list[str]:
    """A page ends at the end of a line, where its second half has one."""
    data, pages, start = well_formed(text).encode(), [], 0
    while start < len(data):
        end = start + PAGE_BYTES
        if end < len(data):
            end = data.rfind(b"\n", start + PAGE_BYTES // 2, end) + 1 or end
        page = data[start:end].decode(errors="ignore")  # a split character opens the next page
        pages.append(page)
        start += len(page.encode())
    return pages


def _name(turn: Turn) -> str:
    return f"{turn.site}, step {turn.step}" if turn.step else turn.site


def _heading(turn: Turn) -> str:
    whole = turn.state is TurnState.COMPLETED
    return _name(turn) if whole else f"{_name(turn)} ({turn.state}: not the whole answer)"


def _standing(turn: Turn) -> str:
    model = f", by {' '.join(turn.answer.model.split())[:80]}" if turn.answer.model else ""
    if turn.sent_at is None:
        return f"{_name(turn)}: {turn.state}" + ", not sent" * turn.state.ended
    return f"{_name(turn)}: {turn.state}, {len(turn.answer.text):,} characters{model}"
