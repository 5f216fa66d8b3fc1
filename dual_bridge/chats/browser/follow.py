"""Following each turn to its end: its previews, its deadlines, and the page as a fallback."""

import math

import trio

from dual_bridge.chats.browser.live import AwaitingResume, LiveTurn
from dual_bridge.chats.browser.page_turn import PageTurn
from dual_bridge.chats.browser.turns import Turns
from dual_bridge.chats.chat import Previews
from dual_bridge.core.errors import tab as errors

_TICK_S = 0.25  # a wait that overruns this shows that the process was suspended


async def follow_turns(turns: Turns) -> None:
    while True:
        await turns.shared.changes.until(lambda: turns.live)
        assert turns.live
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_show_previews, turns.live, turns)
            nursery.start_soon(PageTurn(turns.live, turns).read)
            await _keep_deadlines(turns.live, turns)
            nursery.cancel_scope.cancel()


async def _show_previews(live: LiveTurn, turns: Turns) -> None:
    shared, previews, shown = turns.shared, Previews(live.id), None
    interval = 1 / shared.settings.ui.updates_per_second
    while True:
        await live.changes.until(lambda: live.preview_due and live.accepted)
        live.preview_due = False
        answer = turns.preview(live)
        if (live.key or live.from_page) and not live.outcome and answer != shown:
            shared.emit(previews.next(shown := answer))
            shared.refresh()
        # The first words should not wait behind an empty preview.
        await trio.sleep(interval if shown and (shown.text or shown.reasoning) else interval / 10)


async def _keep_deadlines(live: LiveTurn, turns: Turns) -> None:
    """Time asleep is not the site's silence: what it sent meanwhile is still waiting to be read."""
    tab, timeouts, now = turns.tab, turns.shared.settings.timeouts, trio.current_time()
    while not live.outcome:
        state = live.state
        resume_s = 0 if live.stop_pressed else timeouts.resume_s
        unaccepted_s = math.inf if live.accepted else timeouts.injection_s
        if isinstance(state, AwaitingResume) and now >= state.since + resume_s:
            turns.not_resumed(live, state)
        elif now >= live.began_at + timeouts.turn_s:
            turns.give_up(errors.TURN_TOO_LONG(seconds=f"{timeouts.turn_s:g}"))
        elif now >= live.alive_at + unaccepted_s:
            turns.give_up(
                tab.blocked or (errors.CHECK_BEFORE_SEND() if tab.is_challenged else None)
            )
        elif now >= live.alive_at + timeouts.generation_s:
            silent = errors.SILENT_TOO_LONG(seconds=f"{timeouts.generation_s:g}")
            turns.give_up(tab.blocked or silent)
        else:
            await live.changes.wait(_TICK_S)
            before, now = now, trio.current_time()
            if now - before > 2 * _TICK_S:
                live.slept(now - before, now)
