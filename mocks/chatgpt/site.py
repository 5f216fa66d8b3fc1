"""ChatGPT's routes."""

from urllib.parse import parse_qs

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from ..script import HandOff, Research
from ..site import MockSite, fixed, turn_key
from ..turn import Turn
from ..wire import Json
from . import components
from .deltas import DeltaWire, hand_off, resume_token
from .guest import GuestWire
from .messages import FINISHED, message, research
from .snapshots import SnapshotWire
from .topics import serve_topics
from .uploads import upload_routes

_API = "/backend-api"


class Site(MockSite):
    name = "chatgpt"
    image_path = "/backend-api/estuary/content"
    title = "ChatGPT"
    render = staticmethod(components.render)
    default_model = "gpt-mock"
    other_pages = ("/uc/{id}",)
    login_path = "/auth/login"

    def routes(self) -> list[BaseRoute]:
        return [
            *upload_routes(self.uploads),
            Route(f"{_API}/f/conversation", self._turn, methods=["POST"]),
            Route(f"{_API}/conversation", self._turn, methods=["POST"]),
            Route(f"{_API}/f/conversation/resume", self._resume, methods=["POST"]),
            Route(f"{_API}/stop_conversation", self._stop, methods=["POST"]),
            Route("/unauth-mweb/conversation/updates", self._guest_turn, methods=["POST"]),
            fixed(f"{_API}/f/conversation/prepare", {"conduit_token": "mock-secret"}, "POST"),
            fixed(f"{_API}/conversation/init", {"type": "conversation_detail_metadata"}, "POST"),
            fixed(f"{_API}/sentinel/chat-requirements", {"token": "mock-secret"}, "POST"),
            fixed(f"{_API}/conversations", {"items": [], "total": 0}),
            Route(f"{_API}/conversation/{{id}}/stream_status", self._status),
            Route(f"{_API}/conversation/{{id}}", self._history),
            Route(f"{_API}/conversations/{{id}}", self._history),
            Route("/cdn-cgi/challenge-platform/scripts/jsd/main.js", self._healthy_script),
            WebSocketRoute("/p1/ws/user/{user}", self._connect),
        ]

    async def _turn(self, request: Request) -> Response:
        body = await request.json()
        conversation, action = body.get("conversation_id"), body["action"]
        text = "".join(body["messages"][0]["content"]["parts"])
        if action == "variant":
            self.conversations[conversation].pop()
        wire = DeltaWire if "v1" in body.get("supported_encodings", ()) else SnapshotWire
        files = [
            file["id"] for file in body["messages"][0].get("metadata", {}).get("attachments", ())
        ]
        turn = self.begin(wire, turn_key(request), text, conversation, action, files=files)
        if isinstance(turn.reply.first, HandOff):
            return Response(b"".join(hand_off(turn)), media_type="text/event-stream")
        return self.respond(turn)

    async def _guest_turn(self, request: Request) -> Response:
        form = parse_qs((await request.body()).decode())
        conversation = form.get("conversationId", [""])[0]
        return self.respond(
            self.begin(GuestWire, turn_key(request), form["prompt"][0], conversation)
        )

    async def _resume(self, request: Request) -> Response:
        body = await request.json()
        turn = self.last_turn(body["conversation_id"])
        if turn is None or (turn.cut and turn.cut["then"] != "resume"):
            detail = {
                "message": "There is nothing to resume.",
                "code": "tokenless_resume_unavailable",
            }
            return JSONResponse({"detail": detail}, 404)
        token = resume_token(turn)
        counted = [
            at for at, frame in enumerate(turn.frames) if frame != token and frame[:1] != b":"
        ]
        return self.stream(turn, counted[body["offset"] - 1] + 1 if body["offset"] else 0)

    async def _stop(self, request: Request) -> Response:
        self.stop((await request.json())["conversation_id"])
        return JSONResponse({"status": "ok", "last_message_id": None})

    async def _status(self, request: Request) -> Response:
        turn = self.last_turn(request.path_params["id"])
        return JSONResponse({"status": "IS_STREAMING" if turn and not turn.closed else "COMPLETE"})

    async def _history(self, request: Request) -> Response:
        turns = self.conversations.get(request.path_params["id"])
        if turns is None:
            return JSONResponse({"detail": {"code": "conversation_not_found"}}, 404)
        messages = [one for turn in turns for one in _messages(turn)]
        ids = [None, *(one["id"] for one in messages)]
        common = {"title": "A mock chat", "current_node": ids[-1]}
        if "num_turns" in request.query_params:
            page = {"start_cursor": None, "has_previous_page": False}
            return JSONResponse({**common, "messages": messages, "page_info": page})
        mapping = {
            one["id"]: {"id": one["id"], "parent": ids[at], "children": ids[at + 2 : at + 3]}
            | {"message": one}
            for at, one in enumerate(messages)
        }
        return JSONResponse({**common, "mapping": mapping})

    async def _healthy_script(self, _: Request) -> Response:
        return Response("", media_type="text/javascript")

    async def _connect(self, websocket: WebSocket) -> None:
        async with self.socket(websocket) as socket:
            await serve_topics(socket, self.turns)


def _messages(turn: Turn) -> list[Json]:
    if isinstance(first := turn.reply.first, Research):
        return [message("user", turn.prompt.text, id=turn.key), *research(turn.id, first.report)]
    done = turn.prompt.outcome == "finished"
    state = {"status": FINISHED if done else "in_progress", "end_turn": done or None}
    return [
        message("user", turn.prompt.text, id=turn.key),
        message("assistant", turn.text, id=turn.id, channel="final", **state),
    ]
