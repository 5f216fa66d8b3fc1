"""OpenAI's Chat Completions."""

from dual_bridge.provider.tools import Call
from dual_bridge.provider.verdict import Served
from dual_bridge.server.content import read_content
from dual_bridge.server.dialects.dialect import Dialect, Json, frame
from dual_bridge.server.failure import Failure
from dual_bridge.server.field import Field
from dual_bridge.server.request import past_call

# A comment keeps most clients waiting. DeepSeek Harness and Qwen Code count only real deltas.
_COMMENT = b": keep-alive\n\n"
_BLANK_REASONING_EVERY = 10
_DONE = b"data: [DONE]\n\n"


class ChatCompletions(Dialect):
    ID_PREFIX = "chatcmpl-"

    @property
    def _legacy(self) -> bool:
        """`functions` came before `tools`, and has one call, with no id."""
        return self.request.fields.holds("functions") and not self.request.fields.holds("tools")

    def read(self) -> None:
        request, fields = self.request, self.request.fields
        request.refuse_unless("n", 1)
        request.refuse_unless("logprobs", False)
        request.refuse_unless("top_logprobs", 0)
        request.refuse_unless("modalities", ["text"])
        request.refuse_unless("audio")
        for message in fields["messages"].items(required=True):
            self._read_message(message)
        for tool in fields["functions"].items() if self._legacy else ():
            request.add_tool(tool, "parameters")
        for tool in fields["tools"].items():
            if (kind := tool["type"].text("function")) == "function":
                request.add_tool(tool["function"], "parameters")
            else:
                request.leave_out_tool(kind)
        legacy_choice = fields.holds("function_call") and not fields.holds("tool_choice")
        self._read_choice(fields["function_call" if legacy_choice else "tool_choice"])
        form = fields["response_format"]
        request.set_output(form, form["json_schema"]["schema"])

    def _read_message(self, message: Field) -> None:
        roles = ("system", "developer", "user", "assistant", "tool", "function")
        role, content = message["role"].one_of(*roles), read_content(message["content"])
        if role in ("system", "developer"):
            self.request.add_system(content)
        elif role == "user":
            self.request.add_user(content)
        elif role == "assistant":
            calls = [_call(each, each["id"].text("")) for each in message["tool_calls"].items()]
            if message.holds("function_call"):
                calls.append(_function(message["function_call"], ""))
            self.request.add_assistant(content, calls)
        else:
            self.request.add_result(message["tool_call_id"].text(""), content)

    def _read_choice(self, choice: Field) -> None:
        only: list[str] = []
        if not isinstance(choice.value, dict) or not choice.value:
            mode = Field(choice.value or None, choice.path)
        elif choice.holds("allowed_tools"):
            allowed = choice["allowed_tools"]
            mode = allowed["mode"]
            only = [tool["function"]["name"].text() for tool in allowed["tools"].items()]
        else:
            mode = Field("required")
            only = [(choice["function"] if choice.holds("function") else choice)["name"].text()]
        parallel = self.request.fields["parallel_tool_calls"].flag(True) and not self._legacy
        self.request.choose_tools(choice, mode, only, parallel=parallel)

    def body(self, served: Served) -> Json:
        choice = {"index": 0, "message": self._message(served), "finish_reason": self._why(served)}
        body = self._object("chat.completion", [choice])
        return {**body, "usage": _usage(served), **self.remarks(served)}

    def keep_alive(self, beat: int) -> bytes:
        blank = beat % _BLANK_REASONING_EVERY == 0
        return _COMMENT + (frame(self._chunk({"reasoning_content": " "})) if blank else b"")

    def ending(self, served: Served) -> bytes:
        delta = self._message(served)
        for index, call in enumerate(delta.get("tool_calls", ())):
            call["index"] = index
        # Some clients take only one kind of content from a chunk.
        thought = delta.pop("reasoning_content", None)
        chunks = [self._chunk({"reasoning_content": thought})] if thought else []
        chunks += [
            self._chunk(delta),
            {**self._chunk({}, self._why(served)), **self.remarks(served)},
        ]
        if self.request.fields.holds("stream_options.include_usage"):
            # Not in a chunk of its own: callers may read `choices[0]` of each.
            chunks[-1]["usage"] = _usage(served)
        return b"".join(map(frame, chunks)) + _DONE

    def failing(self, failure: Failure) -> bytes:
        return frame(failure.body) + _DONE

    def _message(self, served: Served) -> Json:
        message: Json = {"role": "assistant", "content": served.text or None}
        if served.reasoning:
            message["reasoning_content"] = served.reasoning
        made = [(c.id, {"name": c.name, "arguments": c.arguments_json}) for c in served.calls]
        if made and self._legacy:
            message["function_call"] = made[0][1]
        elif made:
            message["tool_calls"] = [{"id": i, "type": "function", "function": f} for i, f in made]
        return message

    def _why(self, served: Served) -> str:
        return "stop" if not served.calls else "function_call" if self._legacy else "tool_calls"

    def _chunk(self, delta: Json, finish_reason: str | None = None) -> Json:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return self._object("chat.completion.chunk", [choice])

    def _object(self, kind: str, choices: list[Json]) -> Json:
        head = {"id": self.id, "object": kind, "created": self.created}
        return {**head, "model": self.request.model, "choices": choices}


def _call(call: Field, call_id: str) -> Call:
    if call.holds("custom"):
        return Call(
            call["custom"]["name"].text(), {"input": call["custom"]["input"].value}, call_id
        )
    return _function(call["function"], call_id)


def _function(function: Field, call_id: str) -> Call:
    name, arguments = function["name"].text(), function["arguments"]
    if isinstance(arguments.value, dict):
        return Call(name, arguments.value, call_id)
    return past_call(name, arguments.text(""), call_id)


def _usage(served: Served) -> Json:
    given, made = served.input_tokens, served.output_tokens
    return {"prompt_tokens": given, "completion_tokens": made, "total_tokens": given + made}
