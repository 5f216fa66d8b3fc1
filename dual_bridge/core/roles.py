"""The roles that a relay or a discussion can give to its windows."""

from collections.abc import Mapping

from dual_bridge.core.errors import relay as errors
from dual_bridge.core.phrase import UsageError
from dual_bridge.core.plain import well_formed
from dual_bridge.core.routing import is_blank, length_problem

# For a model, so in one language.
PRESETS = {
    "writer": "Write what is asked for. After criticism, give the whole improved text.",
    "critic": "Find the mistakes, gaps and weak points in what you are shown, the worst first. "
    "Do not rewrite it, and do not praise it.",
    "proponent": "Make the strongest honest case for the proposal, and answer each objection.",
    "opponent": "Make the strongest honest case against the proposal, and answer each defence.",
    "skeptic": "Ask for the evidence behind each claim, and name the assumptions that it rests on.",
    "moderator": "Take no side. Sum up what is agreed and what is open, and ask the next question.",
}


def checked_roles(roles: Mapping[int, str]) -> dict[int, str]:
    """Each is a preset's name, or the person's own words."""
    for window, role in roles.items():
        if is_blank(role):
            raise UsageError(errors.EMPTY_ROLE(window=window, presets=", ".join(PRESETS)))
        if problem := length_problem(role):
            raise UsageError(problem)
    texts = {window: well_formed(role).strip() for window, role in sorted(roles.items())}
    return {n: text.lower() if text.lower() in PRESETS else text for n, text in texts.items()}


def briefing(role: str) -> str:
    """What a chat is told once, before its first prompt."""
    words = f"{role}. {PRESETS[role]}" if role in PRESETS else role
    return f"Your role in this conversation, set by the person (the user): {words}"
