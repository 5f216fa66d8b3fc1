"""What a chat's previews add up to."""

from dual_bridge.chats.chat import Preview
from dual_bridge.core.turn import Answer


def previewed(updates):
    """The answer as it stood after each preview."""
    latest, answers = {}, []
    for update in updates:
        if isinstance(update, Preview):
            latest[update.turn_id] = update.delta.apply(latest.get(update.turn_id, Answer()))
            answers.append(latest[update.turn_id])
    return answers
