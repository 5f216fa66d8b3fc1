"""Kimi's upload: one request, then a progress that is polled."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ..uploads import REASON, Uploads

_STATUS = {"pending": "PROCESSING", "done": "SUCCESS", "failed": "FAILED"}
_SERVICE = "/apiv2-files/kimi.gateway.file.v1.FileService"


def upload_routes(uploads: Uploads) -> list[BaseRoute]:
    async def upload(request: Request) -> Response:
        return JSONResponse({"file": {"id": await uploads.receive(request)}})

    async def progress(request: Request) -> Response:
        [key] = (await request.json())["file_ids"]
        now = uploads.status(key)
        reason = {"message": REASON} if now == "failed" else {}
        told = {"fileId": key, "status": f"PROCESS_STATUS_{_STATUS[now]}", **reason}
        return JSONResponse({"progresses": [told]})

    return [
        Route("/apiv2-files/file/upload", upload, methods=["POST"]),
        Route(f"{_SERVICE}/GetFileParseProgress", progress, methods=["POST"]),
    ]
