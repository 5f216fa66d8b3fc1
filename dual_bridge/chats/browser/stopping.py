"""Pressing the site's own Stop, only ever during a known turn."""

import contextlib

import trio

from dual_bridge.chats.browser.attached import AttachedTab
from dual_bridge.chats.browser.live import LiveTurn, Requested, Streaming
from dual_bridge.chrome.connection import CdpError

_LOOK_AGAIN_S = 0.03
_PRESS_AGAIN_S = 1


async def stop(attached: AttachedTab, wait_s: float) -> bool:
    """Say whether Stop was pressed within `wait_s`. The attempt goes on after that."""
    if not (live := attached.turns.live):
        return False
    done = trio.Event()
    attached.in_background(_press, attached, live, done)
    with trio.move_on_after(wait_s):
        await done.wait()
    return live.stop_pressed


async def _press(attached: AttachedTab, live: LiveTurn, done: trio.Event) -> None:
    """Press as soon as the button appears, and again while the site ignores it."""
    tab, turns = attached.tab, attached.turns
    with trio.move_on_after(attached.shared.settings.timeouts.injection_s), tab.painting():
        while not live.outcome:
            pressed = False
            streaming = isinstance(live.state, Requested | Streaming)
            with contextlib.suppress(CdpError):
                pressed = await tab.script.call("pressStop", streaming) is True
            if pressed:
                live.note_stop()
                await live.changes.until(lambda: live.outcome, _PRESS_AGAIN_S)
                done.set()
            elif live.stop_pressed and not live.outcome:
                turns.give_up()
            else:
                await live.changes.until(lambda: live.outcome, _LOOK_AGAIN_S)
    done.set()
