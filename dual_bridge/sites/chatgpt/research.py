"""Deep research: the turn only starts it, and minutes later a widget's state holds the report."""

from collections.abc import Sequence
from typing import Any

from dual_bridge.wire.values import at, parse_or_none, text_at

_WIDGET = "internal://deep-research"
_CONNECTOR = "connector_openai_deep_research"
_STATE_AS_TEXT = "The latest state of the widget is: "


def is_started(messages: Sequence[Any]) -> bool:
    return any(
        text_at(message, "metadata", "chatgpt_sdk", "html_asset_pointer") == _WIDGET
        or _CONNECTOR in text_at(message, "metadata", "invoked_resource", "resource_uri")
        for message in messages
    )


def _state(message: Any) -> Any:
    metadata, text = at(message, "metadata"), text_at(message, "content", "parts", 0)
    if at(message, "author", "role") == "tool" and text.startswith(_STATE_AS_TEXT):
        return parse_or_none(text.removeprefix(_STATE_AS_TEXT))
    for holder in (at(metadata, "chatgpt_sdk"), metadata, message):
        for key in ("widget_state", "venus_widget_state"):
            if at(holder, key):
                return parse_or_none(text_at(holder, key)) or at(holder, key)
    return None


def report_in(messages: Sequence[Any]) -> Any:
    """The finished report, a message of the usual form; else None."""
    for state in map(_state, reversed(messages)):
        report = at(state, "report_message")
        is_finished = text_at(report, "status") in ("finished_successfully", "")
        has_text = bool(text_at(report, "content", "parts", 0))
        if has_text and is_finished and text_at(state, "status") in ("completed", ""):
            return report
    return None
