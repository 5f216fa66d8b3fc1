"""The public JSON of the history. Fields may be added; none is renamed or removed."""

import dataclasses
from datetime import UTC, datetime
from typing import Any

from dual_bridge.core.plain import safe_json
from dual_bridge.core.turn import Turn, contract_line
from dual_bridge.store.records import Conversation, Hit, Transcript

VERSION = 1


def _time(moment: float | None) -> str | None:
    if moment is None:
        return None
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


def conversation_data(conversation: Conversation) -> dict[str, Any]:
    return {
        "id": conversation.id,
        "kind": conversation.kind,
        "title": conversation.title,
        "starred": conversation.starred,
        "running": conversation.running,
        "created_at": _time(conversation.created_at),
        "updated_at": _time(conversation.updated_at),
        "turn_count": conversation.turn_count,
        "windows": [
            {"window": w.number, "site": w.site, "url": w.url} for w in conversation.windows
        ],
    }


def turn_data(turn: Turn) -> dict[str, Any]:
    return {
        "id": turn.id,
        "conversation_id": turn.conversation_id,
        "prompt": turn.prompt.text,
        "files": [
            {"name": file.name, "size": file.size, "sha256": file.sha256}
            for file in (*turn.prompt.text_files, *turn.prompt.attachments)
        ],
        "forwarded_from": list(turn.forwarded_from),
        **contract_line(turn.outcome, window=turn.window, site=turn.site, iteration=turn.iteration),
        "source": turn.source.value,
        "url": turn.url,
        "run_id": turn.run_id,
        "step": turn.step,
        "usage": turn.usage and turn.usage.model_dump(),
        "created_at": _time(turn.created_at),
        "sent_at": _time(turn.sent_at),
        "first_text_at": _time(turn.first_text_at),
        "ended_at": _time(turn.ended_at),
    }


def hit_data(hit: Hit) -> dict[str, Any]:
    excerpt = hit.before + hit.match + hit.after
    return {**dataclasses.asdict(hit), "time": _time(hit.time), "excerpt": excerpt}


def transcript_data(transcript: Transcript) -> dict[str, Any]:
    return {
        "version": VERSION,
        **conversation_data(transcript.conversation),
        "turns": [turn_data(turn) for turn in transcript.turns],
        "best": [turn.id for turn in transcript.turns if turn.id in transcript.best],
        "runs": [
            {"id": run.id, "recipe": run.recipe, "state": run.state, "result": run.result}
            for run in transcript.runs
        ],
    }


def as_json(transcript: Transcript) -> str:
    return safe_json(transcript_data(transcript), indent=2) + "\n"
