"""One turn at the site. It plays its reply into a log of frames, whoever is listening."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict

import trio

from . import script
from .records import Outcome, Prompt, Records
from .wire import Json, Out, Wire, new_id

_TRAILER_DELAY_S = 0.02


class Turn:
    def __init__(
        self,
        key: str,
        prompt: Prompt,
        reply: script.Reply,
        wire: type[Wire],
        model: str,
        records: Records,
    ) -> None:
        self.key = key  # the page's id for the person's message
        self.id = new_id()  # the answer's
        self.prompt = prompt
        self.reply = reply
        self.model = model
        self.text = ""
        self.reasoning = ""
        self.frames: list[bytes] = []
        self.images: list[script.Image] = []
        self.delivered = 0
        self.closed = False
        self.changed = trio.Event()
        self.wire = wire(self)
        self._records = records
        self._extras: Json = {}
        self._cuts: dict[int, script.Cut] = {}
        self._view_at_cut: Json | None = None
        self._end_marker_at: int | None = None
        self._playing = trio.CancelScope()
        for step in reply.steps:
            prompt.answer = self._answer_after(step, prompt.answer)
            prompt.reasoning += step.text if isinstance(step, script.Think) else ""

    @property
    def refusal(self) -> script.Http | None:
        match self.reply.first:
            case script.Http() as response:
                return response
            case script.Fail(in_stream=False) as failure:
                return self.wire.refusal(failure)
        return None

    @property
    def cut(self) -> Json | None:
        return self._extras.get("cut")

    def view(self, *, sender: bool = False) -> Json:
        """What a page shows, still as Markdown. A sender whose connection broke gets no more."""
        if sender and self._view_at_cut:
            return self._view_at_cut
        return {
            "key": self.key,
            "id": self.id,
            "conversation": self.prompt.conversation,
            "prompt": self.prompt.text,
            "text": self.text,
            "reasoning": self.reasoning,
            "state": self.prompt.outcome,
            **self._extras,
        }

    def stop(self) -> None:
        self._playing.cancel()

    def choose(self) -> None:
        self._extras.pop("rival", None)
        self._touch()

    async def play(self, broadcast: Callable[[str], Awaitable[None]]) -> None:
        try:
            with self._playing:
                self._settle(await self._play_steps(broadcast))
            if self._playing.cancelled_caught:
                self._emit(self.wire.stopped())
                self._settle("stopped")
            elif self.prompt.outcome == "finished" and not self._is_replay:
                await trio.sleep(_TRAILER_DELAY_S)
                self._emit(self.wire.trailer())
        finally:
            self.closed = True
            self._settle("error" if self.prompt.outcome == "generating" else self.prompt.outcome)

    async def deliver(
        self, write: Callable[[list[bytes]], Awaitable[None]], start: int = 0
    ) -> script.Cut | None:
        """Pass on the frames from `start`, until the end or until a cut, which is returned."""
        at = start
        while True:
            changed = self.changed
            until = min(self._cuts, default=len(self.frames))
            if at < until:
                if self._end_marker_at is not None and at < self._end_marker_at <= until:
                    self.prompt.last_byte_at = time.time()
                await write(self.frames[at:until])
                at = self.delivered = until
            elif self._cuts:
                return self._cuts.pop(until)
            elif self.closed:
                return None
            else:
                await changed.wait()

    @property
    def _is_replay(self) -> bool:
        return isinstance(self.reply.first, script.Raw | script.Frames)

    async def _play_steps(self, broadcast: Callable[[str], Awaitable[None]]) -> Outcome:
        first = self.reply.first
        if self.refusal:
            self._extras["error"] = first.kind if isinstance(first, script.Fail) else "error"
            return "error"
        if not self._is_replay and not isinstance(first, script.Cut):
            self._emit(self.wire.opening())
        for index, step in enumerate(self.reply.steps):
            match step:
                case script.Fail():
                    self._extras["error"] = step.kind
                    self._emit(self.wire.failure(step))
                    if step.kind == "blocked":
                        self.text = ""
                    return "error"
                case script.Cut():
                    self._cut(step, early=index == 0)
                    if index == len(self.reply.steps) - 1:
                        return "cut"
                    if index == 0:
                        self._emit(self.wire.opening())
                case script.Frames():
                    for frame in step.frames:
                        await broadcast(frame)
                    self.text += step.text
                case _:
                    await self._play_step(step)
        if not self._is_replay and not self.reply.has(script.End):
            self._emit(self.wire.ending())
        self._end_marker_at = len(self.frames)
        return "finished"

    async def _play_step(self, step: script.Step) -> None:
        wire, pieces = self.wire, self.reply.pieces
        if isinstance(step, script.Code | script.FollowUp):
            step = script.Text(wire.component_text(step))
        if not isinstance(step, script.Text):
            self.text = self._answer_after(step, self.text)
        match step:
            case script.Text():
                for piece in pieces(step.text):
                    await trio.sleep(self.reply.pace)
                    self.text += piece
                    self._emit(wire.text(piece))
            case script.Think():
                for piece in pieces(step.text):
                    await trio.sleep(self.reply.pace)
                    self.reasoning += piece
                    self._emit(wire.think(piece, step.summary))
                self._emit(wire.thought())
            case script.Candidates():
                self._extras["rival"] = step.second
                await self._drip(wire.candidates(pieces(step.first), pieces(step.second)))
            case script.Raw():
                data = step.data.encode() if isinstance(step.data, str) else step.data
                size = step.chunk or len(data) or 1
                await self._drip(data[at : at + size] for at in range(0, len(data), size))
            case script.Preamble():
                self._extras["preamble"] = step.text
                self._emit(wire.preamble(step.text))
            case script.Image():
                self._extras.setdefault("images", []).append(f"{self.key}.{len(self.images)}")
                self.images.append(step)
                self._emit(wire.image())
            case script.Research():
                self._emit(wire.research())
            case script.DropStop():
                self._extras["stopDropped"] = True
                self._touch()
            case script.End(marker=True):
                self._emit(wire.ending())
            case script.Search():
                await self._drip(wire.search(step))
            case script.Cite():
                cited = self._extras.setdefault("cited", {})
                cited[wire.citation_text(step)] = (step.title, step.url)
                await self._drip(wire.cite(step))
            case script.Entity():
                await self._drip(wire.entity(step))
            case script.Rewrite():
                self._emit(wire.rewrite(step.text))
            case script.KeepAlive():
                self._emit(wire.keep_alive())
            case script.Pause():
                await trio.sleep(step.seconds)
            case script.Gate():
                await step.hold()

    def _answer_after(self, step: script.Step, text: str) -> str:
        match step:
            case script.Text() | script.Raw() | script.Frames():
                return text + step.text
            case script.Candidates():
                return text + step.first
            case script.Entity():
                return text + step.name
            case script.Cite():
                return text + self.wire.citation_text(step)
            case script.Code() | script.FollowUp():
                return text + self.wire.component_text(step)
            case script.Rewrite():
                return step.text
        return text

    def _cut(self, step: script.Cut, *, early: bool) -> None:
        self._extras["cut"] = {**asdict(step), "early": early}
        if not early:
            self._cuts[len(self.frames)] = step
        if step.then == "fail":
            self._view_at_cut = {**self.view(), "state": "cut"}
        self._touch()

    async def _drip(self, frames: Out) -> None:
        for frame in frames:
            await trio.sleep(self.reply.pace)
            self._emit([frame])

    def _emit(self, frames: Out) -> None:
        self.frames.extend(frames)
        self._touch()

    def _settle(self, outcome: Outcome) -> None:
        self.prompt.outcome = outcome
        self._records.notify()
        self._touch()

    def _touch(self) -> None:
        self.changed.set()
        self.changed = trio.Event()
