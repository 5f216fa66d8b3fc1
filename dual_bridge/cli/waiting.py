"""Following detached work through the history, and reading what a dead worker left."""

import math
import time
from collections.abc import Sequence
from functools import partial
from typing import cast

from dual_bridge.cli.printer import Printer, Style
from dual_bridge.cli.worker import POLL_S
from dual_bridge.client import targets
from dual_bridge.config.config import Config
from dual_bridge.config.load import with_changes
from dual_bridge.config.signals import INTERRUPTED, ending_signals
from dual_bridge.core import events
from dual_bridge.core.errors import jobs as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.turn import Source, Turn, TurnState
from dual_bridge.store.history import History
from dual_bridge.store.jobs import Job
from dual_bridge.store.records import Conversation

STOP_S = 30


def wait(config: Config, history: History, stored: Conversation, as_json: bool) -> int:
    """Print what the command prints, as it does so. Returns its exit status."""
    job = history.jobs.of(stored.id)
    if job is None or (stored.running and not job.running):
        return _wait_for_turns(history, stored, as_json)
    printer = Printer("json" if as_json else cast(Style, job.style))
    replays, shown, has_results = printer.style == job.style, 0, False
    while True:
        died = not job.running and job.status is None
        for text, is_result in history.jobs.output(stored.id, shown):
            shown += 1
            if not is_result or (replays and (has_results or not died)):
                printer.write(text, is_result=bool(is_result))
                has_results |= is_result
        if not job.running or printer.reader_gone:
            break
        time.sleep(POLL_S)
        job = history.jobs.of(history.conversation(stored.id).id) or job
    if died:
        return _after_death(config, history, job, printer, skip_ended=has_results)
    for turn in () if replays else _turns_of(history, job):
        printer.print_line(turn, {})
    return 1 if job.status is None else job.status


def stop(history: History, stored: Conversation) -> Job | None:
    """Return the job once it has stopped; None if nothing was running."""
    job = history.jobs.of(stored.id)
    if job is None or not job.running:
        if stored.running and history.conversation(stored.id).running:
            raise BridgeError(errors.NOT_DETACHED(id=stored.short_id))
        return None
    history.jobs.ask_to_stop(stored.id)
    deadline = time.monotonic() + STOP_S
    while (job := history.jobs.of(stored.id)) and job.running:
        if time.monotonic() > deadline:
            raise BridgeError(errors.NO_STOP_YET(id=stored.short_id, seconds=STOP_S))
        time.sleep(POLL_S)
    return job


def _wait_for_turns(history: History, stored: Conversation, as_json: bool) -> int:
    """For work that is not detached: each window's last turn, once none is open."""
    while history.conversation(stored.id).running:
        time.sleep(POLL_S)
    last = {turn.window: turn for turn in history.turns(stored.id)}
    printer = Printer("json" if as_json else "answers" if len(last) > 1 else "answer")
    return _print(printer, [last[window] for window in sorted(last)])


def _after_death(
    config: Config, history: History, job: Job, printer: Printer, *, skip_ended: bool
) -> int:
    stored = history.conversation(job.conversation_id)
    printer.show(events.Error(problem=errors.WORKER_DIED(id=stored.short_id)))
    addresses = {window.number for window in stored.windows if window.url}
    cut = [
        turn
        for turn in _turns_of(history, job)
        if turn.ended_at is None
        and turn.state in (TurnState.INCOMPLETE, TurnState.UNCERTAIN)
        and turn.window in addresses
    ]
    if cut:
        import trio

        config = with_changes(config, {"browser.cdp": job.browser})
        if not trio.run(_read_again, targets.with_stored_sites(config, stored), cut, printer):
            return INTERRUPTED
    turns = _turns_of(history, job)
    _print(printer, [turn for turn in turns if not (skip_ended and turn.ended_at)])
    if stored.kind == "recipe" and printer.style != "answer":
        printer.offer_to_carry_on(stored.id)
    whole = turns and all(turn.state is TurnState.COMPLETED for turn in turns)
    return 0 if whole and not any(turn.run_id for turn in turns) else 1


async def _read_again(config: Config, turns: Sequence[Turn], printer: Printer) -> bool | None:
    """None after Ctrl+C, which leaves the site answering."""
    import trio

    from dual_bridge.chats.chat import Placement
    from dual_bridge.cli.headless import unless
    from dual_bridge.client.bridge import BridgeClient, open_client
    from dual_bridge.engine import SessionOptions

    async def read(bridge: BridgeClient, turn: Turn) -> bool:
        options = SessionOptions(only=[turn.window], placement=Placement(own_tab=True))
        async with bridge.open(options) as session:
            window = session.engine.windows[turn.window]
            try:
                await session.resume(turn.conversation_id)
                patience = config.settings.timeouts.turn_s
                await bridge.engine.changes.until(lambda: not window.busy, patience)
                await session.engine.reread(turn.id)
            except BridgeError as error:
                entry = session.engine.conversation.entry(turn.id)
                if not (entry and entry.turn.usable):  # else it was followed to its end
                    printer.show(events.Error(problem=error.problem))
        return True

    with trio.open_signal_receiver(*ending_signals()) as signals:
        async with open_client(config) as bridge:
            for turn in turns:
                work = partial(read, bridge, turn)
                if not await unless((partial(anext, signals),), lambda: None, work):
                    return None
            # A tab whose answer could not be read may be the only place that shows it.
            stored = await bridge.engine.read(lambda past: past.turns(turns[0].conversation_id))
            last = {turn.window: turn for turn in stored}.values()
            done = [turn.url for turn in last if turn.url and turn.usable]
            await bridge.engine.chats.browser.own_tabs.close_abandoned(done)
    return True


def _turns_of(history: History, job: Job) -> list[Turn]:
    """Not what was typed in the tab meanwhile, unless a relay took it up."""
    return [
        each
        for each in history.turns(job.conversation_id)
        if job.started_at <= each.created_at < (job.followed_at or math.inf)
        and (each.source is not Source.USER_CHAT_TAB or each.run_id)
    ]


def _print(printer: Printer, turns: Sequence[Turn]) -> int:
    for turn in turns:
        printer.print_turn(turn)
    return 0 if turns and printer.all_completed else 1
