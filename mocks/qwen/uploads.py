"""Qwen's upload: a token, a PUT to storage, and for a document a parse whose status is polled."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ..site import fixed
from ..uploads import REASON, Uploads
from ..wire import new_id

_STATUS = {"pending": "running", "done": "success", "failed": "failed"}


def upload_routes(uploads: Uploads) -> list[BaseRoute]:
    async def token(request: Request) -> Response:
        await request.body()
        data = {"file_id": new_id(), "security_token": "mock-secret-storage-token"}
        return JSONResponse({"success": True, "data": data})

    async def store(request: Request) -> Response:
        await uploads.receive(request, request.path_params["id"])
        return Response()

    async def status(request: Request) -> Response:
        (key,) = (await request.json())["file_id_list"]
        now = uploads.status(key)
        reason = REASON if now == "failed" else None
        data = [{"file_id": key, "status": _STATUS[now], "error_msg": reason}]
        return JSONResponse({"success": True, "data": data})

    return [
        Route("/api/v2/files/getstsToken", token, methods=["POST"]),
        Route("/storage/{id}/{name}", store, methods=["PUT"]),
        fixed("/api/v2/files/parse", {"success": True}, "POST"),
        Route("/api/v2/files/parse/status", status, methods=["POST"]),
    ]
