"""An endpoint with its key and a client, made ready off the event loop."""

import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import trio

from dual_bridge.config.config import Config
from dual_bridge.config.endpoints import Endpoint, find_endpoint
from dual_bridge.config.keys import key_for

if TYPE_CHECKING:
    from dual_bridge.chats.api.client import Client


@dataclass(frozen=True)
class Link:
    endpoint: Endpoint
    client: "Client"
    key: str | None = field(repr=False)


async def load_sdk() -> None:
    await trio.to_thread.run_sync(
        importlib.import_module, "dual_bridge.chats.api.client", abandon_on_cancel=True
    )


@asynccontextmanager
async def connect(name: str, config: Config) -> AsyncIterator[Link]:
    """The key is read anew each time, so one that was changed or removed counts at once."""

    def build() -> Link:
        endpoint = find_endpoint(name, config.settings)
        key = key_for(endpoint, config.paths)
        from dual_bridge.chats.api.client import Client

        return Link(endpoint, Client(endpoint, key, config.settings.timeouts), key)

    link = await trio.to_thread.run_sync(build, abandon_on_cancel=True)
    try:
        yield link
    finally:
        await link.client.aclose()
