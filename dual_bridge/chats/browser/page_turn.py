"""Reading a turn from the page, where its stream is missing or cannot be read."""

import contextlib

import trio

from dual_bridge.chats.browser.live import (
    AwaitingResume,
    LiveTurn,
    PageReason,
    ReadingPage,
    Requested,
    Streaming,
    Unrequested,
)
from dual_bridge.chats.browser.turns import Turns
from dual_bridge.chrome.connection import CdpError
from dual_bridge.chrome.page import Reading, ask, markdown_of
from dual_bridge.chrome.script_loads import ScriptLoads
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.limits import MAX_ANSWER_CHARS
from dual_bridge.core.notes import fallback
from dual_bridge.core.notes import tab as notes
from dual_bridge.core.notes.answer import CARD_IN_TAB
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.turn import Answer, Outcome, TurnState

_LOOK_EVERY_S = 0.15
_LONGEST_GAP_S = 1  # a longer one between two looks is our own sleep, not the page's rest
_REQUEST_DUE_S = 0.5  # the stream's head start
_PAINTED_S = 0.3  # a done marker can be drawn just before the last words
_NO_SEND_S = 3  # after which Enter in the tab is taken to have sent nothing
_REMARKS = {"unheard": notes.RELOAD_TO_STREAM, "no-marker": fallback.NO_MARKER}


class PageTurn:
    """Polls the page for a live turn's answer, whenever that turn's state calls for it."""

    def __init__(self, live: LiveTurn, turns: Turns) -> None:
        self._live = live
        self._turns = turns
        self._tab = turns.tab
        self._profile = turns.tab.profile
        self._resume_s = turns.shared.settings.timeouts.resume_s
        self._reading: Reading | None = None
        self._answer = Answer(capture="dom")
        self._looked_at = trio.current_time()
        self._unchanged_s = 0.0
        self._idle_s = 0.0  # unchanged, and with no sign of work
        self._saw_busy = False
        self._scripts = ScriptLoads()

    async def read(self) -> None:
        with self._tab.watching_network(self._scripts.observe):
            await self._poll()

    async def _poll(self) -> None:
        while not self._live.outcome:
            if not self._reason():
                await trio.sleep(_REQUEST_DUE_S / 2)
                continue
            self._reading = None
            with contextlib.ExitStack() as frames:
                while reason := self._reason():
                    # Frames are costly, and a stream that is merely slow to start needs none.
                    wanted = self._live.from_page or reason == "no-marker"
                    if wanted and not self._tab.is_painting:
                        frames.enter_context(self._tab.painting())
                    with contextlib.suppress(CdpError):
                        await self._look()
                    await trio.sleep(_LOOK_EVERY_S)

    def _reason(self) -> PageReason | None:
        """While a readable stream is open, the page is never asked: it can only be behind."""
        live, tap, now = self._live, self._turns.tap, trio.current_time()
        if live.off_page:
            return None
        match live.state:
            case ReadingPage(reason):
                return reason
            case Unrequested() if not tap or now - live.began_at >= _REQUEST_DUE_S:
                return "no-request"
            case Requested() if now - live.began_at >= _REQUEST_DUE_S:
                return "unreadable"
            case AwaitingResume(how="unheard") if tap and not tap.busy:
                return "unheard"
            case Streaming() if live.from_page:
                return "unreadable"
            case Streaming() if tap and now - live.alive_at >= self._resume_s:
                if tap.is_open(live.stream):
                    return None
                # A shared stream or a socket does not close at the end of a turn.
                if self._turns.preview(live).text:
                    return "no-marker" if self._profile.done else None
                return None if tap.busy else "unreadable"  # handed to a channel we do not hear
        return None

    async def _look(self) -> None:
        live, script, tap = self._live, self._tab.script, self._turns.tap
        if not live.marked:
            await script.call("markLate", live.prompt)
            live.marked = True
        reading = await ask(script, Reading, "readTurn")
        if len(reading.html) > MAX_ANSWER_CHARS:
            self._turns.give_up(errors.ANSWER_TOO_LONG(limit=MAX_ANSWER_CHARS))
            return
        # A late script, such as a code highlighter, may have part of the answer still to draw.
        if self._scripts.pending:
            waits = not (self._scripts.overdue or live.stop_pressed)
            reading = reading.model_copy(update={"busy": True} if waits else {"doubtful": True})
        changed = reading != self._reading
        if changed:
            text, reasoning = await markdown_of(reading.html, reading.reasoning_html)
            self._answer = Answer(text=text, reasoning=reasoning, capture="dom")
        if not (reason := self._reason()):
            return
        now = trio.current_time()
        gap, self._looked_at = min(now - self._looked_at, _LONGEST_GAP_S), now
        # A page that has failed may never take its Stop away.
        working = (reading.busy and not reading.error) or (tap and tap.is_open(live.stream))
        self._unchanged_s = 0 if changed else self._unchanged_s + gap
        self._idle_s = 0 if changed or working else self._idle_s + gap
        self._reading = reading
        if reason == "no-marker":
            self._seek_proof(reading)
        elif changed:
            self._progress(reading, now)
        elif self._idle_s >= _PAINTED_S:
            self._judge(reading, reason)

    def _seek_proof(self, reading: Reading) -> None:
        """The stream gave text and no end. That stands, unless the page shows a finished answer."""
        whole = reading.done and self._answer.text and not (reading.doubtful or reading.error)
        if whole and not self._live.severed:
            if self._idle_s >= _PAINTED_S:
                self._end(reading, "no-marker", TurnState.COMPLETED, confirmed=True)
            if not reading.busy:
                return
        hopeless = reading.error or self._unchanged_s >= self._resume_s
        if hopeless and isinstance(self._live.state, ReadingPage):
            self._turns.give_up()

    def _progress(self, reading: Reading, now: float) -> None:
        live, answer = self._live, self._answer
        said = answer.text or answer.reasoning or reading.error or (reading.image and reading.done)
        self._saw_busy |= reading.busy
        if reading.begun:
            live.alive_at = now
        # A page draws its bubble and Stop before the request leaves, so those prove no send.
        if said or (reading.begun and not self._turns.tap):
            live.prompt = live.prompt or reading.prompt
            live.show(answer)
            self._turns.accept(live)

    def _judge(self, reading: Reading, reason: PageReason) -> None:
        """The page is at rest."""
        live, profile, text, rested = self._live, self._profile, self._answer.text, self._idle_s
        patience = max(profile.quiet_s, 2 * self._resume_s)
        proved = reading.done and not live.severed
        if reading.error:
            state = TurnState.INCOMPLETE if text else TurnState.FAILED
            self._end(reading, reason, state, error=errors.PAGE_SHOWS_ERROR(detail=reading.error))
        elif text and proved and not reading.doubtful:
            self._end(reading, reason, TurnState.COMPLETED, confirmed=True)
        elif not text and proved and reading.image:
            self._end(reading, reason, TurnState.COMPLETED, notes.IMAGE_ON_PAGE(), confirmed=True)
        elif live.key and not (isinstance(live.state, Requested) and text and rested >= patience):
            return  # its stream may yet speak
        elif live.stop_pressed and live.accepted:
            self._end(reading, reason, TurnState.STOPPED)
        elif text and not (profile.done or reading.doubtful or live.severed):
            if rested >= profile.quiet_s:
                self._end(reading, reason, TurnState.COMPLETED, notes.NO_END_MARKER())
        elif text:
            if rested >= patience or reading.done:
                self._end(reading, reason, TurnState.INCOMPLETE, error=errors.UNCONFIRMED())
        elif live.accepted:
            # A page that never shows itself busy may be thinking still.
            if rested >= patience and (self._saw_busy or isinstance(live.state, ReadingPage)):
                self._turns.give_up()
        elif live.origin != "bridge" and rested >= _NO_SEND_S:
            self._turns.give_up()

    def _end(
        self,
        reading: Reading,
        reason: PageReason,
        state: TurnState,
        *remarks: Note,
        error: Problem | None = None,
        confirmed: bool = False,
    ) -> None:
        if self._turns.tap:
            remarks += (_REMARKS.get(reason, notes.READ_FROM_PAGE)(),)
        remarks += tuple(CARD_IN_TAB(name=name) for name in reading.cards)
        if reading.guessed:
            remarks += (notes.GUESSED(key="answer"),)
        outcome = Outcome(
            **vars(self._answer), state=state, confirmed=confirmed, notes=remarks, error=error
        )
        self._turns.finish(self._live, outcome, reason)
