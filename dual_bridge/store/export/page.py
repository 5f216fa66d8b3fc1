"""A conversation as one HTML page with a column per window.

Chat text is escaped and shown as its source. The page has no script, link or image, and its
policy forbids fetching anything.
"""

import html
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from dual_bridge.core.plain import printable
from dual_bridge.core.turn import Source, Turn
from dual_bridge.i18n import _
from dual_bridge.store.export import captions
from dual_bridge.store.export.fences import blocks
from dual_bridge.store.records import Transcript

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_TABLE = re.compile(r"((?:^\|.*\n?){2,})", re.MULTILINE)
_STRESSED = re.compile(r"(?P<code>`[^`\n]+`)|(?P<b>^#{1,6} .*|\*\*[^*\n]+\*\*)", re.MULTILINE)
_LONG_PROMPT = 1500


def _text(tag: str, text: str, kind: str = "") -> str:
    attributes = f' class="{kind}"' if kind else ""
    escaped = html.escape(printable(text), quote=False)
    if kind == "prose":
        escaped = _STRESSED.sub(lambda m: f"<{m.lastgroup}>{m[0]}</{m.lastgroup}>", escaped)
    return f'<{tag}{attributes} dir="auto">{escaped}</{tag}>'


def _message(text: str) -> str:
    """Headings, code and tables stand out, yet keep every character."""
    pieces = []
    for block, fence in blocks(text):
        if fence is None:
            for index, piece in enumerate(_TABLE.split(block)):
                pieces.append((piece, "code" if index % 2 else "prose"))
        else:
            pieces.append((block, "code"))
    return "".join(_text("div", piece, kind) for piece, kind in pieces if piece)


def _folded(caption: str, text: str, kind: str, *, shown: bool) -> str:
    opening = f'<details class="{kind}"{" open" if shown else ""}>'
    return f"{opening}{_text('summary', caption)}{_message(text)}</details>"


def _turn(turn: Turn, column: int, answers: set[str]) -> Iterator[str]:
    yield f'<article style="grid-column:{column}">'
    repeats = turn.source is Source.RELAY and turn.prompt.text in answers
    shown = not repeats and len(turn.prompt.text) < _LONG_PROMPT
    yield _folded(captions.prompt_caption(turn), turn.prompt.text, "prompt", shown=shown)
    yield _text("h3", captions.answer_caption(turn))
    if caveat := captions.caveat(turn):
        yield _text("span", caveat, "caveat")
    if turn.answer.reasoning:
        yield _folded(_("Reasoning"), turn.answer.reasoning, "reasoning", shown=False)
    yield _message(turn.answer.text)
    yield from (_text("p", remark, "remark") for remark in captions.remarks(turn))
    yield "</article>"


def _rows(turns: Iterable[Turn]) -> list[list[Turn]]:
    """Read left to right and top to bottom, the turns keep their order."""
    rows: list[list[Turn]] = []
    for turn in turns:
        last = rows[-1][-1] if rows else None
        if last and last.window < turn.window and _belong_together(last, turn):
            rows[-1].append(turn)
        else:
            rows.append([turn])
    return rows


def _belong_together(first: Turn, second: Turn) -> bool:
    return (
        second.source is Source.RELAY
        or bool(second.step)
        or first.prompt.text == second.prompt.text
    )


def as_page(transcript: Transcript) -> str:
    conversation, turns = transcript.conversation, transcript.turns
    numbers = {window.number for window in conversation.windows} | {turn.window for turn in turns}
    columns = {number: index for index, number in enumerate(sorted(numbers), 1)}
    answers = {turn.answer.text for turn in turns}
    parts = [
        '<!doctype html>\n<html><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        _text("title", captions.title(conversation)),
        f"<style>\n{Path(__file__).with_name('page.css').read_text('utf-8')}</style>",
        f'</head><body style="--columns:{len(columns) or 1}">',
        _text("h1", captions.title(conversation)),
        _text("p", captions.summary(conversation), "aside"),
        '<header class="row">',
    ]
    for window in conversation.windows:
        caption = _text("h2", captions.window_caption(window.number, window.site))
        address = _text("p", window.url or "", "aside")
        parts.append(f'<div style="grid-column:{columns[window.number]}">{caption}{address}</div>')
    parts.append("</header>")
    for row in _rows(turns):
        cells = (part for turn in row for part in _turn(turn, columns[turn.window], answers))
        parts.append(f'<section class="row">{"".join(cells)}</section>')
    for run in transcript.runs:
        if run.result:
            heading = _text("h2", captions.result_caption(run))
            parts.append(f'<article class="result">{heading}{_message(run.result)}</article>')
    return "\n".join([*parts, "</body></html>\n"])
