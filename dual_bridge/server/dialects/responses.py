"""OpenAI's Responses, without stored state.

Codex resends after any status but 400, and after any `response.failed` but two codes.
"""

import itertools
from collections.abc import Iterator

from dual_bridge.core.errors import serve as errors
from dual_bridge.core.model import new_id
from dual_bridge.provider.tools import Call
from dual_bridge.provider.verdict import Served
from dual_bridge.server.content import Content, read_content
from dual_bridge.server.dialects.dialect import Dialect, Json, frame
from dual_bridge.server.failure import TURN_FAILED, Failure
from dual_bridge.server.field import Field
from dual_bridge.server.request import Request, past_call

_ECHOED: Json = {"tools": [], "tool_choice": "auto", "parallel_tool_calls": True}


class Responses(Dialect):
    ID_PREFIX = "resp_"

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._numbers = itertools.count()

    def read(self) -> None:
        request, fields = self.request, self.request.fields
        request.refuse_state(
            "previous_response_id", "conversation", "prompt", "store", "background"
        )
        request.refuse_unless("top_logprobs", 0)
        request.add_system(Content((fields["instructions"].text(""),)))
        if isinstance(fields["input"].value, str):
            request.add_user(read_content(fields["input"]))
        else:
            for item in fields["input"].items():
                self._read_item(item)
        self._read_tools(fields["tools"])
        self._read_choice(fields["tool_choice"])
        request.set_output(fields["text"]["format"], fields["text"]["format"]["schema"])

    def _read_item(self, item: Field) -> None:
        request = self.request
        match kind := item["type"].text("message" if item.holds("role") else "item_reference"):
            case "message":
                role = item["role"].one_of("system", "developer", "user", "assistant")
                content = read_content(item["content"])
                if role == "assistant":
                    request.add_assistant(content, (), join=True)
                elif role == "user":
                    request.add_user(content)
                else:
                    request.add_system(content)
            case "function_call":
                call = past_call(_name(item), item["arguments"].text(""), item["call_id"].text())
                request.add_assistant(Content(), [call], join=True)
            case "custom_tool_call":
                call = Call(_name(item), {"input": item["input"].text()}, item["call_id"].text())
                request.add_assistant(Content(), [call], join=True)
            case "function_call_output" | "custom_tool_call_output":
                request.add_result(item["call_id"].text(), read_content(item["output"]))
            case "reasoning" | "web_search_call":
                pass  # a model's own steps towards the message that follows
            case "item_reference" | "compaction":
                raise Failure(400, errors.NO_STATE(param=f"{item.path}.id"))
            case _:
                raise Failure(400, errors.BAD_PART(param=item.path, kind=f"`{kind[:40]}`"))

    def _read_tools(self, tools: Field, namespace: str = "") -> None:
        for tool in tools.items():
            kind = tool["type"].text()
            if kind in ("function", "custom"):
                self.request.add_tool(tool, "parameters" if kind == "function" else None, namespace)
            elif kind == "namespace" and not namespace:
                self._read_tools(tool["tools"], tool["name"].text())
            else:
                self.request.leave_out_tool(kind)

    def _read_choice(self, choice: Field) -> None:
        mode, only = choice, []
        if isinstance(choice.value, dict):
            if choice["type"].one_of("function", "custom", "allowed_tools") == "allowed_tools":
                mode = choice["mode"]
                only = [_name(tool) for tool in choice["tools"].items() if tool.holds("name")]
            else:
                mode, only = Field("required"), [_name(choice)]
        parallel = self.request.fields["parallel_tool_calls"].flag(True)
        self.request.choose_tools(choice, mode, only, parallel=parallel)

    def body(self, served: Served) -> Json:
        usage = {
            "input_tokens": served.input_tokens,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": served.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": served.input_tokens + served.output_tokens,
        }
        output = list(self._items(served))
        return self._response("completed", output=output, usage=usage, **self.remarks(served))

    def opening(self) -> bytes:
        return self._event("created", response=self._response("in_progress"))

    def keep_alive(self, beat: int) -> bytes:
        return self._event("in_progress", response=self._response("in_progress", tools=[]))

    def ending(self, served: Served) -> bytes:
        response = self.body(served)
        events = [e for n, item in enumerate(response["output"]) for e in self._streamed(n, item)]
        return b"".join(events) + self._event("completed", response=response)

    def failing(self, failure: Failure) -> bytes:
        error = failure.body["error"]
        code = error["code"] if error["code"] == errors.CONTEXT_TOO_LONG.code else "invalid_prompt"
        response = self._response("failed", error={"code": code, "message": error["message"]})
        # OpenAI's SDK raises only for an `error` beside the response.
        return self._event("failed", response=response, error=error)

    @classmethod
    def error(cls, failure: Failure) -> tuple[int, Json]:
        return 400 if failure.status == TURN_FAILED else failure.status, failure.body

    def _response(self, status: str, **more: object) -> Json:
        given = self.request.fields
        return {
            "id": self.id,
            "object": "response",
            "created_at": self.created,
            "model": self.request.model,
            "status": status,
            "output": [],
            "error": None,
            "incomplete_details": None,
            "store": False,
            **{key: given[key].value if given.holds(key) else v for key, v in _ECHOED.items()},
            **more,
        }

    def _items(self, served: Served) -> Iterator[Json]:
        if served.reasoning:
            summary = [{"type": "summary_text", "text": served.reasoning}]
            yield {"type": "reasoning", "id": f"rs_{new_id()}", "summary": summary}
        if served.text:
            content = [{"type": "output_text", "text": served.text, "annotations": []}]
            head = {"type": "message", "id": f"msg_{new_id()}", "role": "assistant"}
            yield {**head, "status": "completed", "content": content}
        for call in served.calls:
            tool = self.request.tools.find(call.name)
            assert tool is not None
            item: Json = {"id": f"fc_{new_id()}", "call_id": call.id, "name": tool.name}
            if tool.namespace:
                item["namespace"] = tool.namespace
            if tool.freeform:
                item |= {"type": "custom_tool_call", "input": call.arguments["input"]}
            else:
                item |= {"type": "function_call", "arguments": call.arguments_json}
            yield {**item, "status": "completed"}

    def _streamed(self, index: int, item: Json) -> Iterator[bytes]:
        """An item as clients expect to see it grow: empty, one delta, done."""
        at: Json = {"item_id": item["id"], "output_index": index}
        if item["type"] in ("message", "reasoning"):
            key, holder, stem = ("content", "content_part", "output_text")
            if item["type"] == "reasoning":
                key, holder, stem = ("summary", "reasoning_summary_part", "reasoning_summary_text")
            part = item[key][0]
            at[f"{key}_index"] = 0
            yield self._event("output_item.added", output_index=index, item={**item, key: []})
            yield self._event(f"{holder}.added", **at, part={**part, "text": ""})
            yield self._event(f"{stem}.delta", **at, delta=part["text"], logprobs=[])
            yield self._event(f"{stem}.done", **at, text=part["text"], logprobs=[])
            yield self._event(f"{holder}.done", **at, part=part)
        else:
            key = "arguments" if item["type"] == "function_call" else "input"
            yield self._event("output_item.added", output_index=index, item={**item, key: ""})
            yield self._event(f"{item['type']}_{key}.delta", **at, delta=item[key])
            whole = {key: item[key], "name": item["name"]}
            yield self._event(f"{item['type']}_{key}.done", **at, **whole)
        yield self._event("output_item.done", output_index=index, item=item)

    def _event(self, kind: str, /, **data: object) -> bytes:
        name = f"response.{kind}"
        return frame({"type": name, "sequence_number": next(self._numbers), **data}, name)


def _name(item: Field) -> str:
    return ".".join(filter(None, (item["namespace"].text(""), item["name"].text())))
