"""ChatGPT's upload: an id, a PUT to storage, then a stream of JSON lines while it is processed."""

from collections.abc import AsyncIterator

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Route

from ..uploads import REASON, Uploads
from ..wire import compact, new_id


def upload_routes(uploads: Uploads) -> list[BaseRoute]:
    async def create(request: Request) -> Response:
        await request.body()
        key = f"file_{new_id()}"
        return JSONResponse({"file_id": key, "upload_url": f"/storage/{key}/raw"})

    async def store(request: Request) -> Response:
        await uploads.receive(request, request.path_params["id"])
        return Response(status_code=201)

    async def process(request: Request) -> Response:
        key = (await request.json())["file_id"]

        async def lines() -> AsyncIterator[str]:
            yield compact({"event": "file.processing.started", "message": "Started"}) + "\n"
            failed = {"event": "file.processing.error", "message": REASON}
            done = await uploads.processed(key)
            yield compact({"event": "file.processing.completed"} if done else failed) + "\n"

        return StreamingResponse(lines(), media_type="text/event-stream")

    return [
        Route("/backend-api/files", create, methods=["POST"]),
        Route("/storage/{id}/raw", store, methods=["PUT"]),
        Route("/backend-api/files/process_upload_stream", process, methods=["POST"]),
    ]
