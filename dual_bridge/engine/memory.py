"""What a window remembers of the conversation that is open in it."""

from collections import deque
from collections.abc import Iterable

from dual_bridge.core.limits import MAX_PROMPT_CHARS
from dual_bridge.core.turn import Exchange, Turn, TurnState


def exchanges_of(turns: Iterable[Turn]) -> tuple[Exchange, ...]:
    return tuple(
        Exchange(prompt=turn.prompt, text=turn.text)
        for turn in turns
        if turn.state is TurnState.COMPLETED and turn.text
    )


class Memory:
    """The newest exchanges, as many as could ever be handed to an API."""

    def __init__(self, exchanges: Iterable[Exchange] = ()) -> None:
        self._exchanges: deque[Exchange] = deque()
        self._size = 0
        self.extend(exchanges)

    @property
    def exchanges(self) -> tuple[Exchange, ...]:
        return tuple(self._exchanges)

    def extend(self, exchanges: Iterable[Exchange]) -> None:
        for exchange in exchanges:
            self._exchanges.append(exchange)
            self._size += len(exchange.prompt) + len(exchange.text)
        while self._size > MAX_PROMPT_CHARS and len(self._exchanges) > 1:
            oldest = self._exchanges.popleft()
            self._size -= len(oldest.prompt) + len(oldest.text)
