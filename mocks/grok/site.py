"""Grok's routes. The WebSocket is the usual transport."""

from collections.abc import Sequence
from functools import partial

import trio
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from ..script import Cut
from ..site import MockSite, turn_key
from ..sockets import Socket
from ..turn import Turn
from ..wire import Json
from .uploads import upload_routes
from .wire import FirstLineWire, LineWire, SocketWire, socket_event

_CONVERSATIONS = "/rest/app-chat/conversations"


class Site(MockSite):
    name = "grok"
    image_path = "/assets.grok.com/users/me/generated/image.jpg"
    title = "Grok"
    default_model = "grok-mock"
    login_path = "/sign-in"

    def routes(self) -> list[BaseRoute]:
        return [
            *upload_routes(self.uploads),
            Route(f"{_CONVERSATIONS}/new", self._post, methods=["POST"]),
            Route(f"{_CONVERSATIONS}/{{id}}/responses", self._post, methods=["POST"]),
            WebSocketRoute("/ws/mgw/", self._connect),
        ]

    async def _post(self, request: Request) -> Response:
        text, conversation = (await request.json())["message"], request.path_params.get("id")
        wire = LineWire if conversation else FirstLineWire
        files = (await request.json()).get("fileAttachments", ())
        return self.respond(self.begin(wire, turn_key(request), text, conversation, files=files))

    async def _connect(self, websocket: WebSocket) -> None:
        async with self.socket(websocket) as socket:
            await socket.serve(partial(self._hear, socket))

    async def _hear(self, socket: Socket, frame: Json, tasks: trio.Nursery) -> None:
        event, known = frame["event"], frame.get("session_id")
        text = "".join(chunk["text"]["text"] for chunk in event["item"]["x_grok"]["input_chunks"])
        files = event.get("file_attachment_ids", ())
        turn = self.begin(SocketWire, event["event_id"], text, known, files=files)
        if not known:
            session = turn.prompt.conversation
            attached = {"conversation": {"id": session}, "mode": "new"}
            await socket.send(socket_event(session, "conversation.attached", **attached))
        tasks.start_soon(_carry, socket, turn)


async def _carry(socket: Socket, turn: Turn) -> None:
    async def write(frames: Sequence[bytes]) -> None:
        for frame in frames:
            await socket.send(frame.decode())

    if isinstance(turn.reply.first, Cut) or await turn.deliver(write):
        await socket.close()
