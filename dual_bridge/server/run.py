"""The server's life: its socket, the provider behind it, and an orderly end."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import cast

import hypercorn
import hypercorn.trio
import trio
from hypercorn.typing import Framework
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from dual_bridge.config.config import Config
from dual_bridge.core.errors import serve as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.engine import OpenChats
from dual_bridge.provider.provider import Report, open_provider
from dual_bridge.server.app import build_app
from dual_bridge.server.guard import Guard
from dual_bridge.server.models import Models

HOST = "127.0.0.1"
_LAST_REPLIES_S = 2


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        # Not os.strerror, which knows none of Windows' socket errors.
        reason = (error.strerror or type(error).__name__).partition(" (while")[0].rstrip(".")
        raise BridgeError(errors.PORT_TAKEN(port=port, reason=reason)) from error


@asynccontextmanager
async def serving(
    listener: socket.socket,
    config: Config,
    models: Models,
    token: str,
    report: Report,
    chats: OpenChats | None = None,
) -> AsyncIterator[str]:
    """Gives the base URL. When the block ends, each waiting caller gets an error, not a drop."""
    port, settings = listener.getsockname()[1], config.settings.serve
    options = hypercorn.Config()
    options.bind = [f"fd://{listener.detach()}"]
    options.errorlog = logging.getLogger("bridge.serve")
    options.graceful_timeout = _LAST_REPLIES_S
    options.include_server_header = False
    closing = trio.Event()

    async with (
        open_provider(config, list(models.sites.values()), report, chats) as provider,
        trio.open_nursery() as nursery,
    ):
        app = build_app(provider, models, settings)
        guard: ASGIApp = Guard(app, token=token, port=port, settings=settings)
        if origins := settings.allowed_origins:  # outermost: a preflight carries no token
            guard = CORSMiddleware(
                guard,
                origins,
                ["GET", "POST"],
                allow_headers=["*"],
                expose_headers=["x-should-retry"],
            )
        serve = partial(hypercorn.trio.serve, shutdown_trigger=closing.wait, mode="asgi")
        await nursery.start(serve, cast(Framework, guard), options)
        yield f"http://{HOST}:{port}/v1"
        provider.close()
        closing.set()
