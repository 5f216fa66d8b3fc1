"""One prompt's way into a tab."""

import contextlib
import logging
from collections.abc import Sequence
from functools import partial

import trio

from dual_bridge.chats.browser.attached import AttachedTab
from dual_bridge.chats.browser.live import LiveTurn
from dual_bridge.chats.chat import Commit
from dual_bridge.chrome.composer import Composer
from dual_bridge.chrome.connection import CdpError
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.notes import tab as notes
from dual_bridge.core.notes.uploads import FILES_LEFT
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.prompt import Attachment
from dual_bridge.core.turn import Outcome, Turn, TurnState
from dual_bridge.core.uploads import check_files, judged_by_files

_HOLD_S = 3  # the longest that requests are paused after a click
_EMPTIED_S = 2  # for the site to empty its composer once it has the prompt
_CLEAN_UP_S = 0.5  # what Stop and quit may spend on a tab
_log = logging.getLogger("bridge.inject")


def failed(problem: Problem) -> Outcome:
    return Outcome(state=TurnState.FAILED, error=problem)


async def send(attached: AttachedTab, turn: Turn, commit: Commit) -> Outcome:
    composer = Composer(
        attached.tab, attached.profile, turn.prompt.text, attached.settings.timeouts.injection_s
    )
    live = LiveTurn("bridge", turn.prompt.text, turn.id, marked=True)
    files = turn.prompt.attachments
    if problem := check_files(files, attached.profile.file_limits, attached.profile.title):
        return failed(problem)
    try:
        outcome = await _deliver(attached, composer, files, live, commit)
        # A site may remount or empty its composer at any time in a turn, a new chat's above all.
        safe = (live.accepted and not composer.draft and not files) or await composer.give_back()
    except BaseException:
        if attached.turns.live is live and not live.accepted:
            # The page may not have read its composer yet: a draft put back now could be sent.
            attached.in_background(_give_back_or_show, attached, composer, live)
        else:
            with trio.CancelScope(shield=True):
                if not await composer.give_back(timeout=_CLEAN_UP_S):
                    attached.in_background(_give_back_or_show, attached, composer, None)
        raise
    if not safe and outcome.error and outcome.error.retryable:  # a second try replaces its notes
        attached.in_background(_give_back_or_show, attached, composer, None)
    remarks = [notes.GUESSED(key=key) for key in composer.guessed]
    if not safe:
        remarks.append(notes.DRAFT_NOT_RESTORED(draft=composer.draft))
    if composer.files_left:
        remarks.append(FILES_LEFT())
    if live.accepted:
        outcome = judged_by_files(outcome, files, live.sent_files)
    return outcome.model_copy(update={"notes": (*outcome.notes, *remarks)})


async def _deliver(
    attached: AttachedTab,
    composer: Composer,
    files: Sequence[Attachment],
    live: LiveTurn,
    commit: Commit,
) -> Outcome:
    tap = attached.turns.tap
    with attached.tab.painting(), tap.holding() if tap else contextlib.nullcontext():
        if problem := await _prepare(attached, composer, files):
            _log.warning("turn %s was not sent: %s", live.id, problem.code)
            return failed(problem)
        moves = attached.moves
        await commit()
        await trio.lowlevel.checkpoint_if_cancelled()
        if problem := _interruption(attached, moves):
            return failed(problem)
        if attached.ended or attached.tab.session.closed:
            return failed(errors.TAB_TOO_SLOW())  # a second try finds what became of the tab
        if attached.turns.live:
            return failed(errors.PERSON_TYPING())
        _submit(attached, composer, live)
        # The paused request, if any, is let go as soon as its stream is switched on.
        await live.changes.until(lambda: live.answering, _HOLD_S)
    await _give_back_when_taken(composer, live)
    await live.changes.until(lambda: live.outcome)
    assert live.outcome
    return live.outcome


def _interruption(attached: AttachedTab, moves: int) -> Problem | None:
    tab = attached.tab
    if tab.crashed or tab.dialog:
        return errors.TAB_CRASHED() if tab.crashed else errors.TAB_DIALOG()
    return errors.PERSON_TYPING() if moves != attached.moves else None


async def _prepare(
    attached: AttachedTab, composer: Composer, files: Sequence[Attachment]
) -> Problem | None:
    interruption = partial(_interruption, attached, attached.moves)
    timeouts = attached.settings.timeouts
    problem: Problem | None = errors.TAB_TOO_SLOW()

    async def fill(scope: trio.CancelScope) -> None:
        nonlocal problem
        try:
            await composer.prepare(files, timeouts.upload_s)
            problem = None
        except BridgeError as error:
            problem = error.problem
        except CdpError:
            pass
        scope.cancel()

    uploading_s = len(files) * (timeouts.upload_s + timeouts.injection_s)
    with trio.move_on_after(timeouts.injection_s + 1 + uploading_s):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(fill, nursery.cancel_scope)
            await attached.changes.until(interruption)
            nursery.cancel_scope.cancel()
    return interruption() or problem


def _submit(attached: AttachedTab, composer: Composer, live: LiveTurn) -> None:
    """From here on there is no second try."""
    attached.turns.open(live)
    attached.refresh()

    def refused(problem: Problem) -> None:
        if not live.accepted:
            attached.turns.finish(live, failed(problem))

    composer.submit(refused)
    _log.info("turn %s was submitted", live.id)


async def _give_back_when_taken(composer: Composer, live: LiveTurn) -> None:
    await live.changes.until(lambda: live.accepted or live.outcome)
    if live.accepted:
        composer.start_giving_back(patience=_EMPTIED_S)
    else:
        await composer.give_back()


async def _give_back_or_show(
    attached: AttachedTab, composer: Composer, live: LiveTurn | None
) -> None:
    """For a send that has no outcome in which to say that the draft is not back."""
    if live:
        await _give_back_when_taken(composer, live)
    if not await composer.give_back_when_free(attached.settings.timeouts.generation_s):
        attached.strand(composer.draft)
