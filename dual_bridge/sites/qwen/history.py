"""A Qwen conversation as its history reply holds it."""

from itertools import pairwise
from typing import Any

from dual_bridge.core.turn import Exchange
from dual_bridge.sites.history import branch, exchange
from dual_bridge.sites.qwen.phases import ANSWER_PHASES
from dual_bridge.sites.qwen.sources import Sources
from dual_bridge.wire.values import at, dict_at, list_at, text_at


def shown_nodes(data: Any) -> list[Any]:
    listed = list_at(data, "chat", "messages")
    nodes = dict_at(data, "chat", "history", "messages")
    leaf = text_at(data, "chat", "history", "currentId") or text_at(data, "currentId")
    return branch(nodes, leaf, "parentId") or listed


def finished_text(node: Any) -> str:
    unfinished = at(node, "done") is False or at(node, "is_stop") or at(node, "error")
    if at(node, "role") != "assistant" or unfinished:
        return ""
    parts = [p for p in list_at(node, "content_list") if text_at(p, "phase") in ANSWER_PHASES]
    sources = Sources()
    for part in list_at(node, "content_list"):
        sources.add_result(at(part, "extra"))
    return sources.linked("".join(text_at(p, "content") for p in parts) or text_at(node, "content"))


def exchanges(nodes: list[Any]) -> tuple[Exchange, ...]:
    return tuple(
        exchange(text_at(asked, "content"), text)
        for asked, answered in pairwise(nodes)
        if at(asked, "role") == "user" and (text := finished_text(answered))
    )
