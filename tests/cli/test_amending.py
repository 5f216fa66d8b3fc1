"""What a command says when a site takes an answer back, or cannot be stopped."""

import math
import signal

import pytest

from dual_bridge.core.turn import TurnState
from tests.cli.test_headless import QUICK
from tests.engine.fake import Reply
from tests.engine.test_amending import WITHDRAWN


def test_a_withdrawn_answer_is_printed_again_fails_the_command_and_is_not_forwarded(cli, chats):
    def withdraw_while_filling(prompt):
        chats["qwen"].amend(chats["qwen"].turn_ids[0], WITHDRAWN)
        return Reply(fill_s=math.inf)

    chats["chatgpt"].default = withdraw_while_filling
    result = cli("relay", *QUICK, "--json", "hi")
    assert result.ends == [
        (1, TurnState.COMPLETED, None),
        (1, TurnState.FAILED, "CONTENT_BLOCKED"),
        (2, TurnState.STOPPED, None),
    ]
    assert [turn.get("amended") for turn in result.turns] == [None, True, None]
    assert (result.status, chats["chatgpt"].sent) == (1, [])


@pytest.mark.parametrize("pressed", [True, False])
def test_stopped_is_said_only_if_the_sites_stop_was_pressed(cli, chats, pressed):
    class InterruptingClicks(list):
        def append(self, prompt):
            signal.raise_signal(signal.SIGINT)

    chats["qwen"].script(Reply(answer_s=math.inf))
    chats["qwen"].sent, chats["qwen"].stop_presses = InterruptingClicks(), pressed
    result = cli("ask", "--to", "1", "hi")
    assert result.status == 130
    assert ("Stopped." in result.err, "was not pressed" in result.err) == (pressed, not pressed)
