"""DeepSeek's upload: one request, then a status that is polled."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ..uploads import REASON, Uploads

_STATUS = {"pending": "PARSING", "done": "SUCCESS", "failed": "FAILED"}


def upload_routes(uploads: Uploads) -> list[BaseRoute]:
    async def upload(request: Request) -> Response:
        file = {"id": await uploads.receive(request), "status": "PENDING"}
        return JSONResponse({"code": 0, "data": {"biz_msg": "", "biz_data": file}})

    async def status(request: Request) -> Response:
        key = request.query_params["file_ids"]
        now = uploads.status(key)
        files = {"files": [{"id": key, "status": _STATUS[now]}]}
        reason = REASON if now == "failed" else ""
        return JSONResponse({"code": 0, "data": {"biz_msg": reason, "biz_data": files}})

    return [
        Route("/api/v0/file/upload_file", upload, methods=["POST"]),
        Route("/api/v0/file/fetch_files", status),
    ]
