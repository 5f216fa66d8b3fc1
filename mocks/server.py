"""Serving mock sites from a background thread, each on a free loopback port."""

import importlib
import logging
import socket
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self, cast

import trio
from hypercorn.config import Config
from hypercorn.trio import serve
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from .control import control_routes
from .options import Options
from .pages import page_routes
from .site import MockSite

_MOVED = "/moved"  # a redesigned page puts this after the path of its turn request


def site_names() -> list[str]:
    return sorted(page.parent.name for page in Path(__file__).parent.glob("*/page.js"))


class MockServer:
    """`editors` is a folder with bundles of the real editors; without it, pages use plain ones.

    `pages` has each site's `page.js` as one bundle, which is cheaper to load than its modules.
    """

    def __init__(self, editors: Path | None = None, pages: Path | None = None) -> None:
        self._editors, self._pages = editors, pages
        self._running: Future[tuple[trio.lowlevel.TrioToken, trio.Nursery]] = Future()
        self._thread = threading.Thread(
            target=trio.run, args=[self._run], name="mocks", daemon=True
        )

    def __enter__(self) -> Self:
        self._thread.start()
        self._token, self._nursery = self._running.result()
        return self

    def __exit__(self, *_: object) -> None:
        self._token.run_sync_soon(self._nursery.cancel_scope.cancel)
        self._thread.join()

    def start(self, name: str, /, **options: object) -> MockSite:
        if name not in site_names():
            raise ValueError(f"There is no mock named {name!r}. Use: {', '.join(site_names())}.")
        kind = importlib.import_module(f".{name}.site", __package__).Site
        started: Future[MockSite] = Future()
        arguments = (kind, Options.model_validate(options), started)
        self._token.run_sync_soon(self._nursery.start_soon, self._serve, *arguments)
        return started.result()

    def stop(self, site: MockSite) -> None:
        self._token.run_sync_soon(site.nursery.cancel_scope.cancel)

    async def _run(self) -> None:
        async with trio.open_nursery() as nursery:
            self._running.set_result((trio.lowlevel.current_trio_token(), nursery))
            await trio.sleep_forever()

    async def _serve(
        self, kind: type[MockSite], options: Options, started: "Future[MockSite]"
    ) -> None:
        try:
            async with trio.open_nursery() as nursery:
                listener = socket.create_server(("127.0.0.1", 0))
                site = kind(f"http://127.0.0.1:{listener.getsockname()[1]}", options, nursery)
                config = Config()
                config.bind = [f"fd://{listener.detach()}"]
                config.errorlog = logging.getLogger("mocks")
                # Chrome repeats a request when an idle connection closes under it.
                config.keep_alive_timeout = config.keep_alive_max_requests = 10**7
                pages = page_routes(site, self._editors, self._pages)
                routes = [*site.routes(), *pages, *control_routes(site)]
                await nursery.start(
                    serve, cast(Any, _watched(site, Starlette(routes=routes))), config
                )
                started.set_result(site)
        except Exception as error:
            if started.done():
                started.result().crashes.append(error)
            else:
                started.set_exception(error)


def _watched(site: MockSite, app: ASGIApp) -> ASGIApp:
    async def watched(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            while (kind := (await receive())["type"]) != "lifespan.shutdown":
                await send({"type": f"{kind}.complete"})
            return await send({"type": f"{kind}.complete"})
        site.records.requests[f"{scope.get('method', 'GET')} {scope['path']}"] += 1
        try:
            await app({**scope, "path": scope["path"].removesuffix(_MOVED)}, receive, send)
        except* (ClientDisconnect, trio.BrokenResourceError, trio.ClosedResourceError):
            pass
        except* Exception as errors:
            site.crashes.extend(errors.exceptions)
        return None

    return watched
