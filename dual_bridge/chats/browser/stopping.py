"""Pressing the site's own Stop."""

import contextlib

import trio

from dual_bridge.chats.browser.attached import AttachedTab
from dual_bridge.chrome.connection import CdpError

_PRESS_AGAIN_S = 1


async def stop(attached: AttachedTab, wait_s: float) -> bool:
    """Say whether Stop was pressed within `wait_s`. The attempt goes on after that."""
    if not (live := attached.turns.live):
        return False
    pressed = trio.Event()
    attached.in_background(press_stop, attached, pressed)
    with trio.move_on_after(wait_s):
        await pressed.wait()
    return live.stop_pressed


async def press_stop(attached: AttachedTab, pressed: trio.Event) -> None:
    """Press the site's Stop as soon as it appears, and again while the site ignores it."""
    tab, turns, live = attached.tab, attached.turns, attached.turns.live
    with trio.move_on_after(attached.settings.timeouts.injection_s), tab.painting():
        while turns.live is live:
            clicked = False
            with contextlib.suppress(CdpError):
                clicked = await tab.script.call("pressStop") is True
            if not live:
                break
            if clicked:
                live.stop_pressed = True
                live.changes.announce()
            elif live.stop_pressed:
                turns.give_up()
            await live.changes.until(lambda: live.outcome, _PRESS_AGAIN_S if clicked else 0.03)
            if clicked:
                pressed.set()
    pressed.set()
