"""Our JavaScript in a tab: injected into an isolated world, then called on its handle.

Context ids are reused after a navigation, even by a foreign page; a stale handle is refused.
"""

import functools
import json
from collections.abc import Callable
from importlib import resources
from typing import Any

import trio
from cdp import page, runtime

from dual_bridge.chrome import protocol
from dual_bridge.chrome.connection import COMMAND_S, CdpCommand, CdpError, CdpTimeout, Session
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
    return "\n".join(file.read_text("utf-8") for file in files)


class Script:
    def __init__(self, session: Session, profile: Profile) -> None:
        self._session = session
        self._profile = profile
        self._handle: runtime.RemoteObjectId | None = None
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
            return _value(await self._session.call(command, timeout))
        raise CdpTimeout

    async def object_id(self, name: str) -> str:
        """The handle of the element that a function returns."""
        handle = self._handle or await self._inject()
        element, _ = await self._session.call(_calling(handle, name, (), by_value=False))
        if not element.object_id:
            raise CdpError(f"{name} returned no element")
        return str(element.object_id)

    def post(self, name: str, *args: object, then: Callable[[Any], None] | None = None) -> bool:
        """Call without waiting; False if the document is gone. `then` gets what it returns."""

        def returned(reply: _Returned | CdpError) -> None:
            if then and not isinstance(reply, CdpError):
                then(reply[0].value)

        if self._handle:
            self._session.post(_calling(self._handle, name, args), returned)
        return self._handle is not None

    async def _inject(self) -> runtime.RemoteObjectId:
        async with self._injecting:
            if self._handle:
                return self._handle
            document, call = self._document, self._session.call
            frame = await call(protocol.main_frame())
            if frame.get("unreachableUrl"):
                raise DidNotLoad
            if not self._profile.owns(frame["url"]):
                raise NotTheSite
            world = await call(page.create_isolated_world(page.FrameId(frame["id"]), WORLD))
            self._session.post(protocol.add_binding(BINDING, WORLD))
            origins = json.dumps(self._profile.origins)
            source = f'(() => {{"use strict";\n{_source()}\nreturn enter({origins});}})()'
            made, failure = await call(runtime.evaluate(source, context_id=world))
            if failure or not made.object_id:
                raise NotTheSite
            profile = self._profile.model_dump(mode="json")
            _value(await call(_calling(made.object_id, "configure", (profile,))))
            if document != self._document:
                raise NotTheSite
            self._handle = made.object_id
            return self._handle


_Returned = tuple[runtime.RemoteObject, runtime.ExceptionDetails | None]


def _calling(
    handle: runtime.RemoteObjectId,
    name: str,
    args: tuple[object, ...],
    *,
    by_value: bool = True,
    user_gesture: bool = False,
) -> CdpCommand[_Returned]:
    arguments = [runtime.CallArgument(value=name), runtime.CallArgument(value=list(args))]
    return runtime.call_function_on(
        _CALL,
        handle,
        arguments,
        return_by_value=by_value,
        user_gesture=user_gesture,
        await_promise=True,
    )


def _value(returned: _Returned) -> Any:
    result, failure = returned
    if failure:
        raise CdpError(f"the script threw {result.class_name}")
    return result.value
