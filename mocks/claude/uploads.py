"""Claude's upload: one request, which is answered once the file is processed."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ..uploads import REASON, Uploads


def upload_routes(uploads: Uploads) -> list[BaseRoute]:
    async def upload(request: Request) -> Response:
        key = await uploads.receive(request)
        if await uploads.processed(key):
            return JSONResponse({"success": True, "file_uuid": key})
        return JSONResponse({"type": "error", "error": {"message": REASON}}, 400)

    return [Route("/api/{organization}/upload", upload, methods=["POST"])]
