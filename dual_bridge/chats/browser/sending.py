"""One prompt's way into a tab."""

import contextlib
import logging

import trio

from dual_bridge.chats.browser.attached import AttachedTab
from dual_bridge.chats.browser.live import LiveTurn
from dual_bridge.chats.chat import Commit
from dual_bridge.chrome.composer import Composer
from dual_bridge.chrome.connection import CdpError
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.errors.options import NOT_TEMPORARY
from dual_bridge.core.notes import tab as notes
from dual_bridge.core.notes.uploads import FILES_LEFT
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.turn import Outcome, Turn, TurnState
from dual_bridge.core.uploads import check_files, judged_by_files

_HOLD_S = 3  # the longest that requests are paused after a click
_EMPTIED_S = 2  # for the site to empty its composer once it has the prompt
_CLEAN_UP_S = 0.5  # what Stop and quit may spend on a tab
_log = logging.getLogger("bridge.inject")


def failed(problem: Problem) -> Outcome:
    return Outcome(state=TurnState.FAILED, error=problem)


class Sending:
    def __init__(self, attached: AttachedTab, turn: Turn) -> None:
        self._attached = attached
        self._prompt = turn.prompt
        self._moves = attached.moves
        self._timeouts = attached.shared.settings.timeouts
        self._composer = Composer(attached.tab, turn.prompt.text, self._timeouts.injection_s)
        self._live = LiveTurn("bridge", turn.prompt.text, turn.id, marked=True)

    async def run(self, commit: Commit) -> Outcome:
        attached, composer, live = self._attached, self._composer, self._live
        profile, files = attached.tab.profile, self._prompt.attachments
        if problem := check_files(files, profile.file_limits, profile.title):
            return failed(problem)
        try:
            outcome = await self._deliver(commit)
            # A site may remount or empty its composer at any time, a new chat's above all.
            safe = (live.accepted and not (composer.draft or files)) or await composer.give_back()
        except BaseException:
            # The page may not have read its composer yet: a draft put back now could be sent.
            unread = attached.turns.live is live and not live.accepted
            with trio.CancelScope(shield=True):
                if unread or not await composer.give_back(timeout=_CLEAN_UP_S):
                    attached.in_background(self._give_back_or_show, unread)
            raise
        if not safe and outcome.error and outcome.error.retryable:  # a retry replaces its notes
            attached.in_background(self._give_back_or_show, False)
        remarks = [notes.GUESSED(key=key) for key in composer.guessed]
        if not safe:
            remarks.append(notes.DRAFT_NOT_RESTORED(draft=composer.draft))
        if composer.files_left:
            remarks.append(FILES_LEFT())
        if live.accepted:
            outcome = judged_by_files(outcome, files, live.sent_files)
        return outcome.model_copy(update={"notes": (*outcome.notes, *remarks)})

    async def _deliver(self, commit: Commit) -> Outcome:
        attached, live, tap = self._attached, self._live, self._attached.turns.tap
        with attached.tab.painting(), tap.holding() if tap else contextlib.nullcontext():
            if problem := await self._prepare():
                _log.warning("turn %s was not sent: %s", live.id, problem.code)
                return failed(problem)
            if self._prompt.options.temporary and not attached.shared.place.is_temporary:
                return failed(NOT_TEMPORARY(title=attached.tab.profile.title))
            await commit()
            await trio.lowlevel.checkpoint_if_cancelled()
            if problem := self._interruption():
                return failed(problem)
            if attached.ended or attached.tab.session.closed:
                return failed(errors.TAB_TOO_SLOW())  # a second try finds what became of the tab
            if attached.turns.live:
                return failed(errors.PERSON_TYPING())
            self._submit()
            # The paused request, if any, is let go as soon as its stream is switched on.
            await live.changes.until(lambda: live.answering, _HOLD_S)
        await self._give_back_when_taken()
        await live.changes.until(lambda: live.outcome)
        assert live.outcome
        return live.outcome

    def _interruption(self) -> Problem | None:
        moved = self._attached.moves != self._moves
        return self._attached.tab.blocked or (errors.PERSON_TYPING() if moved else None)

    async def _prepare(self) -> Problem | None:
        timeouts, files = self._timeouts, self._prompt.attachments
        problem: Problem | None = errors.TAB_TOO_SLOW()

        async def end_if_interrupted() -> None:
            await self._attached.shared.changes.until(self._interruption)
            nursery.cancel_scope.cancel()

        uploading_s = len(files) * (timeouts.upload_s + timeouts.injection_s)
        with trio.move_on_after(timeouts.injection_s + 1 + uploading_s):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(end_if_interrupted)
                try:
                    await self._composer.prepare(files, timeouts.upload_s)
                    problem = None
                except BridgeError as error:
                    problem = error.problem
                except CdpError:
                    pass
                nursery.cancel_scope.cancel()
        return self._interruption() or problem

    def _submit(self) -> None:
        """From here on there is no second try."""
        turns, live = self._attached.turns, self._live

        def refused(problem: Problem) -> None:
            if not live.accepted:
                turns.finish(live, failed(problem))

        turns.open(live)
        turns.shared.refresh()
        self._composer.submit(refused)
        _log.info("turn %s was submitted", live.id)

    async def _give_back_when_taken(self) -> None:
        live = self._live
        await live.changes.until(lambda: live.accepted or live.outcome)
        if live.accepted:
            self._composer.start_giving_back(patience=_EMPTIED_S)
        else:
            await self._composer.give_back()

    async def _give_back_or_show(self, unread: bool) -> None:
        """For a send that has no outcome in which to say that the draft is not back."""
        if unread:
            await self._give_back_when_taken()
        if not await self._composer.give_back_when_free(self._timeouts.generation_s):
            self._attached.shared.strand(self._composer.draft)
