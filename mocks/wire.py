"""What a site's wire format must offer. One instance writes one turn."""

import base64
import json
import uuid
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from .script import Cite, Code, Entity, Fail, FollowUp, Http, Search

if TYPE_CHECKING:
    from .turn import Turn

Json: TypeAlias = dict[str, Any]
Out: TypeAlias = Iterable[bytes]

CHALLENGE_PAGE = (
    "<!doctype html><html><head><title>Just a moment...</title></head><body>"
    '<form id="challenge-form" action="/__mock/log-in"><p>A mock human check.</p>'
    "<button>I am a person</button></form></body></html>"
)
CHALLENGE = Http(403, CHALLENGE_PAGE, "text/html; charset=utf-8", {"cf-mitigated": "challenge"})


def new_id() -> str:
    return str(uuid.uuid4())


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def sse(data: object, event: str | None = None) -> bytes:
    name = f"event: {event}\n" if event else ""
    return f"{name}data: {compact(data)}\n\n".encode()


class Wire:
    """Each method gives the frames for a step. The turn already holds that step's text."""

    content_type = "text/event-stream; charset=utf-8"

    def __init__(self, turn: "Turn") -> None:
        self.turn = turn

    def refusal(self, step: Fail) -> Http | None:
        """The response in the stream's place; None if this error comes inside the stream."""
        if step.kind == "check":
            return CHALLENGE
        return Http(401, compact({"error": "Unauthorized"})) if step.kind == "login" else None

    def citation_text(self, step: Cite) -> str:
        return f"[{step.title}]({step.url})"

    def component_text(self, step: Code | FollowUp) -> str:
        return f"```{step.language}\n{step.text}\n```" if isinstance(step, Code) else ""

    @property
    def cited(self) -> list[Cite]:
        return [step for step in self.turn.reply.steps if isinstance(step, Cite)]

    def opening(self) -> Out:
        return ()

    def text(self, piece: str) -> Out:
        raise self._unknown("text")

    def think(self, piece: str, summary: bool) -> Out:
        return ()

    def thought(self) -> Out:
        """The end of a stretch of reasoning."""
        return ()

    def preamble(self, text: str) -> Out:
        return ()

    def search(self, step: Search) -> Out:
        return ()

    def cite(self, step: Cite) -> Out:
        return self.text(self.citation_text(step))

    def entity(self, step: Entity) -> Out:
        return self.text(step.name)

    def image(self) -> Out:
        raise self._unknown("an image")

    def research(self) -> Out:
        raise self._unknown("deep research")

    def candidates(self, first: Sequence[str], second: Sequence[str]) -> Out:
        raise self._unknown("two candidates")

    def rewrite(self, text: str) -> Out:
        raise self._unknown("a rewritten answer")

    def keep_alive(self) -> Out:
        return ()

    def failure(self, step: Fail) -> Out:
        raise self._unknown("an error in the stream")

    def ending(self) -> Out:
        """Up to and including the end marker."""
        return ()

    def trailer(self) -> Out:
        return ()

    def stopped(self) -> Out:
        return ()

    def _unknown(self, what: str) -> Exception:
        return NotImplementedError(f"{type(self).__name__} has no known form for {what}.")


class UnknownWire(Wire):
    """What a redesign might bring: a format that nobody has a decoder for."""

    def opening(self) -> Out:
        yield b"~v9 begin\n"

    def text(self, piece: str) -> Out:
        yield b"~t " + base64.b85encode(piece.encode()) + b"\n"

    def failure(self, step: Fail) -> Out:
        yield b"~v9 fault\n"

    def ending(self) -> Out:
        yield b"~v9 end\n"
