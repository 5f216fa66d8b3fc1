"""A conversation as one HTML page, in columns or as a timeline.

The page has no script, and its policy forbids fetching anything: radio buttons and CSS switch the
view, and `details` folds the prompts.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from dual_bridge.core.outline import by_prompt, is_forward, new_words, outline
from dual_bridge.core.turn import Turn
from dual_bridge.i18n import _
from dual_bridge.store.export import captions
from dual_bridge.store.export.rendering import as_source, escaped, rendered
from dual_bridge.store.records import Transcript

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_MOST_COLUMNS_AT_FIRST = 3
_COLOURS = 4


def _text(tag: str, text: str, kind: str = "") -> str:
    attributes = f' class="{kind}"' if kind else ""
    return f'<{tag}{attributes} dir="auto">{escaped(text)}</{tag}>' if text else ""


def _folded(caption: str, inside: str) -> str:
    return f"<details>{_text('summary', caption)}{inside}</details>"


class _Page:
    def __init__(self, transcript: Transcript, title_of: Callable[[str], str]) -> None:
        self._transcript, self._title_of = transcript, title_of
        self._words = new_words(transcript.turns)
        numbers = {window.number for window in transcript.conversation.windows}
        numbers |= {turn.window for turn in transcript.turns}
        self._columns = {number: index for index, number in enumerate(sorted(numbers), 1)}

    def parts(self) -> Iterator[str]:
        conversation, turns = self._transcript.conversation, self._transcript.turns
        yield '<!doctype html>\n<html><head><meta charset="utf-8">'
        yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        yield '<meta http-equiv="x-dns-prefetch-control" content="off">'
        yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
        yield _text("title", captions.title(conversation))
        yield f"<style>\n{Path(__file__).with_name('page.css').read_text('utf-8')}</style>"
        yield f'</head><body style="--columns:{len(self._columns) or 1}"><header>'
        yield _text("h1", captions.title(conversation))
        yield _text("p", captions.summary(conversation), "aside")
        yield from self._switch()
        yield "</header><main>"
        for row in _rows(by_prompt(turns)):
            yield f"<section>{''.join(part for group in row for part in self._group(group))}"
            yield "</section>"
        for run in self._transcript.runs:
            if run.result:
                heading = _text("h2", captions.result_caption(run), "speaker")
                yield f'<article class="result">{heading}{rendered(run.result)}</article>'
        yield "</main><footer>"
        for window in conversation.windows:
            caption = captions.window_caption(window.number, self._title_of(window.site))
            yield _text("p", f"{caption} {window.url or ''}", "aside")
        yield "</footer></body></html>\n"

    def _switch(self) -> Iterator[str]:
        if len(self._columns) < 2:
            return
        in_turn = any(turn.auto_relay for turn in self._transcript.turns)
        first = "timeline" if in_turn or len(self._columns) > _MOST_COLUMNS_AT_FIRST else "columns"
        yield "<nav>"
        for view, name in (("columns", _("Columns")), ("timeline", _("Timeline"))):
            checked = " checked" if view == first else ""
            yield f'<label><input type="radio" name="view" id="{view}"{checked}>{name}</label>'
        yield "</nav>"

    def _group(self, turns: list[Turn]) -> Iterator[str]:
        """A prompt and its answers: across the page if they are several, else in one column."""
        if len(turns) > 1:
            yield self._prompt(turns)
        for turn in turns:
            column = "1/-1" if turn.step == "merge" else self._columns[turn.window]
            yield f'<div class="turn" style="grid-column:{column}">'
            if len(turns) == 1:
                yield self._prompt(turns)
            yield from self._answer(turn)
            yield "</div>"

    def _prompt(self, turns: list[Turn]) -> str:
        turn = turns[0]
        words, rest = outline(turn, self._title_of, self._words[turn.id])
        chats = ", ".join(self._title_of(each.site) for each in turns)
        caption = captions.prompt_caption(turn, _("to {chats}").format(chats=chats))
        files = "".join(_text("p", file, "aside") for file in captions.files(turn))
        if not rest:
            shown = as_source(words) + files
        elif not words and is_forward(turn):
            return _folded(f"🔄 {rest} · {caption}", as_source(turn.prompt.text) + files)
        else:
            label = f"🔄 {rest}" if is_forward(turn) else rest
            shown = as_source(words) + _folded(label, as_source(turn.prompt.text) + files)
        return f'<div class="prompt">{_text("p", caption, "aside")}{shown}</div>'

    def _answer(self, turn: Turn) -> Iterator[str]:
        yield f'<article class="colour-{(turn.window - 1) % _COLOURS}">'
        yield _text("h2", self._title_of(turn.site), "speaker")
        yield _text("span", turn.answer.model or "", "aside")
        yield _text("span", captions.best(turn, self._transcript), "badge")
        yield _text("span", captions.caveat(turn), "badge")
        if turn.answer.reasoning:
            yield _folded(_("Reasoning"), as_source(turn.answer.reasoning))
        yield rendered(turn.answer.text)
        yield from (_text("p", remark, "remark") for remark in captions.remarks(turn))
        yield "</article>"


def _rows(groups: list[list[Turn]]) -> list[list[list[Turn]]]:
    """Read left to right and top to bottom, the turns keep their order."""
    rows: list[list[list[Turn]]] = []
    for group in groups:
        last, turn = rows[-1][-1] if rows else [], group[0]
        replies = is_forward(turn) or turn.step
        if len(last) == len(group) == 1 and last[0].window < turn.window and replies:
            rows[-1].append(group)
        else:
            rows.append([group])
    return rows


def as_page(transcript: Transcript, title_of: Callable[[str], str]) -> str:
    return "\n".join(_Page(transcript, title_of).parts())
