"""Our JavaScript in a tab: injected into an isolated world, then called on its handle.

Context ids are reused after a navigation, even by a foreign page; a stale handle is refused.
"""

import functools
from collections.abc import Callable
from importlib import resources
from typing import Any

import trio

from dual_bridge.chrome import protocol
from dual_bridge.chrome.connection import COMMAND_S, CdpCommand, CdpError, CdpTimeout, Json, Session
from dual_bridge.sites.profile import Profile

WORLD = "dual-bridge"
BINDING = "dualBridgeNotify"
_CALL = "function (name, args) { return this[name](...args); }"


class NotTheSite(CdpError):
    """The document is not the site's: still blank, an error page, or another origin."""


class DidNotLoad(NotTheSite):
    pass


@functools.cache
def _source() -> str:
    files = [
        f for f in resources.files("dual_bridge.cdp_scripts").iterdir() if f.name[-3:] == ".js"
    ]
    files.sort(key=lambda file: (file.name == "main.js", file.name))
    body = "\n".join(file.read_text("utf-8") for file in files)
    return f'function () {{"use strict";\n{body}\nreturn enter(...arguments);}}'


class Script:
    def __init__(self, session: Session, profile: Profile) -> None:
        self._session = session
        self._profile = profile
        self._handle: str | None = None
        self._document = 0
        self._injecting = trio.Lock()

    def forget(self) -> None:
        self._handle = None
        self._document += 1

    async def call(
        self, name: str, *args: object, timeout: float = COMMAND_S, user_gesture: bool = False
    ) -> Any:
        with trio.move_on_after(timeout):
            handle = self._handle or await self._inject()
            command = _calling(handle, name, args, user_gesture=user_gesture)
            return (await self._session.call(command, timeout)).get("value")
        raise CdpTimeout

    async def object_id(self, name: str) -> str:
        """The handle of the element that a function returns."""
        handle = self._handle or await self._inject()
        element = await self._session.call(_calling(handle, name, (), by_value=False))
        if "objectId" not in element:
            raise CdpError(f"{name} returned no element")
        return str(element["objectId"])

    def post(self, name: str, *args: object, then: Callable[[Any], None] | None = None) -> bool:
        """Call without waiting; False if the document is gone. `then` gets what it returns."""

        def returned(reply: Json | CdpError) -> None:
            if then and not isinstance(reply, CdpError):
                then(reply.get("value"))

        if self._handle:
            self._session.post(_calling(self._handle, name, args), returned)
        return self._handle is not None

    async def _inject(self) -> str:
        async with self._injecting:
            if self._handle:
                return self._handle
            document, call = self._document, self._session.call
            frame = await call(protocol.main_frame())
            if frame.get("unreachableUrl"):
                raise DidNotLoad
            if not self._profile.owns(frame["url"]):
                raise NotTheSite
            world = await call(protocol.create_world(frame["id"], WORLD))
            self._session.post(protocol.add_binding(BINDING, WORLD))
            given = self._profile.origins, self._profile.model_dump(mode="json")
            there = {"executionContextId": world}
            made = await call(protocol.call_function(_source(), there, given, by_value=False))
            if "objectId" not in made or document != self._document:
                raise NotTheSite
            self._handle = str(made["objectId"])
            return self._handle


def _calling(handle: str, name: str, args: tuple[object, ...], **how: bool) -> CdpCommand[Json]:
    return protocol.call_function(_CALL, {"objectId": handle}, (name, args), **how)
