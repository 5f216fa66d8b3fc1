"""The screen's end of the line to the engine.

It imports nothing of Textual, so the engine can be connecting while that loads.
"""

import threading
from collections.abc import Callable

from dual_bridge.core.events import Event, ResponseChunk, TurnChanged, TurnEvent
from dual_bridge.core.turn import Turn
from dual_bridge.engine import RemoteSession


class Link:
    """Events wait here until the screen takes them; a turn's previews wait as one change."""

    def __init__(self, make_engine: Callable[[Callable[[Event], None]], RemoteSession]) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[object, Event] = {}
        self._open: dict[str, Turn] = {}  # to which previews are applied
        self._wake: Callable[[], object] | None = None
        self._awaited: str | None = None  # the command until whose answer nothing is taken
        self.engine = make_engine(self._put)

    def listen(self, wake: Callable[[], object] | None) -> None:
        """`wake` is called, from any thread, when there is something to take."""
        with self._lock:
            self._wake = wake
            if wake and self._waiting:
                wake()

    def hold(self, command_id: str) -> None:
        """Give all that this command brings about at once, with its answer."""
        with self._lock:
            self._awaited = command_id

    def take(self) -> list[Event]:
        with self._lock:
            if self._awaited:
                return []
            events, self._waiting = self._waiting, {}
        return list(events.values())

    def _put(self, event: Event) -> None:
        key: object = id(event)
        if isinstance(event, ResponseChunk):
            key, event = event.turn_id, TurnChanged.of(event.apply(self._open[event.turn_id]))
        if isinstance(event, TurnEvent):
            self._open[event.turn.id] = event.turn
            if event.turn.state.ended:
                del self._open[event.turn.id]
        with self._lock:
            first = not self._waiting
            self._waiting.pop(key, None)  # the new preview goes to the end
            self._waiting[key] = event
            if self._awaited and event.command_id == self._awaited:
                self._awaited, first = None, True
            if self._wake and first and not self._awaited:
                self._wake()
