"""Claude's routes. The new transport is the usual one."""

from functools import cached_property

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ..feeds import Feeds
from ..protobuf import field, repeated, text_field
from ..script import Cut
from ..site import MockSite, fixed, turn_key
from ..streaming import Silence, Stream, Write, whole
from .events import EventWire
from .timeline import HEARTBEAT, TimelineWire, whole_state
from .uploads import upload_routes

_OLD = "/api/organizations/{organization}/chat_conversations/{id}"
_NEW = "/claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService"


class Site(MockSite):
    name = "claude"
    title = "Claude"
    default_model = "claude-mock"
    home_path = "/new"
    chat_path = "/chat/"

    @cached_property
    def _feeds(self) -> Feeds:
        return Feeds(HEARTBEAT)

    def routes(self) -> list[BaseRoute]:
        return [
            *upload_routes(self.uploads),
            Route(f"{_OLD}/completion", self._completion, methods=["POST"]),
            fixed(f"{_OLD}/title", {"title": "A mock chat"}, "POST"),
            Route(f"{_NEW}/PerformAction", self._action, methods=["POST"]),
            Route(f"{_NEW}/StreamTimeline", self._timeline, methods=["POST"]),
        ]

    async def _completion(self, request: Request) -> Response:
        body, conversation = await request.json(), request.path_params["id"]
        text, files = body["prompt"], body.get("files", ())
        return self.respond(
            self.begin(EventWire, turn_key(request), text, conversation, files=files)
        )

    async def _action(self, request: Request) -> Response:
        body = await request.body()
        conversation = text_field(body, 1, 2)
        if field(body, 3) is not None:
            self.stop(conversation)
        elif field(body, 2) is not None:
            text, files = text_field(body, 2, 3), [text_field(f, 1) for f in repeated(body, 2, 4)]
            turn = self.begin(TimelineWire, turn_key(request), text, conversation, files=files)
            turn.id = text_field(body, 2, 2)
            if turn.refusal:
                return whole(turn.refusal)
            if isinstance(turn.reply.first, Cut):
                return Silence()
            self._feeds.publish(conversation, turn)
        return Response(media_type="application/proto")

    async def _timeline(self, request: Request) -> Response:
        conversation = text_field((await request.body())[5:], 1)

        async def carry(write: Write) -> Cut:
            state = whole_state(self.conversations.get(conversation, []))
            return await self._feeds.carry(conversation, write, state, self.last_turn(conversation))

        return Stream(carry, "application/connect+proto", self.backstage.until_read)
