"""Tools to offer, and calls as a model writes them."""

import dataclasses
import json

from dual_bridge.provider.schema import Schema
from dual_bridge.provider.tools import Tool, Toolset


def tool(name, /, **types):
    properties = {key: {"type": kind} for key, kind in types.items()}
    schema = {"type": "object", "properties": properties, "required": [*types][:1]}
    return Tool(name, f"It can {name}.", Schema.of(schema))


TOOLS = Toolset(
    (
        tool("view", file="string", lines="integer"),
        tool("save_file", file="string", body="string"),
        tool("run", command="string"),
        tool("today"),
    )
)


def toolset(**changes):
    return dataclasses.replace(TOOLS, **changes)


def call(name, /, **arguments):
    return f"[CALL]\n{json.dumps({'name': name, 'arguments': arguments})}\n[/CALL]"
