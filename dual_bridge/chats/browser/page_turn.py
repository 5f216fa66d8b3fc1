"""Reading a turn from the page, where its stream is missing or cannot be read."""

import contextlib

import trio

from dual_bridge.chats.browser.live import LiveTurn
from dual_bridge.chats.browser.turns import Turns
from dual_bridge.chrome.connection import CdpError
from dual_bridge.chrome.page import Reading, ask, markdown_of
from dual_bridge.chrome.tab import Tab
from dual_bridge.config.settings import Timeouts
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.limits import MAX_ANSWER_CHARS
from dual_bridge.core.notes import tab as notes
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.turn import Answer, Outcome, TurnState
from dual_bridge.sites.profile import Profile

_LOOK_EVERY_S = 0.15
_REQUEST_DUE_S = 0.5  # the stream's head start
_PAINTED_S = 0.3  # a done marker can be drawn just before the last words
_NO_SEND_S = 3  # after which Enter in the tab is taken to have sent nothing


class PageTurn:
    def __init__(
        self, live: LiveTurn, turns: Turns, tab: Tab, profile: Profile, timeouts: Timeouts
    ) -> None:
        self._live = live
        self._turns = turns
        self._tab = tab
        self._profile = profile
        self._timeouts = timeouts
        self._reading: Reading | None = None
        self._answer = Answer(capture="dom")
        self._changed_at = trio.current_time()
        self._saw_busy = False

    async def read(self) -> None:
        while not self._live.outcome:
            if not self._is_due():
                await trio.sleep(_REQUEST_DUE_S / 2)
                continue
            with contextlib.ExitStack() as frames:
                while self._is_due():
                    # Frames are costly, and a stream that is merely slow to start needs none.
                    if self._live.from_page and not self._tab.is_painting:
                        frames.enter_context(self._tab.painting())
                    with contextlib.suppress(CdpError):
                        await self._look()
                    await trio.sleep(_LOOK_EVERY_S)

    def _is_due(self) -> bool:
        """While a readable stream is open, the page is never asked: it can only be behind."""
        live, tap, now = self._live, self._turns.tap, trio.current_time()
        if live.outcome:
            return False
        if live.broken_at is not None:
            return live.unheard and not (tap and tap.busy)
        if not tap or live.unreadable:
            return True
        if not live.heard:
            return now - live.began_at >= _REQUEST_DUE_S
        # The answer was handed to a channel that we do not hear.
        silent = now - live.life_at >= self._timeouts.resume_s
        return bool(live.from_page) or (
            silent and not tap.busy and not self._turns.preview(live).text
        )

    async def _look(self) -> None:
        live, script = self._live, self._tab.script
        if not live.marked:
            await script.call("markLate", live.prompt)
            live.marked = True
        reading = await ask(script, Reading, "readTurn")
        if len(reading.html) > MAX_ANSWER_CHARS:
            self._turns.give_up(errors.ANSWER_TOO_LONG(limit=MAX_ANSWER_CHARS))
            return
        changed = reading != self._reading
        if changed:
            text, reasoning = await markdown_of(reading.html, reading.reasoning_html)
            self._answer = Answer(text=text, reasoning=reasoning, capture="dom")
        if not self._is_due():
            return
        now = trio.current_time()
        if changed:
            self._reading, self._changed_at = reading, now
            self._saw_busy |= reading.busy
            self._progress(reading, now)
        tap = self._turns.tap
        # A page that has failed may never take its Stop away.
        if (reading.busy and not reading.error) or (tap and tap.is_open(live.stream)):
            self._changed_at = now
        else:
            self._judge(reading, now - self._changed_at)

    def _progress(self, reading: Reading, now: float) -> None:
        live, answer = self._live, self._answer
        said = answer.text or answer.reasoning or reading.error or (reading.image and reading.done)
        if reading.begun:
            live.life_at = now
        # A page draws its bubble and Stop before the request leaves, so those prove no send.
        if said or (reading.begun and not self._turns.tap):
            live.prompt = live.prompt or reading.prompt
            live.from_page, live.unshown = answer, True
            self._turns.prove(live)
            live.changes.announce()

    def _judge(self, reading: Reading, rested: float) -> None:
        """The page has shown no activity and no change for `rested` seconds."""
        live, profile, text = self._live, self._profile, self._answer.text
        patience = max(profile.quiet_s, 2 * self._timeouts.resume_s)
        proved = reading.done and not live.severed
        if rested < _PAINTED_S:
            return
        if reading.error:
            state = TurnState.INCOMPLETE if text else TurnState.FAILED
            self._end(reading, state, error=errors.PAGE_SHOWS_ERROR(detail=reading.error))
        elif text and proved and not reading.doubtful:
            self._end(reading, TurnState.COMPLETED, confirmed=True)
        elif not text and proved and reading.image:
            self._end(reading, TurnState.COMPLETED, notes.IMAGE_ON_PAGE(), confirmed=True)
        elif live.key and (live.heard or not text or rested < patience):
            return  # its stream may yet speak
        elif live.stop_pressed and live.real:
            self._end(reading, TurnState.STOPPED)
        elif text and not (profile.done or reading.doubtful or live.severed):
            if rested >= profile.quiet_s:
                self._end(reading, TurnState.COMPLETED, notes.NO_END_MARKER())
        elif text:
            if rested >= patience or reading.done:
                self._end(reading, TurnState.INCOMPLETE, error=errors.UNCONFIRMED())
        elif live.real:
            # A page that never shows itself busy may be thinking still.
            if rested >= patience and (self._saw_busy or live.unreadable):
                self._turns.give_up()
        elif live.origin != "bridge" and rested >= _NO_SEND_S:
            self._turns.give_up()

    def _end(
        self,
        reading: Reading,
        state: TurnState,
        *remarks: Note,
        error: Problem | None = None,
        confirmed: bool = False,
    ) -> None:
        live = self._live
        if self._profile.capture == "network":
            remarks += (notes.RELOAD_TO_STREAM() if live.unheard else notes.READ_FROM_PAGE(),)
        if reading.guessed:
            remarks += (notes.GUESSED(key="answer"),)
        outcome = Outcome(
            **vars(self._answer), state=state, confirmed=confirmed, notes=remarks, error=error
        )
        self._turns.finish(live, outcome)
