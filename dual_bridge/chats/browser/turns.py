"""Matching a tab's traffic to its one live turn, and ending that turn exactly once."""

import logging
from typing import Protocol

import trio

from dual_bridge.chats.browser.live import LiveTurn
from dual_bridge.chrome.tab import Tab
from dual_bridge.chrome.tap import Fault, Tap
from dual_bridge.core.errors import browser as browser_errors
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.phrase import Problem
from dual_bridge.core.turn import Answer, Outcome, TurnState
from dual_bridge.sites.decoder import (
    Alive,
    Amended,
    Began,
    Broken,
    Decoder,
    Ended,
    HistorySeen,
    StreamId,
    Traffic,
)
from dual_bridge.sites.profile import Profile

_log = logging.getLogger("bridge.stream")


def _blamed(outcome: Outcome, cause: Problem | None) -> Outcome:
    """What befell the tab says more than that its stream stopped."""
    if cause and outcome.state in (TurnState.INCOMPLETE, TurnState.UNCERTAIN):
        return outcome.model_copy(update={"error": cause})
    return outcome


class TurnListener(Protocol):
    def turn_opened(self, live: LiveTurn) -> None: ...
    def turn_requested(self, live: LiveTurn, *, guest: bool) -> None: ...
    def turn_proved(self, live: LiveTurn) -> None: ...
    def turn_closed(self, live: LiveTurn) -> None: ...
    def history_seen(self, history: HistorySeen) -> None: ...


class Turns:
    def __init__(
        self, tab: Tab, profile: Profile, decoder: Decoder | None, listener: TurnListener
    ) -> None:
        self._decoder = decoder
        self._listener = listener
        self.live: LiveTurn | None = None
        self.tap: Tap | None = None
        if decoder:
            self.tap = Tap(tab.session, profile, decoder.wants, self._traffic, self._fault)

    def open(self, live: LiveTurn) -> LiveTurn:
        self.give_up()
        self.live = live
        self._listener.turn_opened(live)
        return live

    def prove(self, live: LiveTurn) -> None:
        if not live.real:
            live.real = True
            self._listener.turn_proved(live)
            live.changes.announce()

    def preview(self, live: LiveTurn) -> Answer:
        if live.from_page:
            return live.from_page
        return self._decoder.preview(live.key) if self._decoder and live.key else Answer()

    def finish(self, live: LiveTurn, outcome: Outcome) -> None:
        if live is not self.live:
            return
        self._drop_key(live)
        if live.stop_pressed and outcome.state is not TurnState.FAILED:
            # A site may close a stopped answer with its usual end marker.
            outcome = outcome.model_copy(
                update={"state": TurnState.STOPPED, "confirmed": False, "error": None}
            )
        live.outcome = outcome.model_copy(update={"notes": (*outcome.notes, *live.notes)})
        self.live = None
        _log.info("turn %s ended %s, by %s", live.id, outcome.state, outcome.capture)
        self._listener.turn_closed(live)
        live.changes.announce()

    def give_up(self, cause: Problem | None = None) -> None:
        """End the live turn, of which nothing more will come, with what there is."""
        if not (live := self.live):
            return
        outcome = self._drop_key(live) or live.unreadable
        if live.from_page and live.from_page.text:
            outcome = Outcome(
                **vars(live.from_page), state=TurnState.INCOMPLETE, error=errors.UNCONFIRMED()
            )
        elif not outcome:
            state = TurnState.INCOMPLETE if live.real else TurnState.UNCERTAIN
            error = errors.NO_ANSWER_SHOWN() if live.real else errors.NO_REQUEST()
            outcome = Outcome(state=state, error=error)
        self.finish(live, _blamed(outcome, cause or live.cause))

    def not_resumed(self, live: LiveTurn) -> None:
        if outcome := self._drop_key(live):
            self._decoded(live, _blamed(outcome, live.cause))
        else:
            self.give_up()

    def document_replaced(self) -> None:
        """The new page may still resume the stream; what the old one showed is gone."""
        live = self.live
        if live:
            live.cause = errors.TAB_RELOADED()
        if self.tap:
            self.tap.close_all()
        if live and live is self.live:
            if live.key:
                live.marked = False
                self._broke(live)
            else:
                self.give_up()

    def _drop_key(self, live: LiveTurn) -> Outcome | None:
        key, live.key = live.key, None
        return self._decoder.abandon(key) if self._decoder and key else None

    def _broke(self, live: LiveTurn, *, unheard: bool = False) -> None:
        live.broken_at, live.unheard = trio.current_time(), unheard
        live.changes.announce()

    def _traffic(self, stream: StreamId, item: Traffic) -> None:
        assert self._decoder
        if self.live and self.live.stream == stream:
            self.live.life_at = trio.current_time()
        updates = self._decoder.feed(stream, item)
        ended = {update.key for update in updates if isinstance(update, Ended)}
        for update in updates:
            live = self.live
            if isinstance(update, HistorySeen):
                self._listener.history_seen(update)
            elif isinstance(update, Began):
                if not self._began(update, stream) and update.key not in ended:
                    self._decoder.abandon(update.key)
            elif live and live.key == update.key and not isinstance(update, Amended):
                self._advance(live, update)

    def _began(self, began: Began, stream: StreamId) -> bool:
        live, joined = self.live, began.action == "joined"
        if joined and live and (live.requested or live.origin != "joined"):
            return False  # a turn from elsewhere, seen on a socket that the account shares
        ours = live and live.origin == "bridge"
        if not live or live.requested or (ours and began.action != "send"):
            live = self.open(LiveTurn("joined"))
        if live.origin != "bridge" and not live.real:
            live.origin = "joined" if joined else "tab"
            live.prompt = began.prompt or live.prompt
        live.key, live.stream, live.requested = began.key, stream, True
        live.life_at, live.from_page = trio.current_time(), None
        _log.info("turn %s was requested (%s)", live.id, began.action)
        if not joined:
            self._listener.turn_requested(live, guest=began.guest)
        self.prove(live)
        live.changes.announce()
        return True

    def _advance(self, live: LiveTurn, update: Alive | Broken | Ended) -> None:
        if isinstance(update, Broken):
            self._broke(live, unheard=update.unheard)
        elif isinstance(update, Alive):
            wake = not live.unshown or live.broken_at is not None
            if live.broken_at is not None:
                live.broken_at, live.cause, live.severed, live.unheard = None, None, False, False
            live.heard = live.unshown = True
            live.life_at, live.from_page = trio.current_time(), None
            if wake:
                live.changes.announce()
        else:
            live.key = None
            self._decoded(live, update.outcome)

    def _decoded(self, live: LiveTurn, outcome: Outcome) -> None:
        if outcome.error and outcome.error.code == "STREAM_PARSE_ERROR":
            self._unreadable(live, outcome)
        else:
            self.finish(live, outcome)

    def _unreadable(self, live: LiveTurn, outcome: Outcome) -> None:
        _log.warning("turn %s: the stream cannot be read; reading the page", live.id)
        live.unreadable, live.broken_at = outcome, None
        live.changes.announce()

    def _fault(self, stream: StreamId, fault: Fault) -> None:
        live = self.live
        if not live or live.stream != stream:
            return
        if fault == "severed":
            live.severed = True
        elif live.key and (outcome := self._drop_key(live)):
            too_old = fault == "unsupported"
            error = browser_errors.BROWSER_TOO_OLD() if too_old else errors.NO_ANSWER_SHOWN()
            if too_old:
                live.notes.append(error)
            self._unreadable(live, outcome.model_copy(update={"error": error}))
