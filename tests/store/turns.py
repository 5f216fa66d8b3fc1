"""Turns for tests, with everything but the point of the test filled in."""

import time

from dual_bridge.core.turn import Turn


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
    return Turn(prompt=prompt, text=text, **{**usual, **fields})
