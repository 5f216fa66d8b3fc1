"""A request as a codec reads it, whatever its dialect, until it is a transcript."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any

from dual_bridge.core.errors import serve as errors
from dual_bridge.core.notes import serve as notes
from dual_bridge.core.phrase import Note
from dual_bridge.core.plain import well_formed
from dual_bridge.provider.lenient_json import BadJson, read_whole
from dual_bridge.provider.schema import Schema
from dual_bridge.provider.tools import Call, Choice, Tool, Toolset
from dual_bridge.provider.transcript import Message, Transcript
from dual_bridge.server.content import Content
from dual_bridge.server.failure import Failure
from dual_bridge.server.field import Field
from dual_bridge.server.models import Models

SAMPLING = (
    "temperature",
    "top_p",
    "top_k",
    "min_p",
    "frequency_penalty",
    "presence_penalty",
    "repetition_penalty",
    "logit_bias",
    "seed",
    "stop",
    "stop_sequences",
    "reasoning_effort",
    "reasoning.effort",
    "output_config.effort",
    "verbosity",
    "text.verbosity",
)
_MODES: tuple[Choice, ...] = ("auto", "none", "required")
_ANY_OBJECT = {"type": "object"}
_ONE_TEXT = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}


class Request:
    """Fields that no codec asks for, such as token limits and bookkeeping, are ignored."""

    def __init__(self, raw: bytes, models: Models, *, ignore_sampling: bool) -> None:
        try:
            fields = json.loads(well_formed(json.dumps(json.loads(raw), ensure_ascii=False)))
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise Failure(400, errors.NOT_JSON())
        self.fields = Field(fields)
        self.model = self.fields["model"].text()
        self.stream = self.fields["stream"].flag(False)
        self.tools = Toolset()
        self._choice = models.choice(self.model)
        self._system: list[str] = []
        self._messages: list[Message] = []
        self._results_of: dict[str, tuple[int, str]] = {}
        self._output: Schema | None = None
        self._left_out: dict[str, None] = {}
        self._ignored = [name for name in SAMPLING if self.fields.holds(name)]
        if self._ignored and not ignore_sampling:
            raise Failure(
                400, errors.SAMPLING(param=self._ignored[0], names=_listed(self._ignored))
            )

    @property
    def notes(self) -> list[Note]:
        told = [notes.SAMPLING_IGNORED(names=_listed(self._ignored))] * bool(self._ignored)
        told += [notes.TOOLS_LEFT_OUT(names=_listed([*self._left_out]))] * bool(self._left_out)
        return told

    def refuse_state(self, *names: str) -> None:
        for name in names:
            if self.fields.holds(name) and self.fields[name].value is not False:
                raise Failure(400, errors.NO_STATE(param=name))

    def refuse_unless(self, name: str, *plain: object) -> None:
        """For a field that would change the kind of answer, with the values that do not."""
        if self.fields.holds(name) and self.fields[name].value not in plain:
            raise Failure(400, errors.UNSUPPORTED(param=name))

    def add_system(self, content: Content) -> None:
        self._system.append("\n".join(filter(None, content.texts_only())))

    def add_user(self, content: Content) -> None:
        self._messages.append(Message("user", content.texts, content.files))

    def add_assistant(self, content: Content, calls: Sequence[Call], *, join: bool = False) -> None:
        """`join` is for a dialect in which one answer comes back as several items."""
        before = Message("assistant", ())
        if join and self._messages and self._messages[-1].role == "assistant":
            before = self._messages.pop()
        for number, call in enumerate(calls, start=len(before.calls) + 1):
            self._results_of[call.id] = (number, call.name)
        texts, files = before.parts + content.texts, before.files + content.files
        self._messages.append(Message("assistant", texts, files, (*before.calls, *calls)))

    def add_result(self, call_id: str, content: Content) -> None:
        call = self._results_of.get(call_id)
        self._messages.append(Message("tool", content.texts, content.files, result_of=call))

    def add_tool(self, tool: Field, schema_key: str | None, namespace: str = "") -> None:
        """With no key for its schema, the tool is a freeform one."""
        name, description = tool["name"].text(), tool["description"].text("")
        if schema_key:
            schema = _schema(tool[schema_key])
        else:
            schema = Schema.of(_ONE_TEXT)
            if grammar := tool["format"]["definition"].text(""):
                description += f"\n`input` follows this grammar:\n{grammar}"
        new = Tool(name, description, schema, namespace, freeform=not schema_key)
        self.tools = dataclasses.replace(self.tools, offered=(*self.tools.offered, new))

    def leave_out_tool(self, kind: str) -> None:
        self._left_out[kind[:40]] = None

    def choose_tools(
        self,
        field: Field,
        mode: Field,
        only: Sequence[str] = (),
        *,
        parallel: bool = True,
    ) -> None:
        choice = mode.one_of(*_MODES, default="auto")
        found = [self.tools.find(name) for name in only]
        if None in found or (choice == "required" and not self.tools.offered):
            raise Failure(400, errors.NO_SUCH_TOOL(param=field.path))
        names = tuple(tool.full_name for tool in found if tool)
        self.tools = Toolset(self.tools.offered, choice, names, parallel)

    def set_output(self, form: Field, schema: Field) -> None:
        kind = form["type"].one_of("text", "json_object", "json_schema", default="text")
        if kind != "text":
            self._output = _schema(schema) if kind == "json_schema" else Schema.of(_ANY_OBJECT)

    def transcript(self) -> Transcript:
        system = "\n\n".join(filter(None, self._system))
        if not system.strip() and not any(m.text.strip() or m.files for m in self._messages):
            param = "input" if self.fields["messages"].value is None else "messages"
            raise Failure(400, errors.NOTHING_TO_ANSWER(param=param))
        site, model, effort = self._choice
        messages = tuple(self._messages)
        return Transcript(site, system, messages, self.tools, self._output, model, effort)


def past_call(name: str, arguments: str, call_id: str) -> Call:
    """A call in the history. One that another model made need not be valid JSON."""
    value: Any
    try:
        value = read_whole(arguments or "{}")
    except BadJson:
        value = arguments
    return Call(name, value, call_id)


def _schema(field: Field) -> Schema:
    try:
        return Schema.of(field.object() or _ANY_OBJECT)
    except (ValueError, RecursionError):
        raise Failure(400, errors.BAD_SCHEMA(param=field.path)) from None


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
