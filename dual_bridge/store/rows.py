"""Turns, windows and runs as rows."""

import dataclasses
import json
import sqlite3

from dual_bridge.core.model import Frozen
from dual_bridge.core.outline import own_words
from dual_bridge.core.plain import printable, well_formed
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.relay import Backlog
from dual_bridge.core.turn import Answer, Turn
from dual_bridge.store.records import Conversation, Kind, Run, Window

TITLE_CHARS = 80
_TURN = (
    *("id", "conversation_id", "window", "site", "source", "iteration", "state", "url"),
    *("created_at", "sent_at", "first_text_at", "ended_at"),
)
_ANSWER = ("model", "text", "reasoning")
_RUN = tuple(field.name for field in dataclasses.fields(Run))


def _upsert(db: sqlite3.Connection, table: str, values: dict[str, object]) -> None:
    names = [f'"{name}"' for name in values]
    changes = ", ".join(f"{name} = excluded.{name}" for name in names if name != '"id"')
    db.execute(
        f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
        f" ON CONFLICT (id) DO UPDATE SET {changes}",
        [well_formed(str(v)) if isinstance(v, str) else v for v in values.values()],
    )


def as_title(text: str) -> str:
    title = " ".join(printable(text.lstrip()[: 10 * TITLE_CHARS]).split())
    return title if len(title) <= TITLE_CHARS else title[: TITLE_CHARS - 1] + "…"


def _subject(turn: Turn) -> str:
    prompt = turn.prompt
    files = ", ".join(file.name for file in (*prompt.text_files, *prompt.attachments))
    return own_words(turn) or files or ("" if turn.step else prompt.text)


def put_conversation(db: sqlite3.Connection, id_: str, kind: Kind, subject: str, at: float) -> None:
    """The first subject names it. A chat becomes a relay, and no other kind ever changes."""
    db.execute(
        "INSERT INTO conversations (id, kind, title, created_at, updated_at)"
        " VALUES (:id, :kind, :title, :at, :at) ON CONFLICT (id) DO UPDATE SET"
        " updated_at = max(updated_at, :at), title = iif(title = '', :title, title),"
        " kind = iif(kind = 'chat' AND :kind = 'relay', :kind, kind)",
        {"id": id_, "kind": kind, "title": as_title(subject), "at": at},
    )


def put_window(db: sqlite3.Connection, conversation_id: str, window: Window) -> None:
    """A known URL stays until another is known, or the window moves to another site."""
    db.execute(
        "INSERT INTO windows SELECT id, ?, ?, ? FROM conversations WHERE id = ?"
        " ON CONFLICT DO UPDATE SET site = excluded.site,"
        " url = iif(site = excluded.site, coalesce(excluded.url, url), excluded.url)",
        (window.number, window.site, window.url and well_formed(window.url), conversation_id),
    )


def put_turn(db: sqlite3.Connection, turn: Turn, kind: Kind, owner: str | None) -> None:
    kind = "relay" if kind == "chat" and turn.auto_relay else kind
    put_conversation(db, turn.conversation_id, kind, _subject(turn), turn.created_at)
    details = {
        **turn.answer.model_dump(exclude=set(_ANSWER)),
        **turn.prompt.model_dump(exclude={"text"}, exclude_defaults=True),
        **turn.model_dump(exclude={*_TURN, "prompt", "answer"}, exclude_none=True),
    }
    columns = {
        **{name: getattr(turn, name) for name in _TURN},
        **{name: getattr(turn.answer, name) for name in _ANSWER},
        "prompt": turn.prompt.text,
    }
    _upsert(db, "turns", {**columns, "details": json.dumps(details), "owner": owner})
    # Reading an old turn again must not take its window back to an old address.
    newer = db.execute(
        'SELECT 1 FROM turns WHERE conversation_id = ? AND "window" = ?'
        " AND seq > (SELECT seq FROM turns WHERE id = ?) AND (url IS NOT NULL OR site != ?)"
        " LIMIT 1",
        (turn.conversation_id, turn.window, turn.id, turn.site),
    ).fetchall()
    if not newer:
        put_window(db, turn.conversation_id, Window(turn.window, turn.site, turn.url))


def put_run(db: sqlite3.Connection, run: Run) -> None:
    _upsert(db, "runs", dataclasses.asdict(run))


def put_backlog(
    db: sqlite3.Connection, conversation_id: str, backlog: Backlog | None, owner: str
) -> None:
    """It is a run with no recipe and its owner for a state, which every release can open."""
    db.execute("DELETE FROM runs WHERE conversation_id = ? AND recipe = ''", (conversation_id,))
    if backlog:
        db.execute(
            "INSERT INTO runs (id, conversation_id, recipe, state, progress)"
            " SELECT 'relay-' || id, id, '', ?, ? FROM conversations WHERE id = ?",
            (owner, backlog.model_dump_json(), conversation_id),
        )


def backlog_of(row: sqlite3.Row) -> Backlog | None:
    try:
        return Backlog.model_validate_json(row["progress"])
    except ValueError:  # an offer to carry on is not worth the conversation
        return None


def _fields_of(model: type[Frozen], stored: dict[str, object]) -> dict[str, object]:
    return {name: stored[name] for name in model.model_fields if name in stored}


def turn_of(row: sqlite3.Row) -> Turn:
    try:
        stored = {**json.loads(row["details"]), **row}
        prompt = {**_fields_of(Prompt, stored), "text": row["prompt"]}
        parts = {"prompt": prompt, "answer": _fields_of(Answer, stored)}
        return Turn.model_validate({**_fields_of(Turn, stored), **parts})
    except (ValueError, TypeError) as error:
        raise sqlite3.DataError("Could not decode a turn") from error


def run_of(row: sqlite3.Row) -> Run:
    return Run(**{name: row[name] for name in _RUN})


def conversation_of(db: sqlite3.Connection, row: sqlite3.Row, running: bool) -> Conversation:
    windows = db.execute(
        "SELECT number, site, url FROM windows WHERE conversation_id = ? ORDER BY number",
        (row["id"],),
    )
    fields = {**row, "starred": bool(row["starred"]), "running": running}
    return Conversation(**fields, windows=tuple(Window(*window) for window in windows))
