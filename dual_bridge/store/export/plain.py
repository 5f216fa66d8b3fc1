"""The history as plain text for a terminal."""

from collections.abc import Iterable

from dual_bridge.core.plain import printable
from dual_bridge.i18n import _
from dual_bridge.store.export import captions
from dual_bridge.store.records import SHORT_ID, Conversation, Hit, Transcript


def listing(conversations: Iterable[Conversation]) -> str:
    rows = [
        (
            each.short_id,
            captions.local_time(each.updated_at),
            each.kind,
            ",".join(window.site for window in each.windows),
            _("running") if each.running else captions.turn_count(each),
            f"★ {each.title}" if each.starred else each.title,
        )
        for each in conversations
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def hit_line(hit: Hit) -> tuple[str, str, str]:
    """One line in three pieces, the match in the middle, all safe to print."""
    part = {"prompt": _("prompt"), "text": _("answer"), "reasoning": _("reasoning")}[hit.part]
    lead = f"{hit.conversation_id[:SHORT_ID]}  {captions.local_time(hit.time)}  {hit.site} {part}: "
    pieces = (lead + hit.before, hit.match, hit.after)
    before, match, after = (printable(piece).replace("\n", " ") for piece in pieces)
    return before, match, after


def as_text(transcript: Transcript) -> str:
    conversation = transcript.conversation
    lines = [captions.title(conversation), captions.summary(conversation)]
    for window in conversation.windows:
        caption = captions.window_caption(window.number, window.site)
        lines.append(f"{caption}  {window.url}" if window.url else caption)
    for turn in transcript.turns:
        caption = captions.window_caption(turn.window, turn.site)
        lines += [f"\n══ {caption} · {captions.prompt_caption(turn)}", turn.prompt.text]
        lines += [f"+ {file}" for file in captions.files(turn)]
        if turn.answer.reasoning:
            lines += [f"── {_('Reasoning')}", turn.answer.reasoning]
        lines.append(f"── {captions.answer_heading(turn, transcript)}")
        lines += [turn.answer.text, *(f"! {remark}" for remark in captions.remarks(turn))]
    for run in transcript.runs:
        if run.result:
            lines += [f"\n══ {captions.result_caption(run)}", run.result]
    return "\n".join(filter(None, lines))
