"""A caller's messages as the one text that a composer takes."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from dual_bridge.provider import teaching
from dual_bridge.provider.calls import defuse
from dual_bridge.provider.transcript import Message, Transcript
from dual_bridge.provider.uploads import upload_names

_RULE = "====="
_FRESH = "Below is a conversation in which you are the assistant."
_CONTINUED = "Below are the new messages of this conversation."
_PARTS = "Each part begins with a line that begins with {rule}"
_ANSWER = "Answer message {number}, the newest from the human. All other parts are context."
_ANSWER_EARLIER = (
    "These are context only. Answer the newest message from the human, sent earlier in this chat."
)
_GO_ON = "Use the results to go on with the newest request from the human."
_NO_HUMAN = "The human has written nothing. Respond to the parts above."
_ONLY_THE_ANSWER = "Reply with the assistant's next message alone, without a heading line."


def compose(
    transcript: Transcript, known: int, context_openings: Sequence[str], taught: str | None = None
) -> str:
    """The prompt for a conversation that already holds the first `known` messages.

    `taught` is the digest of the tools that the conversation has been taught.
    """
    openings = tuple(filter(None, context_openings))
    tools, numbered = transcript.tools, list(enumerate(transcript.messages, start=1))
    newest = max((n for n, message in numbered if _has_human(message, openings)), default=0)
    new = numbered[known:]
    system = "" if known else transcript.system
    demands = teaching.demands(tools, transcript.output)
    if taught and not tools.offered:
        demands.append(teaching.NO_TOOLS)
    if not system and not demands and len(new) == 1 and new[0][0] == newest:
        message = new[0][1]
        if message.text.strip() and not any(_is_context(p, openings) for p in message.parts):
            return message.text

    parts = [("system instructions", system)] if system else []
    if tools.callable and tools.digest != taught:
        parts.append(("client tools", teaching.lesson(tools, replaces=taught is not None)))
    names = upload_names(file for _, message in new for file in message.files)
    for number, message in new:
        for label, text in _sections(message, openings):
            mark = ", the one to answer" if (number, label) == (newest, "human") else ""
            parts.append((f"message {number}: {label}{mark}", text))
        if message.files:
            listed = "\n".join(names[file] for file in message.files)
            parts.append((f"message {number}: attached files", listed))

    task = [_ANSWER.format(number=newest) if newest > known else _ANSWER_EARLIER]
    if any(message.result_of for number, message in new if number > newest):
        task = [teaching.ONLY_THESE_RAN, _GO_ON]
    elif not newest:
        task = [_NO_HUMAN]
    parts.append(("your task", " ".join([*task, _ONLY_THE_ANSWER, *demands])))

    # No text can hold the digest of itself, so none can pass for another part.
    taken = any(_RULE in text for _, text in parts)
    rule = f"{_RULE}{transcript.digest[:12]}" if taken else _RULE
    opening = f"{_CONTINUED if known else _FRESH} {_PARTS.format(rule=rule)}"
    return "\n\n".join([opening, *(f"{rule} {heading}\n{text}" for heading, text in parts)])


def _is_context(part: str, openings: tuple[str, ...]) -> bool:
    return part.lstrip().startswith(openings)


def _has_human(message: Message, openings: tuple[str, ...]) -> bool:
    parts = [part for part in message.parts if part.strip()]
    wrote = any(not _is_context(part, openings) for part in parts)
    return message.role == "user" and (wrote or (bool(message.files) and not parts))


def _sections(message: Message, openings: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if message.role == "assistant":
        calls = map(teaching.written, message.calls)
        yield "assistant", "\n".join(filter(None, (message.text, *calls)))
    elif message.result_of:
        number, name = message.result_of
        yield f"result of {name}", f"[RESULT {number}]\n{defuse(message.text)}\n[/RESULT]"
    elif message.role == "tool":
        yield "tool result (context)", defuse(message.text)
    else:
        parts = (part for part in message.parts if part.strip())
        for context, group in groupby(parts, lambda part: _is_context(part, openings)):
            text = "\n".join(group)
            yield ("context", defuse(text)) if context else ("human", text)
