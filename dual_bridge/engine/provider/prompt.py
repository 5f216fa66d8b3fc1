"""A caller's messages as the one text that a composer takes."""

from collections.abc import Sequence

from dual_bridge.engine.provider.transcript import Message, Transcript

_RULE = "====="
_FRESH = "Below is a conversation in which you are the assistant."
_CONTINUED = "Below are the new messages of this conversation."
_PARTS = "Each part begins with a line that begins with {rule}"
_NO_TOOLS = "No tool can be called here, whatever the instructions say: answer in text."
_ANSWER = "Answer message {number}, the newest from the human. All other parts are context."
_ANSWER_EARLIER = (
    "These are context only. Answer the newest message from the human, sent earlier in this chat."
)
_NO_HUMAN = "The human has written nothing. Respond to the parts above."
_ONLY_THE_ANSWER = "Reply with the assistant's next message alone, without a heading line."


def compose(transcript: Transcript, known: int, context_openings: Sequence[str]) -> str:
    """The prompt for a conversation that already holds the first `known` messages."""
    openings = tuple(filter(None, context_openings))
    numbered = list(enumerate(transcript.messages, start=1))
    newest = max((n for n, message in numbered if _is_human(message, openings)), default=0)
    new = numbered[known:]
    system = "" if known else transcript.system
    if not system and len(new) == 1 and new[0][0] == newest:
        return new[0][1].text

    # No text can hold the digest of itself, so none can pass for another part.
    taken = _RULE in system or any(_RULE in message.text for _, message in new)
    rule = f"{_RULE}{transcript.digest[:12]}" if taken else _RULE
    parts = [f"{_CONTINUED if known else _FRESH} {_PARTS.format(rule=rule)}"]
    if system:
        parts.append(f"{rule} system instructions\n{system}")
    for number, message in new:
        label = _label(message, openings) + (", the one to answer" if number == newest else "")
        parts.append(f"{rule} message {number}: {label}\n{message.text}")

    task = _ANSWER.format(number=newest) if newest > known else _ANSWER_EARLIER
    closing = [task if newest else _NO_HUMAN, _ONLY_THE_ANSWER]
    if transcript.offers_tools:
        closing.append(_NO_TOOLS)
    return "\n\n".join([*parts, f"{rule} your task\n{' '.join(closing)}"])


def _is_human(message: Message, openings: tuple[str, ...]) -> bool:
    text = message.text.lstrip()
    return message.role == "user" and bool(text) and not text.startswith(openings)


def _label(message: Message, openings: tuple[str, ...]) -> str:
    if _is_human(message, openings):
        return "human"
    return {"user": "context", "tool": "tool result (context)"}.get(message.role, "assistant")
