"""Anthropic's Messages."""

import dataclasses
import json
from collections.abc import Iterator

from dual_bridge.provider.tools import Call
from dual_bridge.provider.verdict import Served
from dual_bridge.server.content import read_content, read_parts
from dual_bridge.server.dialects.dialect import Dialect, Json, frame
from dual_bridge.server.failure import Failure
from dual_bridge.server.field import Field

_ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
}
_NOT_CONTENT = ("tool_use", "tool_result", "thinking", "redacted_thinking")
_SIGNATURE = "unsigned"  # given an empty one, clients send the reasoning back as text
_FAILED = "The tool reported an error:"


class Messages(Dialect):
    ID_PREFIX = "msg_"

    def read(self) -> None:
        request, fields = self.request, self.request.fields
        request.refuse_state("thread", "container")
        request.refuse_unless("mcp_servers")
        request.add_system(read_content(fields["system"]))
        for message in fields["messages"].items(required=True):
            self._read_message(message)
        for tool in fields["tools"].items():
            if (kind := tool["type"].text("custom")) == "custom":
                request.add_tool(tool, "input_schema")
            else:
                request.leave_out_tool(kind)

        choice = fields["tool_choice"]
        kind = choice["type"].one_of("auto", "none", "any", "tool", default="auto")
        mode = Field("required" if kind in ("any", "tool") else kind)
        only = [choice["name"].text()] if kind == "tool" else []
        parallel = not choice["disable_parallel_tool_use"].flag(False)
        request.choose_tools(choice, mode, only, parallel=parallel)
        beta = fields.holds("output_format")
        form = fields["output_format"] if beta else fields["output_config"]["format"]
        request.set_output(form, form["schema"])

    def _read_message(self, message: Field) -> None:
        role, given = message["role"].one_of("user", "assistant", "system"), message["content"]
        if isinstance(given.value, str):
            given = Field([{"type": "text", "text": given.value}], given.path)
        blocks = [(block["type"].text(), block) for block in given.items()]
        content = read_parts((b for kind, b in blocks if kind not in _NOT_CONTENT), given.path)
        if role == "system":
            self.request.add_system(content)
        elif role == "assistant":
            uses = (block for kind, block in blocks if kind == "tool_use")
            calls = [Call(b["name"].text(), b["input"].object(), b["id"].text()) for b in uses]
            self.request.add_assistant(content, calls, join=True)
        else:
            for block in (block for kind, block in blocks if kind == "tool_result"):
                result = read_content(block["content"])
                if block["is_error"].flag(False):
                    result = dataclasses.replace(result, texts=(_FAILED, *result.texts))
                self.request.add_result(block["tool_use_id"].text(), result)
            if content.texts or content.files:
                self.request.add_user(content)

    def body(self, served: Served) -> Json:
        message = self._message(list(self._blocks(served)))
        return {**message, **_stop(served), "usage": _usage(served), **self.remarks(served)}

    def opening(self) -> bytes:
        return _event("message_start", message=self._message([]))

    def keep_alive(self, beat: int) -> bytes:
        return _event("ping")

    def ending(self, served: Served) -> bytes:
        events = []
        for index, block in enumerate(self._blocks(served)):
            if (kind := block["type"]) == "tool_use":
                empty = {**block, "input": {}}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            else:
                empty, delta = {**block, kind: ""}, {"type": f"{kind}_delta", kind: block[kind]}
            events += [
                _event("content_block_start", index=index, content_block=empty),
                _event("content_block_delta", index=index, delta=delta),
            ]
            if kind == "thinking":
                signed = {"type": "signature_delta", "signature": _SIGNATURE}
                events.append(_event("content_block_delta", index=index, delta=signed))
            events.append(_event("content_block_stop", index=index))
        last = {"delta": _stop(served), "usage": _usage(served), **self.remarks(served)}
        return b"".join([*events, _event("message_delta", **last), _event("message_stop")])

    def failing(self, failure: Failure) -> bytes:
        return frame(self.error(failure)[1], "error")

    @classmethod
    def error(cls, failure: Failure) -> tuple[int, Json]:
        kind = _ERROR_TYPES.get(failure.status, "invalid_request_error")
        error = {**failure.body["error"], "type": kind}
        if error["param"] == "thread":  # on this code, the SDK goes on with the whole history
            error["details"] = {"error_code": "thread_unsupported_request"}
        return failure.status, {"type": "error", "error": error}

    def _message(self, content: list[Json]) -> Json:
        return {
            "id": self.id,
            "type": "message",
            "role": "assistant",
            "model": self.request.model,
            "content": content,
            "stop_reason": None,
            "stop_sequence": None,
            "usage": _usage(Served("")),
        }

    def _blocks(self, served: Served) -> Iterator[Json]:
        unwanted = self.request.fields.object().get("thinking") == {"type": "disabled"}
        if served.reasoning and not unwanted:
            yield {"type": "thinking", "thinking": served.reasoning, "signature": _SIGNATURE}
        if served.text:
            yield {"type": "text", "text": served.text}
        for call in served.calls:
            yield {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}


def _event(kind: str, /, **data: object) -> bytes:
    return frame({"type": kind, **data}, kind)


def _stop(served: Served) -> Json:
    return {"stop_reason": "tool_use" if served.calls else "end_turn", "stop_sequence": None}


def _usage(served: Served) -> Json:
    return {"input_tokens": served.input_tokens, "output_tokens": served.output_tokens}
