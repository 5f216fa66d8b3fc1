"""A ChatGPT conversation as its history replies hold it: a tree, or a flat list."""

from typing import Any

from dual_bridge.core.turn import Exchange
from dual_bridge.sites.chatgpt import research
from dual_bridge.sites.chatgpt.messages import answer_of, ends_turn, is_hidden, role, said_in
from dual_bridge.sites.history import branch, exchange
from dual_bridge.wire.values import at, dict_at, list_at, text_at, texts_at

Round = tuple[Any, list[Any]]  # a prompt, and the messages that follow it


def prompt_text(message: Any) -> str:
    """With an image, the text is not the first part."""
    return "\n".join(texts_at(message, "content", "parts"))


def rounds(reply: Any) -> list[Round]:
    nodes = branch(dict_at(reply, "mapping"), text_at(reply, "current_node"), "parent")
    found: list[Round] = []
    for message in [at(node, "message") for node in nodes] or list_at(reply, "messages"):
        kind = text_at(message, "content", "content_type")
        if role(message) == "user" and kind != "user_editable_context" and not is_hidden(message):
            found.append((message, []))
        elif found:
            found[-1][1].append(message)
    return found


def _is_finished(told: list[Any]) -> bool:
    if research.is_started(told):
        return research.report_in(told) is not None
    last = at(answer_of(told)[0], -1)
    ending = text_at(last, "metadata", "finish_details", "type")
    return ends_turn(last) and ending not in ("interrupted", "max_tokens")


def exchanges(found: list[Round]) -> tuple[Exchange, ...]:
    return tuple(
        exchange(prompt_text(prompt), said_in(told).text)
        for prompt, told in found
        if _is_finished(told)
    )
