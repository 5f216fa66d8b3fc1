"""Which of a turn's messages are its answer, and what they say."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Note
from dual_bridge.sites.chatgpt import canvas, markers, research
from dual_bridge.sites.chatgpt.components import as_markdown
from dual_bridge.sites.components import unknown_components
from dual_bridge.sites.files import file_in_tab
from dual_bridge.sites.markdown import paragraphs, prose_of
from dual_bridge.sites.reading import Said, ran
from dual_bridge.wire.values import at, list_at, text_at, texts_at

_SANDBOX_LINK = re.compile(r"\]\(sandbox:([^()\n]{1,300})\)")


def role(message: Any) -> str:
    return text_at(message, "author", "role") or text_at(message, "role")


def raw_text(message: Any) -> str:
    return "".join(texts_at(message, "content", "parts")) or text_at(message, "content", "text")


def is_hidden(message: Any) -> bool:
    return bool(at(message, "metadata", "is_visually_hidden_from_conversation"))


def _is_spoken(message: Any) -> bool:
    return (
        role(message) == "assistant"
        and text_at(message, "recipient") in ("all", "")
        and text_at(message, "content", "content_type") in ("text", "multimodal_text")
        and not is_hidden(message)
    )


def is_visible(message: Any) -> bool:
    return (
        _is_spoken(message)
        and text_at(message, "channel") in ("final", "")
        and not at(message, "metadata", "is_thinking_preamble_message")
        and not at(message, "metadata", "is_message_fragment")
    )


def ends_turn(message: Any) -> bool:
    """The legacy format has no status."""
    finished = text_at(message, "status") in ("finished_successfully", "")
    return finished and at(message, "end_turn") is True


def is_suppressed(message: Any) -> bool:
    """An app's widget stands in place of the answer."""
    return bool(at(message, "metadata", "chatgpt_sdk_suppressed_response")) and ends_turn(message)


def is_closing(message: Any) -> bool:
    """After a tool's work, such as a canvas, an empty message may be what ends the turn."""
    return is_visible(message) and ends_turn(message) and not raw_text(message)


def has_image(message: Any) -> bool:
    parts = list_at(message, "content", "parts")
    return role(message) in ("tool", "assistant") and bool(
        at(message, "metadata", "image_gen_task_id")
        or (at(message, "metadata", "ui_card") and ends_turn(message))
        or any(
            at(part, "content_type") == "image_asset_pointer" and not is_hidden(message)
            for part in parts
        )
    )


def _without_snapshots(visible: list[Any]) -> list[Any]:
    """An unfinished message that only repeats how the finished one begins is an earlier state."""
    final = next((raw_text(message) for message in reversed(visible) if ends_turn(message)), "")
    return [m for m in visible if at(m, "end_turn") is not None or not _opens(raw_text(m), final)]


def _opens(start: str, text: str) -> bool:
    return bool(start) and text.startswith(start)


def answer_of(messages: Sequence[Any], has_variants: bool = False) -> tuple[list[Any], bool]:
    """The messages that make up the answer, and whether it is one of two candidates."""
    visible = [m for m in messages if is_visible(m) and any(list_at(m, "content", "parts"))]
    visible = _without_snapshots(visible)
    last_words = [m for m in visible if at(m, "end_turn") is not False]
    parents = [text_at(m, "metadata", "parent_id") for m in last_words]
    siblings = len(set(filter(None, parents))) < len(list(filter(None, parents)))
    finished = [m for m in visible if ends_turn(m)]
    rivals = len(finished) > 1 and at(finished[1], "metadata", "parent_id") != at(finished[0], "id")
    if has_variants or siblings or rivals:
        return (finished or last_words or visible)[:1], True
    return visible, False


def _markdown(message: Any, sources: markers.Sources) -> Said:
    references = list_at(message, "metadata", "content_references")
    rendition = text_at(message, "metadata", "model_dil_v2", "fallbackMarkdown")
    source = raw_text(message)
    older = markers.older_references(source, list_at(message, "metadata", "citations"))
    converted = as_markdown(source, rendition, sources)
    text = markers.resolve(converted.text, older + references, sources)
    files = _SANDBOX_LINK.findall(prose_of(text)) if "sandbox:" in text else []
    return Said(
        markers.with_source_list(text, references) if references else text,
        notes=(*converted.notes, *(file_in_tab(unquote(path)) for path in files)),
    )


def _reasoning(message: Any, sources: markers.Sources) -> str:
    if _is_spoken(message) and not is_visible(message):
        return _markdown(message, sources).text
    thoughts = list_at(message, "content", "thoughts")
    return paragraphs(*(text_at(t, key) for t in thoughts for key in ("summary", "content")))


def _model(messages: Sequence[Any]) -> str:
    slugs = (
        text_at(message, "metadata", key)
        for message in messages
        for key in ("resolved_model_slug", "model_slug")
    )
    return next(filter(None, slugs), "")


def said_in(messages: Sequence[Any], has_variants: bool = False) -> Said:
    answer, is_candidate = answer_of(messages, has_variants)
    chosen = set(map(id, answer))
    sources = markers.search_results(messages)
    parts: list[str | canvas.Canvas] = []
    document: canvas.Canvas | None = None
    part_notes: list[Note] = []
    for message in messages:
        tool = text_at(message, "recipient")
        if id(message) in chosen:
            part = _markdown(message, sources)
            parts.append(part.text)
            part_notes += part.notes
        elif tool in (canvas.CREATE, canvas.UPDATE) and not is_candidate:
            if tool == canvas.CREATE or document is None:
                parts.append(document := canvas.Canvas())
            document.call(tool, raw_text(message))
    if research.is_started(messages):
        if report := research.report_in(messages):
            part = _markdown(report, sources | markers.search_results([report]))
            parts.append(part.text)
            part_notes += part.notes
    else:
        apps = (text_at(m, "metadata", "chatgpt_sdk", "resource_name") for m in messages)
        if any(map(is_suppressed, messages)):
            part_notes += unknown_components([next(filter(None, apps), "app")])
    adjustments = [a for m in messages for a in texts_at(m, "metadata", "model_adjustments")]
    told = {
        notes.IMAGE: any(map(has_image, messages)),
        notes.TWO_ANSWERS: is_candidate,
        notes.LESSER_MODEL: any("smaller_model" in a or "_cap" in a for a in adjustments),
        notes.CANVAS_EDITED: any(not isinstance(p, str) and p.has_unknown_edit for p in parts),
    }
    return Said(
        paragraphs(*(part if isinstance(part, str) else part.markdown() for part in parts)),
        paragraphs(*(_reasoning(message, sources) for message in messages)),
        _model([*reversed(answer), *reversed(messages)]),
        (*(note() for note, applies in told.items() if applies), *part_notes),
        ran(
            tool for m in messages if (tool := text_at(m, "recipient")) not in ("all", "assistant")
        ),
    )
