"""Scripting a mock and reading its records from another process. remote.py is the client.

    GET  /__mock/records?since=N      the prompts from the Nth on, and all the presses
    POST /__mock/options              {"access": "expired"}
    POST /__mock/script               [{"steps": [{"step": "Text", "text": "Hi"}], "pace": 0.1}]
    GET  /__mock/gates/NAME           answers once a reply waits at {"step": "Gate", "name": NAME}
    POST /__mock/gates/NAME           releases it

`Raw` data and `Http` bodies travel as base64.
"""

import base64
from collections import defaultdict
from dataclasses import asdict
from typing import get_args

import trio
from pydantic import TypeAdapter
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from .script import Gate, Reply, Step
from .site import MockSite
from .wire import Json

PRESSES = ("stops", "voice_presses", "swallowed", "choices")
BINARY_FIELDS = ("data", "body")

_STEPS = {kind.__name__: kind for kind in get_args(Step)}


def control_routes(site: MockSite) -> list[BaseRoute]:
    gates: defaultdict[str, Gate] = defaultdict(Gate)

    def read_step(step: Json) -> Step:
        kind = _STEPS[step.pop("step")]
        if kind is Gate:
            return gates[step["name"]]
        binary = {name: base64.b64decode(step[name]) for name in BINARY_FIELDS if name in step}
        checked: Step = TypeAdapter(kind).validate_python({**step, **binary})
        return checked

    async def records(request: Request) -> Response:
        since = int(request.query_params.get("since", 0))
        found = {name: getattr(site.records, name) for name in PRESSES}
        found["prompts"] = site.records.prompts[since:]
        return JSONResponse({name: [asdict(one) for one in many] for name, many in found.items()})

    async def options(request: Request) -> Response:
        await site.change(await request.json())
        return JSONResponse(site.options.model_dump())

    async def script(request: Request) -> Response:
        replies = await request.json()
        site.script(*[Reply(*map(read_step, reply.pop("steps")), **reply) for reply in replies])
        return JSONResponse({})

    async def gate(request: Request) -> Response:
        named = gates[request.path_params["name"]]
        if request.method == "POST":
            named.release()
        else:
            await trio.to_thread.run_sync(named.wait_reached, abandon_on_cancel=True)
        return JSONResponse({})

    async def control(request: Request) -> Response:
        # Any page in any browser can post to loopback, and browsers alone send this header.
        if "origin" in request.headers:
            return JSONResponse({"error": "The controls are not for web pages."}, 403)
        try:
            return await handlers[request.url.path.split("/")[2]](request)
        except (ValueError, KeyError, TypeError, AttributeError, TimeoutError) as error:
            return JSONResponse({"error": f"{type(error).__name__}: {error}"}, 400)

    handlers = {"records": records, "options": options, "script": script, "gates": gate}
    return [
        Route("/__mock/records", control),
        Route("/__mock/options", control, methods=["POST"]),
        Route("/__mock/script", control, methods=["POST"]),
        Route("/__mock/gates/{name}", control, methods=["GET", "POST"]),
    ]
