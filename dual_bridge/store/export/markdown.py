"""A conversation as Markdown, with each message as its source."""

import re
from collections.abc import Iterator

from dual_bridge.core.plain import printable
from dual_bridge.core.turn import Turn
from dual_bridge.i18n import _
from dual_bridge.store.export import captions
from dual_bridge.store.export.fences import closed
from dual_bridge.store.records import Transcript


def _literal(text: str) -> str:
    return re.sub(r"[\\`*<\[]", r"\\\g<0>", " ".join(text.split()))


def as_markdown(transcript: Transcript) -> str:
    conversation = transcript.conversation
    windows = (
        f"- {captions.window_caption(w.number, w.site)} {w.url or ''}".rstrip()
        for w in conversation.windows
    )
    parts = [
        f"# {_literal(captions.title(conversation))}",
        captions.summary(conversation),
        "\n".join(map(_literal, windows)),
    ]
    for turn in transcript.turns:
        parts.extend(_turn(turn, transcript))
    for run in transcript.runs:
        if run.result:
            parts += [f"## {_literal(captions.result_caption(run))}", closed(run.result)]
    return printable("\n\n".join(filter(None, parts))) + "\n"


def _turn(turn: Turn, transcript: Transcript) -> Iterator[str]:
    window = captions.window_caption(turn.window, turn.site)
    yield f"## {_literal(window)} · {_literal(captions.prompt_caption(turn))}"
    yield closed(turn.prompt.text)
    yield "\n".join(f"- {_literal(file)}" for file in captions.files(turn))
    yield f"### {_literal(captions.answer_heading(turn, transcript))}"
    if turn.answer.reasoning:
        yield f"<details><summary>{_('Reasoning')}</summary>"
        yield closed(turn.answer.reasoning)
        yield "</details>"
    yield closed(turn.answer.text)
    for remark in captions.remarks(turn):
        yield f"> {_literal(remark)}"
