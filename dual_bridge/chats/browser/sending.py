"""One prompt's way into a tab, and the site's own Stop."""

import contextlib
import logging
from functools import partial

import trio

from dual_bridge.chats.browser.live import LiveTurn
from dual_bridge.chats.browser.visit import Visit
from dual_bridge.chats.chat import Commit
from dual_bridge.chrome.composer import Composer
from dual_bridge.chrome.connection import CdpError
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.notes import tab as notes
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.turn import Outcome, Turn, TurnState

_HOLD_S = 3  # the longest that requests are paused after a click
_EMPTIED_S = 2  # for the site to empty its composer once it has the prompt
_CLEAN_UP_S = 0.5  # what Stop and quit may spend on a tab
_PRESS_AGAIN_S = 1
_log = logging.getLogger("bridge.inject")


def failed(problem: Problem) -> Outcome:
    return Outcome(state=TurnState.FAILED, error=problem)


async def send(visit: Visit, turn: Turn, commit: Commit) -> Outcome:
    host, tab = visit.host, visit.tab
    composer = Composer(tab, host.profile, turn.prompt, host.settings.timeouts.injection_s)
    live = LiveTurn("bridge", turn.prompt, turn.id, marked=True)
    try:
        outcome = await _deliver(visit, composer, live, commit)
        # A site may remount or empty its composer at any time in a turn, a new chat's above all.
        safe = (live.real and not composer.draft) or await composer.give_back()
    except BaseException:
        if visit.turns.live is live and not live.real:
            # The page may not have read its composer yet: a draft put back now could be sent.
            visit.in_background(_give_back_or_show, visit, composer, live)
        else:
            with trio.CancelScope(shield=True):
                if not await composer.give_back(timeout=_CLEAN_UP_S):
                    visit.in_background(_give_back_or_show, visit, composer, None)
        raise
    if not safe and outcome.error and outcome.error.retryable:  # a second try replaces its notes
        visit.in_background(_give_back_or_show, visit, composer, None)
    remarks = [notes.GUESSED(key=key) for key in composer.guessed]
    if not safe:
        remarks.append(notes.DRAFT_NOT_RESTORED(draft=composer.draft))
    return outcome.model_copy(update={"notes": (*outcome.notes, *remarks)})


async def _deliver(visit: Visit, composer: Composer, live: LiveTurn, commit: Commit) -> Outcome:
    tap = visit.turns.tap
    with visit.tab.painting(), tap.holding() if tap else contextlib.nullcontext():
        if problem := await _prepare(visit, composer):
            _log.warning("turn %s was not sent: %s", live.id, problem.code)
            return failed(problem)
        moves = visit.moves
        await commit()
        await trio.lowlevel.checkpoint_if_cancelled()
        if problem := _interruption(visit, moves):
            return failed(problem)
        if visit.ended or visit.tab.session.closed:
            return failed(errors.TAB_TOO_SLOW())  # a second try finds what became of the tab
        if visit.turns.live:
            return failed(errors.PERSON_TYPING())
        _submit(visit, composer, live)
        # The paused request, if any, is let go as soon as its stream is switched on.
        await live.changes.until(lambda: live.heard or live.from_page or live.outcome, _HOLD_S)
    await _give_back_when_taken(composer, live)
    await live.changes.until(lambda: live.outcome)
    assert live.outcome
    return live.outcome


def _interruption(visit: Visit, moves: int) -> Problem | None:
    tab = visit.tab
    if tab.crashed or tab.dialog:
        return errors.TAB_CRASHED() if tab.crashed else errors.TAB_DIALOG()
    return errors.PERSON_TYPING() if moves != visit.moves else None


async def _prepare(visit: Visit, composer: Composer) -> Problem | None:
    host, interruption = visit.host, partial(_interruption, visit, visit.moves)
    problem: Problem | None = errors.TAB_TOO_SLOW()

    async def fill(scope: trio.CancelScope) -> None:
        nonlocal problem
        try:
            await composer.prepare()
            problem = None
        except BridgeError as error:
            problem = error.problem
        except CdpError:
            pass
        scope.cancel()

    with trio.move_on_after(host.settings.timeouts.injection_s + 1):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(fill, nursery.cancel_scope)
            await host.changes.until(interruption)
            nursery.cancel_scope.cancel()
    return interruption() or problem


def _submit(visit: Visit, composer: Composer, live: LiveTurn) -> None:
    """From here on there is no second try."""
    live.began_at = live.life_at = trio.current_time()
    visit.turns.open(live)
    visit.host.refresh()

    def refused(problem: Problem) -> None:
        if not live.real:
            visit.turns.finish(live, failed(problem))

    composer.submit(refused)
    _log.info("turn %s was submitted", live.id)


async def _give_back_when_taken(composer: Composer, live: LiveTurn) -> None:
    await live.changes.until(lambda: live.real or live.outcome)
    if live.real:
        composer.start_giving_back(patience=_EMPTIED_S)
    else:
        await composer.give_back()


async def _give_back_or_show(visit: Visit, composer: Composer, live: LiveTurn | None) -> None:
    """For a send that has no outcome in which to say that the draft is not back."""
    if live:
        await _give_back_when_taken(composer, live)
    if not await composer.give_back_when_free(visit.host.settings.timeouts.generation_s):
        visit.host.strand(composer.draft)


async def press_stop(visit: Visit, pressed: trio.Event) -> None:
    """Press the site's Stop as soon as it appears, and again while the site ignores it."""
    tab, turns, live = visit.tab, visit.turns, visit.turns.live
    with trio.move_on_after(visit.host.settings.timeouts.injection_s), tab.painting():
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
