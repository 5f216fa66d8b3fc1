"""The limit on answers at once on one site."""

import subprocess
import sys

import trio
import trio.testing

from dual_bridge.chats.slots import slot
from dual_bridge.core.model import new_id

HOLD = """
import sys, trio
from dual_bridge.chats.slots import slot
async def main():
    async with slot(sys.argv[1], 2, None):
        print(flush=True)
        await trio.sleep_forever()
trio.run(main)
"""


async def test_a_turn_waits_for_another_process_whose_lock_dies_with_it():
    site, waits, entered = new_id(), [], trio.Event()

    async def third():
        async with slot(site, 2, waits.append):
            entered.set()

    other = await trio.lowlevel.open_process(
        [sys.executable, "-c", HOLD, site], stdout=subprocess.PIPE
    )
    try:
        assert await other.stdout.receive_some()
        async with slot(site, 2, waits.append), trio.open_nursery() as nursery:
            nursery.start_soon(third)
            await trio.testing.wait_all_tasks_blocked()
            async with slot(site, 2, None), slot(new_id(), 2, waits.append):
                assert (waits, entered.is_set()) == ([2], False)
            other.kill()
            with trio.fail_after(60):
                await entered.wait()
    finally:
        other.kill()
        await other.wait()
        await other.stdout.aclose()


async def test_a_slot_that_is_never_released_is_waited_for_only_so_long(autojump_clock):
    name = new_id()
    async with slot(name, 1, None), slot(name, 1, lambda _limit: None, patience=3):
        assert trio.current_time() == 3
