"""What all mock sites share: the script, the records, conversations and turns."""

import contextlib
import re
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from typing import ClassVar

import trio
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.websockets import WebSocket

from .answers import demo_reply
from .backstage import Backstage
from .markup import to_html
from .options import Options
from .records import Press, Prompt, Records
from .script import Cut, Fail, Raw, Reply, ReplyLike, as_reply
from .sockets import Socket
from .streaming import Silence, Stream, whole
from .turn import Turn
from .uploads import Uploads
from .wire import UnknownWire, Wire, new_id

_REFUSED = {
    "logged-out": Fail("login"),
    "logged-out-elsewhere": Fail("login"),
    "expired": Fail("login"),
    "challenged": Fail("check"),
}


class MockSite:
    name: ClassVar[str]
    title: ClassVar[str]
    default_model: ClassVar[str]
    home_path: ClassVar[str] = "/"
    chat_path: ClassVar[str] = "/c/"
    other_pages: ClassVar[tuple[str, ...]] = ()
    image_path: ClassVar[str] = "/__mock/image"
    login_path: ClassVar[str] = "/login"
    challenge_replaces_page: ClassVar[bool] = True
    render = staticmethod(to_html)  # an answer's Markdown, for the page

    def __init__(self, url: str, options: Options, nursery: trio.Nursery) -> None:
        self.url = url
        self.options = options
        self.records = Records()
        self.chosen: dict[str, object] = {}
        self.crashes: list[Exception] = []  # faults in the mock itself, or in its script
        self.conversations: dict[str, list[Turn]] = {}
        self.turns: dict[str, Turn] = {}
        self.images_served: list[str] = []
        self.backstage = Backstage(self)
        self.uploads = Uploads(self)
        self.nursery = nursery
        self._token = trio.lowlevel.current_trio_token()
        self._script: deque[Reply] = deque()
        self._sockets: list[Socket] = []
        self._answer: Callable[[Prompt], ReplyLike] = self._demo_reply

    # For tests, from any thread but the server's.

    def script(self, *replies: ReplyLike) -> None:
        """Queue a reply for each coming turn."""
        self._script.extend(map(as_reply, replies))

    def answer_with(self, answer: Callable[[Prompt], ReplyLike]) -> None:
        """Say what unscripted turns get."""
        self._answer = answer

    def set(self, **changes: object) -> None:
        """Change options, and wait until the open pages know."""
        trio.from_thread.run(self.change, changes, trio_token=self._token)

    def seed(self, *exchanges: tuple[str, str]) -> str:
        """Make a conversation of (prompt, answer) pairs, off the records, and give its URL."""
        conversation = self.new_conversation()
        for text, answer in exchanges:
            prompt = Prompt(text, conversation, time.time(), outcome="finished")
            turn = Turn(new_id(), prompt, Reply(answer), Wire, self.default_model, self.records)
            turn.text, turn.closed = answer, True
            self.conversations[conversation].append(turn)
            self.turns[turn.key] = turn
        return self.conversation_url(conversation)

    def forget(self, conversation: str) -> None:
        """Delete a conversation, given its id or URL."""
        del self.conversations[conversation.rpartition("/")[2]]

    def conversation_url(self, conversation: str) -> str:
        return f"{self.url}{self.chat_path}{conversation}"

    # For each site's own routes.

    def routes(self) -> list[BaseRoute]:
        raise NotImplementedError

    async def change(self, changes: dict[str, object]) -> None:
        self.options = Options.model_validate({**self.options.model_dump(), **changes})
        await self.backstage.announce(changes)

    def new_conversation(self) -> str:
        conversation = new_id()
        self.conversations[conversation] = []
        return conversation

    def begin(
        self,
        wire: type[Wire],
        key: str,
        text: str,
        conversation: str | None,
        action: str = "next",
        *,
        files: Sequence[str] = (),
    ) -> Turn:
        """Record a prompt, and start to answer it."""
        now = time.time()
        refusal = _REFUSED.get(self.options.access)
        reply = Reply(refusal) if refusal else self._script.popleft() if self._script else None
        conversation = conversation or _named_in(reply) or self.new_conversation()
        prompt = Prompt(
            text, conversation, now, action, files=self.uploads.files(files), chosen=self.chosen
        )
        turn = Turn(
            key,
            prompt,
            reply or as_reply(self._answer(prompt)),
            UnknownWire if self.options.stream == "unknown" else wire,
            self.options.model or str(self.chosen.get("model", self.default_model)),
            self.records,
        )
        self.turns[key] = turn
        history = self.conversations.setdefault(conversation, [])
        if not turn.refusal:
            history.append(turn)
        self.records.prompts.append(prompt)
        self.records.notify()
        self.nursery.start_soon(self._play, turn)
        return turn

    def respond(self, turn: Turn) -> Response:
        if turn.refusal:
            return whole(turn.refusal)
        return Silence() if isinstance(turn.reply.first, Cut) else self.stream(turn)

    def stream(self, turn: Turn, start: int = 0) -> Response:
        return Stream(
            lambda write: turn.deliver(write, start),
            turn.wire.content_type,
            self.backstage.until_read,
            gzip=self.options.compress,
        )

    def last_turn(self, conversation: str | None) -> Turn | None:
        turns = self.conversations.get(conversation or "")
        return turns[-1] if turns else None

    def stop(self, conversation: str | None) -> None:
        self.records.stops.append(Press(conversation))
        self.records.notify()
        if turn := self.last_turn(conversation):
            turn.stop()

    @contextlib.asynccontextmanager
    async def socket(self, websocket: WebSocket) -> AsyncIterator[Socket]:
        await websocket.accept()
        self._sockets.append(socket := Socket(websocket))
        try:
            yield socket
        finally:
            self._sockets.remove(socket)

    async def _play(self, turn: Turn) -> None:
        try:
            await turn.play(self._broadcast)
        except Exception as error:
            self.crashes.append(error)

    async def _broadcast(self, frame: str) -> None:
        for socket in list(self._sockets):
            await socket.send(frame)

    def _demo_reply(self, prompt: Prompt) -> Reply:
        return demo_reply(self.title, prompt.text)


def turn_key(request: Request) -> str:
    return request.headers.get("x-mock-turn") or new_id()


def fixed(path: str, body: object, method: str = "GET") -> Route:
    """A route that is only there as noise."""

    async def answer(request: Request) -> Response:
        await request.body()
        return JSONResponse(body)

    return Route(path, answer, methods=[method])


def _named_in(reply: Reply | None) -> str | None:
    """A replayed body names its own conversation, and the page's URL must agree with it."""
    if reply is None or not isinstance(reply.first, Raw):
        return None
    data = reply.first.data
    text = data if isinstance(data, str) else data.decode(errors="replace")
    found = re.search(r'"conversation(?:_id|Id)": ?"([\w-]+)"', text)
    return found[1] if found else None
