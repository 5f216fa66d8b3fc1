"""Which conversation new turns belong to, and taking the chats to it."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

from dual_bridge.chats.chat import ConversationRef
from dual_bridge.core.events import ConversationOpened
from dual_bridge.core.model import new_id
from dual_bridge.core.notes import window as notes
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.relay import Backlog
from dual_bridge.core.turn import Turn
from dual_bridge.engine.hub import Hub
from dual_bridge.engine.interrupted import last_interrupted
from dual_bridge.engine.memory import Memory, exchanges_of
from dual_bridge.engine.window import Window
from dual_bridge.engine.windows import RefusedBy, Windows
from dual_bridge.store.history import History
from dual_bridge.store.records import Conversation, Kind, Run

_TURNS_CARRIED = 200  # per window; a recipe's whole run fits


@dataclass(frozen=True)
class Stored:
    """As much of a stored conversation as going on with it takes."""

    conversation: Conversation
    turns: dict[int, list[Turn]]
    runs: list[Run]
    backlog: Backlog | None

    @property
    def in_order(self) -> list[Turn]:
        turns = (turn for turns in self.turns.values() for turn in turns)
        return sorted(turns, key=lambda turn: turn.created_at)


def load(history: History, conversation_id: str | None) -> Stored | None:
    """The conversation with this id, or else the last one."""
    found = history.conversation(conversation_id) if conversation_id else history.latest()
    if found is None:
        return None
    turns = {
        window.number: history.page(found.id, window.number, limit=_TURNS_CARRIED)
        for window in found.windows
    }
    return Stored(found, turns, history.runs(found.id), history.backlog(found.id))


class Move:
    """Chats on their way to a conversation. Whatever is sent later queues behind it."""

    def __init__(self) -> None:
        self._arrivals: list[tuple[Window, Callable[[], Awaitable[None]]]] = []

    def add(self, window: Window, conversation: ConversationRef | None) -> None:
        self._arrivals.append((window, window.start_opening(conversation)))

    async def failures(self) -> list[RefusedBy]:
        found = []
        for window, arrival in self._arrivals:
            try:
                await arrival()
            except BridgeError as error:
                found.append(RefusedBy(window, error.problem))
        return found

    async def wait(self) -> None:
        if failures := await self.failures():
            raise failures[0]


class Conversations:
    def __init__(self, hub: Hub, windows: Windows) -> None:
        self._hub = hub
        self._windows = windows

    def announce(self) -> None:
        self._hub.emit(ConversationOpened(conversation_id=self._hub.conversation_id))

    def fresh(self, windows: Iterable[Window], kind: Kind) -> Move:
        self._hub.conversation_id, self._hub.record.kind = new_id(), kind
        self.announce()
        move = Move()
        for window in windows:
            move.add(window, None)
        return move

    def reopen(self, stored: Stored) -> None:
        """Go on with it, leaving the tabs where they are."""
        self._hub.conversation_id = stored.conversation.id
        for window in self._windows.values():
            turns = stored.turns.get(window.number, [])
            window.interrupted, exchanges = last_interrupted(turns), exchanges_of(turns)
            if exchanges and self._windows.is_api(window.site):
                window.memory = Memory(exchanges)
                window.start_opening(ConversationRef(exchanges=exchanges))

    def resume(self, stored: Stored) -> Move:
        """Go on with it, and take every chat back to it."""
        self._hub.conversation_id = stored.conversation.id
        self.announce()
        move = Move()
        was = {window.number: window for window in stored.conversation.windows}
        for number in list(self._windows):
            then = was.get(number)
            exchanges = exchanges_of(stored.turns.get(number, ()))
            if self._windows.is_api(self._windows[number].site):
                move.add(self._windows[number], ConversationRef(exchanges=exchanges))
            elif then and then.url and not self._windows.is_api(then.site):
                if then.site != self._windows[number].site:
                    self._windows.assign(number, then.site)
                move.add(self._windows[number], ConversationRef(then.url, exchanges))
            else:
                window = self._windows[number]
                move.add(window, None)
                if exchanges:
                    note = notes.NO_ADDRESS(window=number, site=window.status.title)
                    self._hub.remark(note, window=number, site=window.site)
        return move

    async def return_to(self, stored: Stored) -> None:
        """Bring back any tab that has left the conversation."""
        move = Move()
        for then in stored.conversation.windows:
            window = self._windows.get(then.number)
            if window and window.site == then.site and then.url:
                await window.settled()
                if window.status.url != then.url:
                    move.add(window, ConversationRef(then.url))
        await move.wait()
