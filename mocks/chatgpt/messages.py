"""What ChatGPT's three formats share: the message, and the errors."""

import time

from ..script import Fail, Http
from ..wire import CHALLENGE, Json, compact, new_id

DONE = b"data: [DONE]\n\n"
FINISHED = "finished_successfully"


def message(role: str, text: str = "", **fields: object) -> Json:
    return {
        "id": new_id(),
        "author": {"role": role, "name": None, "metadata": {}},
        "create_time": time.time(),
        "content": {"content_type": "text", "parts": [text]},
        "status": FINISHED,
        "end_turn": None,
        "weight": 1.0,
        "metadata": {},
        "recipient": "all",
        "channel": None,
        **fields,
    }


def research(answer: str, report: str | None = None) -> list[Json]:
    """The messages that start deep research. In the history, its widget's state has the report."""
    hidden = {"is_visually_hidden_from_conversation": True}
    app: Json = {"html_asset_pointer": "internal://deep-research"}
    if report is not None:
        state = {"status": "completed", "report_message": message("assistant", report)}
        app["widget_state"] = compact(state)
    call = {"recipient": "api_tool.call_tool", "end_turn": False, "metadata": {"chatgpt_sdk": app}}
    silent = {**hidden, "chatgpt_sdk_suppressed_response": True}
    return [
        message("assistant", "{}", channel="commentary", **call),
        message("tool", "A widget is shown.", metadata=hidden),
        message("assistant", id=answer, end_turn=True, metadata=silent),
    ]


def refusal(step: Fail) -> Http | None:
    status, detail = {
        "login": (401, {"message": "The session has ended.", "code": "token_expired"}),
        "too-long": (413, {"message": "Too long.", "code": "message_length_exceeds_limit"}),
        "cap": (429, {"message": "Later.", "code": "model_cap_exceeded", "clears_in": step.wait_s}),
        "error": (500, "Something went wrong."),
    }.get(step.kind, (0, ""))
    if step.kind == "check":
        return CHALLENGE
    return Http(status, compact({"detail": detail})) if status else None


def stream_error(step: Fail, conversation: str, answer: str | None) -> Json:
    if step.kind == "blocked":
        verdict = {"flagged": True, "blocked": True, "should_disable_conversation": False}
        return {
            "type": "moderation",
            "conversation_id": conversation,
            "message_id": answer or new_id(),
            "is_completion": answer is not None,
            "moderation_response": {**verdict, "disclaimers": []},
        }
    text, code = {
        "cap": ("Вы достигли лимита сообщений.", "usage_limit"),
        "too-long": ("This conversation is too long.", "conversation_too_large"),
    }.get(step.kind, ("Something went wrong.", None))
    return {"message": None, "conversation_id": conversation, "error": text, "error_code": code}
