"""An answer that the site takes back is served to no one, and is not built on."""

import trio

from tests.engine.test_amending import WITHDRAWN
from tests.provider.site import ask


async def test_a_retry_gets_the_failure_and_a_follow_up_a_fresh_chat(sites, autojump_clock):
    qwen = sites["qwen"]
    async with sites.provider() as provider:
        answer = await ask(provider, "Hi")
        qwen.amend(qwen.turn_ids[0], WITHDRAWN)
        await trio.sleep(1)
        assert await ask(provider, "Hi", retry=True) == "CONTENT_BLOCKED"
        await ask(provider, "Hi", answer, "More")
    assert len(qwen.sent) == len(set(qwen.urls)) == 2


async def test_a_caller_that_still_waits_gets_the_failure(sites, autojump_clock):
    qwen = sites["qwen"]
    qwen.guest = True  # it gives no address, for which the provider waits a moment

    async def withdraw():
        await trio.sleep(1)
        qwen.amend(qwen.turn_ids[0], WITHDRAWN)

    async with sites.provider() as provider, trio.open_nursery() as nursery:
        nursery.start_soon(withdraw)
        assert await ask(provider, "Hi") == "CONTENT_BLOCKED"
