"""What the screen shows when a site takes an answer back, or cannot be stopped."""

import math

from tests.engine.fake import Reply
from tests.engine.test_amending import WITHDRAWN
from tests.tui.driver import Chats, bridge, on_asyncio


@on_asyncio
async def test_a_withdrawn_answer_leaves_the_screen_and_an_unpressed_stop_is_named(home):
    chats = Chats()
    qwen = chats["qwen"]
    qwen.script("A secret", Reply(previews=("Ha", "Half"), answer_s=math.inf))
    qwen.stop_presses = False
    async with bridge(home, chats, size=(200, 30)) as person:
        await person.sends("-1 hi", "A secret")
        chats.do(qwen.amend, qwen.turn_ids[0], WITHDRAWN)
        await person.until(lambda: "A secret" not in person.screen)
        await person.sees("CONTENT_BLOCKED")

        person.paste("-1 again")
        person.press("enter")
        await person.sees("Half")
        person.press("f4")
        await person.sees("was not pressed")
