"""Walking a conversation's tree of messages, as a site's history reply gives it."""

from typing import Any

from dual_bridge.core.plain import well_formed
from dual_bridge.core.turn import Exchange
from dual_bridge.wire.values import text_at


def branch(nodes: dict[str, Any], leaf: str, parent_key: str) -> list[Any]:
    """The nodes from the root to `leaf`: the branch that the page shows."""
    seen: dict[str, Any] = {}
    while leaf in nodes and leaf not in seen:
        seen[leaf] = nodes[leaf]
        leaf = text_at(nodes[leaf], parent_key)
    return list(reversed(seen.values()))


def exchange(prompt: str, text: str) -> Exchange:
    return Exchange(prompt=well_formed(prompt), text=well_formed(text))
