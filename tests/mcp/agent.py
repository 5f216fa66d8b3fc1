"""The SDK's own client, and a result as an agent reads it."""

import os
import re
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass

from mcp import Client, StdioServerParameters


@dataclass
class Result:
    failed: bool
    head: str
    text: str = ""

    @property
    def id(self):
        return re.match(r"id: (\w+)", self.head)[1]

    @property
    def state(self):
        return re.search(r"state: (\w+)", self.head)[1]


class Agent:
    def __init__(self, client):
        self.client = client
        self.progress = []

    async def __call__(self, tool, /, **arguments):
        async def on_progress(step, _total, message):
            self.progress.append((step, message))

        result = await self.client.call_tool(tool, arguments, progress_callback=on_progress)
        return Result(result.is_error, *(block.text for block in result.content))

    async def refusal(self, tool, /, **arguments):
        result = await self(tool, **arguments)
        assert result.failed, result
        return result.head


@asynccontextmanager
async def over_stdio(module, *arguments, cwd=None, **more):
    program = StdioServerParameters(
        command=sys.executable,
        args=["-m", module, "mcp", *map(str, arguments)],
        env=dict(os.environ),
        cwd=cwd,
    )
    async with Client(program, **more) as client:
        yield Agent(client)
