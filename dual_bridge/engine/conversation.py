"""A conversation: its id and kind, its recent turns, and what each window's chat has seen."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from dual_bridge.core.errors.history import CUT_IN_ANSWER
from dual_bridge.core.events import ResponseChunk, TurnEvent
from dual_bridge.core.memory import Memory, exchanges_of
from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.relay import Backlog
from dual_bridge.core.run import Checkpoint
from dual_bridge.core.turn import Exchange, Turn
from dual_bridge.engine.bridge import OnEvent
from dual_bridge.engine.history import HistoryWriter
from dual_bridge.engine.settings import SessionSettings
from dual_bridge.store import records
from dual_bridge.store.history import History

_ENDED_KEPT = 50  # per window; older turns are in the history
_LOOKED_AT = 10


@dataclass(slots=True, eq=False)
class TurnEntry:
    """The one place where a turn's present state is kept."""

    turn: Turn
    seen: bool = False  # by the chat that the window has open
    wants_url: bool = False  # it was sent before that chat had an address
    stored: bool = False
    based_on: tuple[str, ...] = ()  # the turns whose answers its prompt carries


class WindowContext:
    """One window's part of a conversation."""

    def __init__(self) -> None:
        self.entries: dict[str, TurnEntry] = {}  # oldest first
        self.interrupted: Turn | None = None  # by the end of the last bridge, in mid-answer
        self._earlier = Memory()  # what the chat saw before the entries

    def load(self, turns: list[Turn]) -> None:
        self.entries = {turn.id: TurnEntry(turn, seen=True) for turn in turns}
        self.trim()

    def reset(self, exchanges: Iterable[Exchange] = ()) -> None:
        """The window has another chat open now, which holds these."""
        self._earlier, self.interrupted = Memory(exchanges), None
        for entry in self.entries.values():
            entry.seen = entry.wants_url = False

    def add(self, turns: Iterable[Turn]) -> None:
        entries = [*self.entries.values(), *(TurnEntry(turn, seen=True) for turn in turns)]
        self.entries = {e.turn.id: e for e in sorted(entries, key=lambda e: e.turn.created_at)}

    def trim(self) -> None:
        ended = [entry for entry in self.entries.values() if entry.turn.state.ended]
        for entry in ended[:-_ENDED_KEPT]:
            del self.entries[entry.turn.id]
            self._earlier.extend(exchanges_of([entry.turn] if entry.seen else []))

    @property
    def turns(self) -> list[Turn]:
        return [entry.turn for entry in self.entries.values()]

    def exchanges(self, before: str | None = None) -> tuple[Exchange, ...]:
        """What the open chat holds, or held before a turn."""
        seen = Memory(self._earlier.exchanges)
        for entry in self.entries.values():
            if entry.turn.id == before:
                break
            seen.extend(exchanges_of([entry.turn] if entry.seen else []))
        return seen.exchanges

    def add_page(self, exchanges: Iterable[Exchange]) -> None:
        """A page may hold only the last few turns, so what we saw ourselves counts first."""
        if not (self._earlier or exchanges_of(e.turn for e in self.entries.values() if e.seen)):
            self._earlier.extend(exchanges)

    def address(self, site: str) -> str | None:
        """Where the newest turns took place, if that was on this site."""
        for turn in reversed(self.turns):
            if turn.site != site or turn.url:
                return turn.url if turn.site == site else None
        return None

    def find_interrupted(self) -> None:
        last = next((turn for turn in reversed(self.turns) if turn.sent_at is not None), None)
        if last and last.error and last.error.code == CUT_IN_ANSWER.code:
            self.interrupted = last


class Conversation:
    """Every change to a turn goes through here, to the history and to the front end."""

    def __init__(
        self,
        id_: str,
        kind: records.Kind,
        history: HistoryWriter,
        settings: SessionSettings,
        emit: OnEvent,
    ) -> None:
        self.id = id_
        self.kind = kind
        self.emit = emit
        self.settings = settings
        self.run_id: str | None = None  # of the run to which new turns belong
        self.contexts: defaultdict[int, WindowContext] = defaultdict(WindowContext)
        self._history = history
        self._stored_runs: set[str | None] = set()

    @property
    def turns(self) -> list[Turn]:
        """The recent ones, in the order in which they began."""
        turns = (turn for context in self.contexts.values() for turn in context.turns)
        return sorted(turns, key=lambda turn: turn.created_at)

    def entry(self, turn_id: str) -> TurnEntry | None:
        found = (context.entries.get(turn_id) for context in self.contexts.values())
        return next(filter(None, found), None)

    async def missed(self, window: int) -> list[Turn]:
        """The turns that another program has sent in it since the window's first."""
        known = self.contexts[window].entries
        if len(known) < 2 or not self.settings.stores:
            return []
        since = next(iter(known.values())).turn.created_at
        last = await self._history.peek(lambda past: past.page(self.id, window, limit=_LOOKED_AT))
        return [t for t in last if t.id not in known and t.arrived and t.created_at > since]

    def check_standing(self, turn_ids: Iterable[str]) -> None:
        """Refuse to pass on the answers of these turns if a site has withdrawn one."""
        for entry in filter(None, map(self.entry, turn_ids)):
            if entry.turn.error and not entry.turn.answer.text:
                raise BridgeError(entry.turn.error)

    def authors(self, turn_ids: Iterable[str]) -> tuple[str, ...]:
        """The sites that answered these turns, each once."""
        return tuple(dict.fromkeys(e.turn.site for e in filter(None, map(self.entry, turn_ids))))

    def publish(self, entry: TurnEntry, turn: Turn, kind: type[TurnEvent], **more: Any) -> None:
        entry.turn = turn
        if self._keeps(entry):
            self._history.write(turn.id, self._saving(turn))
        self.emit(kind.of(turn, **more))

    def preview(self, entry: TurnEntry, chunk: ResponseChunk) -> None:
        entry.turn = chunk.apply(entry.turn)
        if self._keeps(entry):
            self._history.write(entry.turn.id, self._saving(entry.turn), at_leisure=True)
        self.emit(chunk)

    async def commit(self, entry: TurnEntry, turn: Turn) -> None:
        """Return once the turn is on the disk; BridgeError if it is not."""
        if self._keeps(entry):
            await self._history.commit(turn.id, self._saving(turn))

    def save_windows(self, sites: Mapping[int, str]) -> None:
        if self.settings.stores:
            self._history.write(f"windows {self.id}", lambda h: h.save_windows(self.id, sites))

    def save_run(self, run_id: str | None, saved: Frozen | None) -> None:
        """With the history off, a run that is in it is only closed, with no text."""
        key = run_id if isinstance(saved, Checkpoint) else None
        if not (self.settings.stores or key in self._stored_runs):
            return
        self._stored_runs.add(key)
        if isinstance(saved, Checkpoint):
            state, result = (
                (saved.state, saved.result) if self.settings.stores else ("stopped", None)
            )
            run = records.Run(str(run_id), self.id, saved.name, state, result, saved.progress)
            self._history.write(run.id, lambda h: h.save_run(run))
        else:
            backlog = saved if self.settings.stores and isinstance(saved, Backlog) else None
            self._history.write(f"backlog {self.id}", lambda h: h.save_backlog(self.id, backlog))

    def _saving(self, turn: Turn) -> Callable[[History], None]:
        kind = self.kind
        return lambda history: history.save(turn, kind=kind)

    def _keeps(self, entry: TurnEntry) -> bool:
        """A turn that is in the history is stored to its end, or it would stay there as cut off."""
        entry.stored |= self.settings.stores
        return entry.stored
