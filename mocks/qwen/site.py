"""Qwen's routes."""

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ..site import MockSite, fixed, turn_key
from ..turn import Turn
from ..wire import Json, new_id
from .uploads import upload_routes
from .wire import PUNISH_PATH, QwenWire


def _success(data: object) -> Json:
    return {"success": True, "request_id": new_id(), "data": data}


class Site(MockSite):
    name = "qwen"
    image_path = "/cdn.qwenlm.ai/output/t2i/image.png"
    title = "Qwen"
    default_model = "qwen-mock-plus"
    login_path = "/auth"
    challenge_replaces_page = False

    def routes(self) -> list[BaseRoute]:
        return [
            *upload_routes(self.uploads),
            Route("/api/v2/chats/new", self._new_chat, methods=["POST"]),
            Route("/api/v2/chat/completions", self._completions, methods=["POST"]),
            Route("/api/v2/chat/completions/stop", self._stop, methods=["POST"]),
            Route(PUNISH_PATH, self._punish),
            fixed("/api/v1/auths/", {"id": "mock-user", "token": "mock-secret-session-token"}),
            fixed("/api/v2/chats/", _success([])),
            fixed("/api/v2/users/status", _success(True), "POST"),
            Route("/api/v2/chats/{id}", self._history),
        ]

    async def _new_chat(self, request: Request) -> Response:
        await request.body()
        return JSONResponse(_success({"id": self.new_conversation()}))

    async def _completions(self, request: Request) -> Response:
        body, chat = await request.json(), request.query_params["chat_id"]
        if "response_id" in request.query_params and (turn := self.last_turn(chat)):
            return self.stream(turn, 0 if turn.cut and turn.cut["replay"] else turn.delivered)
        text = body["messages"][0]["content"]
        files = [file["id"] for file in body["messages"][0].get("files", ())]
        return self.respond(self.begin(QwenWire, turn_key(request), text, chat, files=files))

    async def _stop(self, request: Request) -> Response:
        self.stop((await request.json())["chat_id"])
        return JSONResponse(_success({"status": True}))

    async def _punish(self, _: Request) -> Response:
        return HTMLResponse('<a href="/__mock/log-in" target="_top">Pass this mock check</a>')

    async def _history(self, request: Request) -> Response:
        chat = request.path_params["id"]
        if chat not in self.conversations:
            missing = {"code": "Not_Found", "details": "The chat does not exist."}
            return JSONResponse({**_success(missing), "success": False})
        nodes = [node for turn in self.conversations[chat] for node in _nodes(turn)]
        for parent, child in zip(nodes, nodes[1:], strict=False):  # noqa: RUF007
            parent["childrenIds"], child["parentId"] = [child["id"]], parent["id"]
        current = {"currentId": nodes[-1]["id"] if nodes else None}
        history = {"messages": {node["id"]: node for node in nodes}, **current, "pagination": {}}
        content = {"history": history, "messages": nodes}
        return JSONResponse(_success({"id": chat, "title": "Mock", **current, "chat": content}))


def _nodes(turn: Turn) -> list[Json]:
    node: Json = {"parentId": None, "childrenIds": [], "timestamp": int(turn.prompt.at)}
    parts = [("think", turn.reasoning), ("answer", turn.text)]
    answer = {
        "content": "",
        "content_list": [{"phase": phase, "content": text} for phase, text in parts if text],
        "done": turn.prompt.outcome == "finished",
        "is_stop": turn.prompt.outcome == "stopped",
    }
    return [
        {**node, "id": turn.key, "role": "user", "content": turn.prompt.text},
        {**node, "id": turn.id, "role": "assistant", **answer},
    ]
