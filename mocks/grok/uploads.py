"""Grok's upload: one request, then a status that is polled."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ..uploads import REASON, Uploads

_STATUS = {"pending": "PROCESSING", "done": "SUCCESS", "failed": "ERROR"}


def upload_routes(uploads: Uploads) -> list[BaseRoute]:
    async def upload(request: Request) -> Response:
        return JSONResponse({"fileMetadata": {"fileMetadataId": await uploads.receive(request)}})

    async def status(request: Request) -> Response:
        now = uploads.status(request.query_params["id"])
        reason = {"errorMessage": REASON} if now == "failed" else {}
        return JSONResponse({"status": _STATUS[now], **reason})

    return [
        Route("/http/upload-file-v2/direct", upload, methods=["POST"]),
        Route("/rest/app-chat/upload-file-v2/status", status),
    ]
