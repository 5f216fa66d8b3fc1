"""The text of a chat's earlier exchanges, kept small."""

from collections import deque
from collections.abc import Iterable

from dual_bridge.core.limits import MAX_PROMPT_CHARS
from dual_bridge.core.turn import Exchange, Turn, TurnState

_BETWEEN = b"\xff"  # no UTF-8 has this byte


def exchanges_of(turns: Iterable[Turn]) -> tuple[Exchange, ...]:
    """As on a site, an answer that was stopped or cut stays, so that "go on" works."""
    return tuple(
        Exchange(
            prompt=turn.prompt.text,
            text=turn.answer.text,
            attachments=turn.prompt.attachments if turn.answer.capture == "api" else (),
        )
        for turn in turns
        if turn.state.ended and turn.state is not TurnState.FAILED and turn.answer.text
    )


class Memory:
    """The newest exchanges, as many as could ever be handed to an API.

    They are kept as UTF-8: one emoji makes every character of a string take four bytes.
    """

    def __init__(self, exchanges: Iterable[Exchange] = ()) -> None:
        self._packed: deque[bytes] = deque()
        self._size = 0
        self.extend(exchanges)

    def __bool__(self) -> bool:
        return bool(self._packed)

    @property
    def exchanges(self) -> tuple[Exchange, ...]:
        return tuple(map(_unpacked, self._packed))

    def extend(self, exchanges: Iterable[Exchange]) -> None:
        for exchange in exchanges:
            texts = (exchange.prompt, exchange.text)
            self._packed.append(_BETWEEN.join(t.encode("utf-8", "surrogatepass") for t in texts))
            self._size += _length(exchange)
        while self._size > MAX_PROMPT_CHARS and len(self._packed) > 1:
            self._size -= _length(_unpacked(self._packed.popleft()))


def _unpacked(packed: bytes) -> Exchange:
    prompt, text = (part.decode("utf-8", "surrogatepass") for part in packed.split(_BETWEEN))
    return Exchange(prompt=prompt, text=text)


def _length(exchange: Exchange) -> int:
    return len(exchange.prompt) + len(exchange.text)
