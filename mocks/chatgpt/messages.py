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
