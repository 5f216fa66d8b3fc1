"""The history as the rest of the bridge uses it: synchronous, and callable from any thread."""

import sqlite3
import threading
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dual_bridge.config.config import Config
from dual_bridge.core.errors import history as errors
from dual_bridge.core.phrase import BridgeError, UsageError
from dual_bridge.core.plain import well_formed
from dual_bridge.core.relay import Backlog
from dual_bridge.core.routing import is_blank
from dual_bridge.core.turn import Turn
from dual_bridge.store import erase, rows
from dual_bridge.store.database import (
    FILE_ENDINGS,
    SMALL_BYTES,
    connect,
    named_failures,
    transaction,
)
from dual_bridge.store.jobs import Jobs
from dual_bridge.store.owners import Owners, interrupted
from dual_bridge.store.records import Conversation, Hit, Kind, Run, Transcript, Window
from dual_bridge.store.search import search, words_of

LAST = "last"  # stands for the newest conversation
_DAY_S = 86_400
_TURNS_LOADED = 200  # per window, to go on with; a recipe's whole run fits
_MOST_TITLE_WORDS = 40
_SOMETHING_SENT = (
    "SELECT 1 FROM turns WHERE conversation_id = conversations.id"
    " AND (sent_at IS NOT NULL OR state = 'completed')"
)


class History:
    """Opens at first use. Only storing makes the file; while not `enabled`, nothing is stored."""

    def __init__(self, path: Path, *, enabled: bool = True, keep_days: int = 0) -> None:
        self.path = path
        self.enabled = enabled
        self._keep_days = keep_days
        self._owners = Owners(path)
        self.jobs = Jobs(self._open, self._owners)
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None

    @classmethod
    def of(cls, config: Config) -> Self:
        settings = config.settings.history
        return cls(config.paths.database, enabled=settings.enabled, keep_days=settings.keep_days)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
                self._db = None
            self._owners.release()

    def owns(self, file: Path) -> bool:
        return str(file.resolve()) in (f"{self.path.resolve()}{end}" for end in FILE_ENDINGS)

    def check(self) -> None:
        """Open now what storing will need, so that it fails early and the first send is quick."""
        if self.enabled:
            with self._open(create=True):
                self._owners.claim()

    def save(self, *turns: Turn, kind: Kind = "chat") -> None:
        """Store turns as they now stand, all or none. `kind` is for a conversation's first."""
        if self.enabled:
            with self._open(create=True) as db, transaction(db):
                for turn in turns:
                    owner = None if turn.state.ended else self._owners.claim()
                    self.jobs.before_saving(db, turn)
                    rows.put_turn(db, turn, kind, owner)

    def save_windows(self, conversation_id: str, sites: Mapping[int, str]) -> None:
        """Count these windows in, though some may have had no turn yet."""
        if self.enabled:
            with self._open(create=True) as db, transaction(db):
                for number, site in sites.items():
                    rows.put_window(db, conversation_id, Window(number, site, None))

    def save_run(self, run: Run) -> None:
        if self.enabled:
            with self._open(create=True) as db, transaction(db):
                rows.put_conversation(db, run.conversation_id, "recipe", "", time.time())
                rows.put_run(db, run)

    def save_backlog(self, conversation_id: str, backlog: Backlog | None) -> None:
        if self.enabled:
            with self._open(create=True) as db, transaction(db):
                rows.put_backlog(db, conversation_id, backlog, self._owners.claim())

    def backlog(self, conversation_id: str) -> Backlog | None:
        """What a relay left unforwarded, unless another bridge is still at it."""
        with self._open() as db:
            query = "SELECT * FROM runs WHERE conversation_id = ? AND recipe = ''"
            found = db.execute(query, (conversation_id,)).fetchall()
            if not found or self._owners.alive(found[0]["state"]):
                return None
            return rows.backlog_of(found[0])

    def latest(
        self,
        kinds: Collection[Kind] = ("chat", "relay", "recipe"),
        *,
        sent: bool = False,
        detached: bool = True,
    ) -> Conversation | None:
        """The last one used; with `sent`, of those in which something has left."""
        where = f"kind IN ({', '.join('?' * len(kinds))})"
        where += f" AND EXISTS ({_SOMETHING_SENT})" if sent else ""
        where += "" if detached else " AND id NOT IN (SELECT conversation_id FROM jobs)"
        found = self._conversations(where, [*kinds], 1)
        return found[0] if found else None

    def conversations(
        self, limit: int = 50, before: Conversation | None = None
    ) -> list[Conversation]:
        """The last used first. `before` is the last one of the previous page."""
        if before is None:
            return self._conversations("TRUE", [], limit)
        return self._conversations(
            "(updated_at, id) < (?, ?)", [before.updated_at, before.id], limit
        )

    def starred(self, limit: int = -1) -> list[Conversation]:
        return self._conversations("starred", [], limit)

    def titled(self, query: str, limit: int = 50) -> list[Conversation]:
        """Those with all of these words in their title."""
        words = words_of(query)[:_MOST_TITLE_WORDS]
        where = " AND ".join(["instr(searchable(title, '', ''), ?)"] * len(words))
        return self._conversations(where, [*words], limit) if words else []

    def rename(self, id_or_prefix: str, title: str) -> Conversation:
        if is_blank(title):
            raise UsageError(errors.EMPTY_TITLE())
        return self._change(id_or_prefix, "title = ?", rows.as_title(title))

    def star(self, id_or_prefix: str, starred: bool = True) -> Conversation:
        return self._change(id_or_prefix, "starred = ?", starred)

    def _change(self, id_or_prefix: str, assignment: str, value: object) -> Conversation:
        id_ = self.conversation(id_or_prefix).id
        with self._open() as db, transaction(db):
            db.execute(f"UPDATE conversations SET {assignment} WHERE id = ?", (value, id_))
        return self.conversation(id_)

    def best(self, conversation_id: str) -> frozenset[str]:
        """The turns whose answers are marked as the best."""
        with self._open() as db:
            query = "SELECT turn_id FROM best_answers WHERE conversation_id = ?"
            return frozenset(row[0] for row in db.execute(query, (conversation_id,)))

    def mark_best(self, marked: Collection[str], unmarked: Collection[str] = ()) -> None:
        """Turns that are not stored are passed over."""
        with self._open() as db, transaction(db):
            db.executemany("DELETE FROM best_answers WHERE turn_id = ?", zip(unmarked))
            db.executemany(
                "INSERT OR IGNORE INTO best_answers SELECT id, conversation_id FROM turns"
                " WHERE id = ?",
                zip(marked),
            )

    def conversation(self, id_or_prefix: str) -> Conversation:
        given = well_formed(id_or_prefix).strip()
        where, values = ("TRUE", []) if given.lower() == LAST else ("id = ?", [given])
        found = self._conversations(where, [*values], 1)
        if given and not found:
            start = given.lower()
            found = self._conversations("id >= ? AND id < ?", [start, f"{start}\U0010ffff"], 5)
        if not found:
            raise BridgeError(errors.NOT_FOUND(id=f'"{given}"'))
        if len(found) > 1:
            raise BridgeError(errors.AMBIGUOUS(id=given, ids=", ".join(c.id for c in found)))
        return found[0]

    def page(
        self,
        conversation_id: str,
        window: int | None,
        *,
        before: str | None = None,
        after: str | None = None,
        limit: int = 50,
    ) -> list[Turn]:
        """A window's turns, or everyone's, oldest first: the last, or those next to one named."""
        where = "conversation_id = ?"
        values: list[object] = [conversation_id]
        if window is not None:
            where += ' AND "window" = ?'
            values.append(window)
        for sign, turn_id in (("<", before), (">", after)):
            if turn_id is not None:
                where += f" AND seq {sign} (SELECT seq FROM turns WHERE id = ?)"
                values.append(turn_id)
        order = "DESC" if after is None else "ASC"
        turns = self._turns(f"{where} ORDER BY seq {order} LIMIT ?", [*values, limit])
        return turns[::-1] if after is None else turns

    def turns(self, conversation_id: str) -> list[Turn]:
        return self._turns("conversation_id = ? ORDER BY seq", [conversation_id])

    def turn(self, turn_id: str) -> Turn | None:
        return next(iter(self._turns("id = ?", [turn_id])), None)

    def runs(self, conversation_id: str) -> list[Run]:
        with self._open() as db:
            query = "SELECT * FROM runs WHERE conversation_id = ? AND recipe != '' ORDER BY seq"
            return [rows.run_of(row) for row in db.execute(query, (conversation_id,))]

    def transcript(self, id_or_prefix: str) -> Transcript:
        conversation = self.conversation(id_or_prefix)
        id_ = conversation.id
        return Transcript(conversation, self.turns(id_), self.runs(id_), self.best(id_))

    def recent_prompts(self, limit: int = 200) -> list[str]:
        """What was typed here, each once, oldest first."""
        with self._open() as db:
            query = "SELECT prompt FROM turns WHERE source = 'user-ui' ORDER BY seq DESC LIMIT ?"
            prompts = dict.fromkeys(row[0] for row in db.execute(query, (2 * limit,)))
        return list(prompts)[:limit][::-1]

    def search(self, query: str, limit: int = 50) -> list[Hit]:
        with self._open() as db, transaction(db, "DEFERRED"):
            return search(db, query, limit)

    def delete(self, *ids_or_prefixes: str) -> list[Conversation]:
        """Takes time in proportion to the whole history, which is rewritten without them."""
        conversations = list(dict.fromkeys(map(self.conversation, ids_or_prefixes)))
        with self._open_to_erase() as db:
            for conversation in conversations:
                erase.delete_where(db, "id = ?", conversation.id, due_at=0)
            self._erase(db)
        return conversations

    def clear(self) -> int:
        with self._open_to_erase() as db:
            count = erase.delete_all(db)
            self._erase(db)
        return count

    def _erase(self, db: sqlite3.Connection) -> None:
        file = str(self.path)
        try:
            with named_failures(self.path):
                if not erase.erase_if_due(db, time.time()):
                    raise BridgeError(errors.BUSY(file=file))
        except BridgeError as error:
            raise BridgeError(errors.NOT_ERASED(file=file, cause=error.problem.message)) from error

    def _conversations(self, where: str, values: list[object], limit: int) -> list[Conversation]:
        query = f"SELECT * FROM conversations WHERE {where} ORDER BY updated_at DESC, id DESC"
        with self._open() as db:
            found = db.execute(f"{query} LIMIT ?", [*values, limit]).fetchall()
            running = self.jobs.running_conversations()
            return [rows.conversation_of(db, row, row["id"] in running) for row in found]

    def _turns(self, where: str, values: list[object]) -> list[Turn]:
        with self._open() as db:
            # The dead are found first: a process that ends later may yet finish its turns.
            dead = self._dead_owners(db)
            found = db.execute(f"SELECT * FROM turns WHERE {where}", values).fetchall()
            turns = ((rows.turn_of(row), row["owner"] in dead) for row in found)
            return [interrupted(turn) if abandoned else turn for turn, abandoned in turns]

    def _dead_owners(self, db: sqlite3.Connection) -> set[str]:
        owners = db.execute("SELECT DISTINCT owner FROM turns WHERE owner IS NOT NULL").fetchall()
        return {owner for (owner,) in owners if not self._owners.alive(owner)}

    @contextmanager
    def _open(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, named_failures(self.path):
            if self._db is None and (create or self.path.exists()):
                self._db = connect(self.path)
                # A full disk must not keep anyone from reading; the next start tries again.
                with suppress(sqlite3.OperationalError):
                    self._tidy(self._db)
            db = self._db or connect(None)
            try:
                yield db
            finally:
                if db is not self._db:
                    db.close()

    @contextmanager
    def _open_to_erase(self) -> Iterator[sqlite3.Connection]:
        """A connection of its own, so that reading and closing do not wait for the rewrite."""
        with self._open():
            path = self.path if self._db else None
        with (
            named_failures(self.path),
            closing(connect(path)) as db,
            self._owners.erasing() if path else nullcontext(),
        ):
            yield db

    def _tidy(self, db: sqlite3.Connection) -> None:
        """End the turns of dead processes, and delete what is past its time."""
        for owner in self._dead_owners(db):
            with transaction(db):
                for row in db.execute("SELECT * FROM turns WHERE owner = ?", (owner,)).fetchall():
                    rows.put_turn(db, interrupted(rows.turn_of(row)), "chat", None)
        now = time.time()
        query = "SELECT min(updated_at) FROM conversations WHERE NOT starred"
        oldest = db.execute(query).fetchall()[0][0]
        if self._keep_days and oldest is not None and self._keep_days < (now - oldest) / _DAY_S:
            # Something expires at nearly every start, so a large file is rewritten once a day.
            due_at = now if self.path.stat().st_size <= SMALL_BYTES else now + _DAY_S
            since = now - self._keep_days * _DAY_S
            erase.delete_where(db, "NOT starred AND updated_at < ?", since, due_at)
        if erase.is_due(db, now):
            with self._owners.erasing() as alone:
                if alone:
                    erase.erase_if_due(db, now)


@dataclass(frozen=True)
class Stored:
    """As much of a stored conversation as going on with it takes."""

    conversation: Conversation
    turns: list[Turn]  # in the order in which they began
    runs: list[Run]
    backlog: Backlog | None

    @classmethod
    def load(cls, history: History, conversation_id: str | None) -> Self | None:
        """The conversation with this id, or else the last one in which something was sent.

        Detached work is passed over: its script still waits on that id, and goes on in it.
        """
        if conversation_id:
            found: Conversation | None = history.conversation(conversation_id)
        else:
            found = history.latest(sent=True, detached=False)
        if found is None:
            return None
        pages = (history.page(found.id, each.number, limit=_TURNS_LOADED) for each in found.windows)
        turns = sorted((turn for page in pages for turn in page), key=lambda turn: turn.created_at)
        return cls(found, turns, history.runs(found.id), history.backlog(found.id))

    def turns_of(self, window: int) -> list[Turn]:
        return [turn for turn in self.turns if turn.window == window]
