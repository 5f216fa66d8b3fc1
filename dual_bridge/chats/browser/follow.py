"""Following a live turn to its end: its previews, its deadlines, and the page as a fallback."""

import math
from collections.abc import Callable

import trio

from dual_bridge.chats.browser.live import AwaitingResume, LiveTurn, Slept
from dual_bridge.chats.browser.page_turn import PageTurn
from dual_bridge.chats.browser.turns import Turns
from dual_bridge.chrome.tab import Tab
from dual_bridge.config.settings import Settings, Timeouts
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.turn import Answer

_TICK_S = 0.25  # a wait that overruns this shows that the process was suspended


async def follow(
    live: LiveTurn,
    turns: Turns,
    tab: Tab,
    settings: Settings,
    show: Callable[[Answer], None],
    is_challenged: Callable[[], bool],
) -> None:
    async with trio.open_nursery() as nursery:
        nursery.start_soon(_show_previews, live, turns, 1 / settings.ui.updates_per_second, show)
        nursery.start_soon(PageTurn(live, turns, tab, settings.timeouts).read)
        await _keep_deadlines(live, turns, tab, settings.timeouts, is_challenged)
        nursery.cancel_scope.cancel()


async def _show_previews(
    live: LiveTurn, turns: Turns, interval: float, show: Callable[[Answer], None]
) -> None:
    shown = None
    while True:
        await live.changes.until(lambda: live.preview_due and live.accepted)
        live.preview_due = False
        answer = turns.preview(live)
        if (live.key or live.from_page) and not live.outcome and answer != shown:
            show(shown := answer)
        # The first words should not wait behind an empty preview.
        await trio.sleep(interval if shown and (shown.text or shown.reasoning) else interval / 10)


async def _keep_deadlines(
    live: LiveTurn, turns: Turns, tab: Tab, timeouts: Timeouts, is_challenged: Callable[[], bool]
) -> None:
    """Time asleep is not the site's silence: what it sent meanwhile is still waiting to be read."""
    now = trio.current_time()
    while not live.outcome:
        state = live.state
        resume_s = 0 if live.stop_pressed else timeouts.resume_s
        unaccepted_s = math.inf if live.accepted else timeouts.injection_s
        blocked = errors.TAB_DIALOG() if tab.dialog else None
        if isinstance(state, AwaitingResume) and now >= state.since + resume_s:
            turns.not_resumed(live, state)
        elif now >= live.began_at + timeouts.turn_s:
            turns.give_up(errors.TURN_TOO_LONG(seconds=f"{timeouts.turn_s:g}"))
        elif now >= live.alive_at + unaccepted_s:
            turns.give_up(blocked or (errors.CHECK_BEFORE_SEND() if is_challenged() else None))
        elif now >= live.alive_at + timeouts.generation_s:
            turns.give_up(blocked or errors.SILENT_TOO_LONG(seconds=f"{timeouts.generation_s:g}"))
        else:
            await live.changes.wait(_TICK_S)
            before, now = now, trio.current_time()
            if now - before > 2 * _TICK_S:
                live.apply(Slept(now - before, now))
