"""Following a live turn to its end: its previews, its deadlines, and the page as a fallback."""

import math
from collections.abc import Callable

import trio

from dual_bridge.chats.browser.live import LiveTurn
from dual_bridge.chats.browser.page_turn import PageTurn
from dual_bridge.chats.browser.turns import Turns
from dual_bridge.chrome.tab import Tab
from dual_bridge.config.settings import Settings
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.turn import Answer
from dual_bridge.sites.profile import Profile


async def follow(
    live: LiveTurn,
    turns: Turns,
    tab: Tab,
    profile: Profile,
    settings: Settings,
    show: Callable[[Answer], None],
) -> None:
    async with trio.open_nursery() as nursery:
        nursery.start_soon(_show_previews, live, turns, 1 / settings.ui.updates_per_second, show)
        nursery.start_soon(PageTurn(live, turns, tab, profile, settings.timeouts).read)
        await _keep_deadlines(live, turns, tab, settings)
        nursery.cancel_scope.cancel()


async def _show_previews(
    live: LiveTurn, turns: Turns, interval: float, show: Callable[[Answer], None]
) -> None:
    shown = None
    while True:
        await live.changes.until(lambda: live.unshown and live.real)
        live.unshown = False
        if not live.outcome and (answer := turns.preview(live)) != shown:
            show(shown := answer)
        # The first words should not wait behind an empty preview.
        await trio.sleep(interval if shown and (shown.text or shown.reasoning) else interval / 10)


async def _keep_deadlines(live: LiveTurn, turns: Turns, tab: Tab, settings: Settings) -> None:
    timeouts = settings.timeouts
    while not live.outcome:
        resume_s = 0 if live.stop_pressed else timeouts.resume_s
        unproved_s = math.inf if live.real else timeouts.injection_s
        silence = errors.SILENT_TOO_LONG(seconds=f"{timeouts.generation_s:g}")
        blocked = errors.TAB_DIALOG() if tab.dialog else None
        deadline, cause = min(
            (live.began_at + timeouts.turn_s, errors.TURN_TOO_LONG(seconds=f"{timeouts.turn_s:g}")),
            (live.life_at + timeouts.generation_s, blocked or silence),
            (live.life_at + unproved_s, blocked),
            key=lambda entry: entry[0],
        )
        resume_by = math.inf if live.broken_at is None else live.broken_at + resume_s
        now = trio.current_time()
        if now >= resume_by:
            turns.not_resumed(live)
        elif now >= deadline:
            turns.give_up(cause)
        else:
            await live.changes.wait(min(deadline, resume_by) - now)
