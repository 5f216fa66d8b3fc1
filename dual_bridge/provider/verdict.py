"""What a turn is to its caller: an answer, a reason to ask again, or a failure."""

import dataclasses
import json
import re
from dataclasses import dataclass

from dual_bridge.core.errors import serve as errors
from dual_bridge.core.notes import serve as notes
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.plain import well_formed
from dual_bridge.core.turn import Answer, Outcome, TurnState
from dual_bridge.provider import teaching
from dual_bridge.provider.calls import Found, find_calls, native_calls
from dual_bridge.provider.lenient_json import BadJson, read_whole
from dual_bridge.provider.schema import Schema
from dual_bridge.provider.tools import Call, Toolset
from dual_bridge.provider.transcript import Transcript

_SWALLOWED = re.compile(r"\bTool ([\w.-]{1,100}) does not exists\b")
_FENCE_LINE = re.compile(r"^ {0,3}`{3,}+\w*+[ \t\r]*+$", re.MULTILINE)


@dataclass(frozen=True)
class Served:
    """A final answer, checked against the request. `model` is what the site says wrote it."""

    text: str
    model: str | None = None
    notes: tuple[Note, ...] = ()
    calls: tuple[Call, ...] = ()
    reasoning: str = ""
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Reask:
    """`prompt` asks for a better answer; `problem` is the failure if none comes."""

    prompt: str
    problem: Problem


class _Unusable(Exception):
    """Its argument says why, in words for the model."""


def runs_away(answer: Answer, tools: Toolset) -> bool:
    """Whether an answer in progress has made its calls and will add nothing of use."""
    return tools.callable and _found(answer, tools).runaway


def judge(
    turn: Outcome, transcript: Transcript, *, cut_off: bool = False
) -> Served | Reask | Problem:
    """`cut_off` says that we stopped the turn ourselves, because it ran away."""
    tools, output = transcript.tools, transcript.output
    found = _found(turn, tools) if tools.offered else Found(turn.text)
    only_calls = found.calls and turn.error and turn.error.code == errors.NO_TEXT.code
    if turn.state is TurnState.STOPPED:
        if not (cut_off and found.runaway):
            return errors.ABANDONED()
    elif not turn.confirmed or (turn.state is not TurnState.COMPLETED and not only_calls):
        return turn.error or errors.UNCONFIRMED()
    if not turn.text.strip() and not found.calls and not found.fault:
        return errors.NO_TEXT()

    failure, text = errors.BAD_TOOL_CALL, found.text
    try:
        calls = _checked(found, tools)
        if output and not calls:
            failure = errors.BAD_OUTPUT
            text = _structured(turn, output)
    except _Unusable as fault:
        return Reask(teaching.correction(str(fault), tools, output), failure())
    told = (*turn.notes, *[notes.RAN_AWAY()] * found.runaway)
    if tools.offered and turn.tools.ran:
        told += (notes.SITE_TOOLS(names=well_formed(", ".join(turn.tools.ran)[:200])),)
    usage = (turn.usage.input_tokens, turn.usage.output_tokens) if turn.usage else (0, 0)
    return Served(text, turn.model, told, calls, turn.reasoning, *usage)


def _found(answer: Answer, tools: Toolset) -> Found:
    native = answer.tools
    if not any(tools.find(name) for name, _ in native.calls):
        return find_calls(answer.text, rendered=answer.capture == "dom")
    written = find_calls(native.lead_in)
    if written.calls or written.fault:
        return dataclasses.replace(written, runaway=True)
    # The site refuses a native call, and all that the model says afterwards rests on that.
    return dataclasses.replace(
        native_calls(native.calls), text=written.text.strip(), runaway=native.refused
    )


def _checked(found: Found, tools: Toolset) -> tuple[Call, ...]:
    """All of the calls or none: the model would take a batch that was run in part for done."""
    if tools.choice == "none" and (found.calls or found.fault):
        raise _Unusable("it tried to call a tool")
    if found.fault:
        raise _Unusable(found.fault)
    if not found.calls and tools.callable:
        if tools.choice == "required":
            raise _Unusable("it made no call")
        if any(tools.find(name) for name in _SWALLOWED.findall(found.text)):
            raise _Unusable("a client tool was called as a built-in one, and not in plain text")
    if len(found.calls) > 1 and not tools.parallel:
        raise _Unusable("it made more than one call")
    calls = []
    for call in found.calls:
        tool = tools.find(call.name)
        if tool is None:
            names = ", ".join(each.full_name for each in tools.offered)
            raise _Unusable(f"no client tool is named {call.name[:100]!r}; there are {names}")
        if tools.only and tool.full_name not in tools.only:
            raise _Unusable(f"{tool.full_name} may not be called now")
        if violation := tool.parameters.violation(call.arguments):
            raise _Unusable(f"the arguments of {tool.full_name} break its schema: {violation}")
        calls.append(Call(tool.full_name, call.arguments))
    return tuple(calls)


def _structured(answer: Answer, output: Schema) -> str:
    """The JSON of the whole answer, or of its only code block."""
    pieces = _FENCE_LINE.split(answer.text)
    fenced = len(pieces) == 3 and not pieces[0].lstrip().startswith(("{", "["))
    if not fenced and answer.capture == "dom":
        raise _Unusable("the JSON did not stand in one code block")
    try:
        value = read_whole(pieces[1] if fenced else answer.text)
    except BadJson as error:
        raise _Unusable(error.reason) from None
    if violation := output.violation(value):
        raise _Unusable(f"the JSON breaks the schema: {violation}")
    return json.dumps(value, ensure_ascii=False)
