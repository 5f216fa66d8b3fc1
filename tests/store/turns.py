"""Turns for tests, with everything but the point of the test filled in."""

import time

from dual_bridge.core.prompt import Prompt
from dual_bridge.core.turn import Answer, Turn


def turn(prompt="hello", text="hi", **fields):
    usual = {
        "conversation_id": "c0ffee0000000001",
        "window": 1,
        "site": "qwen",
        "source": "user-ui",
        "state": "completed",
        "confirmed": fields.get("state", "completed") == "completed",
        "created_at": time.time(),
    }
    answer = {name: fields.pop(name) for name in Answer.model_fields if name in fields}
    return Turn(
        prompt=Prompt(text=prompt), answer=Answer(text=text, **answer), **{**usual, **fields}
    )
