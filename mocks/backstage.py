"""The private line between a mock's server and its pages.

Pages learn here what to show, so they need no decoder and can render any stream, even an
unreadable one. The line runs in a worker, whose traffic a tab's debugger does not see.
"""

from functools import partial
from typing import TYPE_CHECKING

import trio
from starlette.websockets import WebSocket

from .markup import citation
from .records import Departure, Press
from .sockets import Socket
from .turn import Turn
from .wire import Json, compact

if TYPE_CHECKING:
    from .site import MockSite

_REPAINT_S = 0.05
_STREAM_FIRST_S = 0.002  # rendering must not come between a last byte's time and its write
_LONG = 20_000  # characters; the rest of a longer answer shows only at its end
_ACKNOWLEDGE_S = 3  # a frozen page never does


class Backstage:
    def __init__(self, site: "MockSite") -> None:
        self._site = site
        self._pages: dict[Socket, trio.Event] = {}
        self._unread: dict[str, trio.Event] = {}

    @property
    def open_pages(self) -> int:
        return len(self._pages)

    async def announce(self, changes: Json) -> None:
        with trio.move_on_after(_ACKNOWLEDGE_S):
            for page in list(self._pages):
                if page in self._pages:
                    known = self._pages[page] = trio.Event()
                    await page.send(compact({"options": changes}))
                    await known.wait()

    async def until_read(self, stream: str, size: int) -> None:
        """Wait until the page, if there is one, has read so many bytes of this stream."""
        if not self._pages:
            return
        read = self._unread[stream] = trio.Event()
        try:
            with trio.move_on_after(_ACKNOWLEDGE_S):
                for page in list(self._pages):
                    await page.send(compact({"written": {"stream": stream, "bytes": size}}))
                await read.wait()
        finally:
            del self._unread[stream]

    async def connect(self, websocket: WebSocket) -> None:
        await websocket.accept()
        page = Socket(websocket)
        self._pages[page] = trio.Event()
        self._site.records.notify()
        try:
            await page.serve(partial(self._hear, page))
        finally:
            self._pages.pop(page).set()

    async def _hear(self, page: Socket, message: Json, tasks: trio.Nursery) -> None:
        site, records = self._site, self._site.records
        conversation = message.get("conversation")
        match message["say"]:
            case "known":
                self._pages[page].set()
            case "read" if message["stream"] in self._unread:
                self._unread[message["stream"]].set()
            case "open":
                turns = site.conversations.get(message["conversation"])
                views = None if turns is None else [await _shown(site, t.view()) for t in turns]
                await page.send(compact({"history": views}))
            case "watch":
                tasks.start_soon(self._show, page, message["key"], message["sender"])
            case "stop":  # for the sites whose own request is not known
                site.stop(conversation)
            case "departure":
                records.departures.append(Departure(message["place"], message["tools"]))
            case "chosen":
                site.chosen = message["chosen"]
            case "voice":
                records.voice_presses.append(Press(conversation))
            case "swallowed":
                records.swallowed.append(Press(conversation))
                left = max(site.options.swallow_clicks - 1, 0)
                site.options = site.options.model_copy(update={"swallow_clicks": left})
            case "choice":
                records.choices.append(Press(conversation))
                site.turns[message["key"]].choose()
        records.notify()

    async def _show(self, page: Socket, key: str, sender: bool) -> None:
        while (turn := self._site.turns.get(key)) is None:  # noqa: ASYNC110
            await trio.sleep(0.01)  # its request comes over another connection
        while True:
            changed, began = turn.changed, trio.current_time()
            view = await _shown(self._site, turn.view(sender=sender))
            await page.send(compact({"turn": view}))
            if view["state"] != "generating":
                return
            # Rendering a long answer again and again must not starve its stream.
            with trio.move_on_after(max(_REPAINT_S, 5 * (trio.current_time() - began))):
                await _settled(turn)
            await changed.wait()
            await trio.sleep(_STREAM_FIRST_S)


async def _shown(site: "MockSite", view: Json) -> Json:
    shown, to_html = dict(view), site.render
    text = shown.pop("text")
    for number, (mark, (title, url)) in enumerate(shown.pop("cited", {}).items(), 1):
        text = text.replace(mark, citation(number, title, url))
    if len(text) <= _LONG:
        shown["html"] = to_html(text)
    elif view["state"] == "generating":
        shown["html"] = to_html(text[:_LONG])
    else:
        shown["html"] = await trio.to_thread.run_sync(to_html, text, abandon_on_cancel=True)
    if "rival" in view:
        shown["rival"] = to_html(view["rival"])
    return shown


async def _settled(turn: Turn) -> None:
    while turn.prompt.outcome == "generating":
        await turn.changed.wait()
