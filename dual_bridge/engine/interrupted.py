"""A turn that the last bridge left in mid-answer, and that its tab may still be answering."""

import re
from collections.abc import Sequence

from dual_bridge.chats.chat import TypedInTab
from dual_bridge.core.errors.history import CUT_IN_ANSWER
from dual_bridge.core.turn import Outcome, Turn, TurnState


def _letters(text: str) -> str:
    """A page shows a prompt without its markup."""
    return re.sub(r"[\W_]+", "", text)


def last_interrupted(turns: Sequence[Turn]) -> Turn | None:
    last = next((turn for turn in reversed(turns) if turn.sent_at is not None), None)
    return last if last and last.error and last.error.code == CUT_IN_ANSWER.code else None


def is_joined(turn: Turn, typed: TypedInTab, url: str | None) -> bool:
    prompt = _letters(turn.prompt.text)
    same_prompt = bool(prompt) and prompt == _letters(typed.prompt)
    return typed.joined and same_prompt and turn.url in (None, url)


def finished(turn: Turn, outcome: Outcome, url: str | None) -> Turn | None:
    """The turn with its whole answer. Anything less leaves it as it was."""
    if outcome.state is not TurnState.COMPLETED:
        return None
    kept = {
        "reasoning": outcome.reasoning or turn.answer.reasoning,
        "model": outcome.model or turn.answer.model,
    }
    whole = turn.with_outcome(outcome.model_copy(update=kept))
    return whole.model_copy(update={"url": turn.url or url})
