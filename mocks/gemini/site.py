"""Gemini's routes. The old transport is the usual one; the new is on this same origin."""

import base64
import json
import secrets
from functools import cached_property, partial
from urllib.parse import parse_qs

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ..feeds import Feeds
from ..protobuf import repeated, text_field
from ..site import MockSite, turn_key
from ..streaming import Stream, whole
from .uploads import upload_routes
from .wire import ChannelWire, StreamGenerateWire, channel_chunk

_GENERATE = "/_/BardChatUi/data/assistant.lamda.BardFrontendService/StreamGenerate"


class Site(MockSite):
    name = "gemini"
    image_path = "/lh3.googleusercontent.com/gg"
    title = "Gemini"
    default_model = "gemini-mock"
    home_path = "/app"
    chat_path = "/app/"
    login_path = "/ServiceLogin"

    @cached_property
    def _feeds(self) -> Feeds:
        return Feeds(channel_chunk("noop"))

    def routes(self) -> list[BaseRoute]:
        return [
            *upload_routes(self.uploads),
            Route(_GENERATE, self._generate, methods=["POST"]),
            Route("/v1/processSession", self._tell, methods=["POST"]),
            Route("/v1/processSession", self._listen),
        ]

    def new_conversation(self) -> str:
        conversation = secrets.token_hex(8)
        self.conversations[conversation] = []
        return conversation

    async def _generate(self, request: Request) -> Response:
        form = parse_qs((await request.body()).decode())
        inner = json.loads(json.loads(form["f.req"][0])[1])
        text, conversation = inner[0][0], inner[2][0].removeprefix("c_")
        files = [file[0][0] for listed in inner[0][3:4] for file in listed or ()]
        return self.respond(
            self.begin(StreamGenerateWire, turn_key(request), text, conversation, files=files)
        )

    async def _tell(self, request: Request) -> Response:
        body = base64.b64decode(parse_qs((await request.body()).decode())["req0___data__"][0])
        text, conversation = text_field(body, 2, 9, 1), text_field(body, 1)
        files = [text_field(file, 1) for file in repeated(body, 2, 99)]
        turn = self.begin(ChannelWire, turn_key(request), text, conversation, files=files)
        if turn.refusal:
            return whole(turn.refusal)
        self._feeds.publish(request.query_params["SID"], turn)
        return Response("7\n[1,1,0]")

    async def _listen(self, request: Request) -> Response:
        carry = partial(self._feeds.carry, request.query_params["SID"])
        return Stream(carry, "text/plain; charset=utf-8", self.backstage.until_read)
