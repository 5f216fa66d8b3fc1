"""Gemini's upload: one request opens it, and a second with `upload_id` carries the file."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ..uploads import Uploads
from ..wire import new_id


def upload_routes(uploads: Uploads) -> list[BaseRoute]:
    async def upload(request: Request) -> Response:
        if "upload_id" not in request.query_params:
            await request.body()
            return Response(headers={"x-goog-upload-url": f"/upload/?upload_id={new_id()}"})
        key = await uploads.receive(request)
        return Response(key) if await uploads.processed(key) else Response(status_code=400)

    return [Route("/upload/", upload, methods=["POST"])]
