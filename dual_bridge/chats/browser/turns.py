"""Matching a tab's traffic to its one live turn, and ending that turn exactly once."""

import logging
from collections import deque
from collections.abc import Callable
from typing import TypeVar

import trio

from dual_bridge.chats.browser import fallbacks
from dual_bridge.chats.browser.live import (
    AwaitingResume,
    Finished,
    LiveTurn,
    PageReason,
    ReadingPage,
    Requested,
    Streaming,
)
from dual_bridge.chats.browser.shared import Shared
from dual_bridge.chats.chat import Amended, TabTurnEnded, TypedInTab
from dual_bridge.chrome.page import PageState
from dual_bridge.chrome.tab import Tab
from dual_bridge.chrome.tap import Fault, Tap
from dual_bridge.core.errors import browser as browser_errors
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.notes.tab import SENT_AS_GUEST
from dual_bridge.core.phrase import Problem
from dual_bridge.core.turn import Answer, Exchange, Outcome, TurnState
from dual_bridge.sites import decoder as seen
from dual_bridge.sites.decoder import Decoder, StreamId, Traffic, TurnKey
from dual_bridge.sites.registry import new_decoder

T = TypeVar("T")

_AMENDABLE = 8  # ended turns that the site may still change
_log = logging.getLogger("bridge.stream")


class Turns:
    """Feeds a tab's traffic to its decoder, and what the decoder finds to the live turn."""

    def __init__(self, tab: Tab, shared: Shared) -> None:
        self.tab = tab
        self.shared = shared
        self.live: LiveTurn | None = None
        self.last: LiveTurn | None = None  # of those that the site accepted
        self.lingering = False  # the page still shows Stop for the last turn
        self.tap: Tap | None = None
        self._decoder = new_decoder(tab.profile.name) if tab.profile.capture == "network" else None
        self._history: seen.HistorySeen | None = None
        self._ended: deque[tuple[TurnKey, LiveTurn]] = deque(maxlen=_AMENDABLE)
        self._feed_failed = False
        if decoder := self._decoder:
            self.tap = Tap(tab.session, tab.profile, decoder.wants, self._traffic, self._fault)

    @property
    def loaded_exchanges(self) -> tuple[Exchange, ...]:
        """The open conversation as the site sent it, unless a turn has begun since."""
        history, url = self._history, self.shared.place.url
        return history.exchanges if history and url and history.conversation in url else ()

    def open(self, live: LiveTurn) -> LiveTurn:
        self.give_up()
        self.live = live
        live.began_at = live.alive_at = trio.current_time()
        self.shared.changes.announce()
        return live

    def accept(self, live: LiveTurn) -> None:
        if live.accepted:
            return
        shared, live.accepted, self._history = self.shared, True, None
        shared.place.turn_seen(trio.current_time())
        if live.origin == "tab":
            shared.stranded_drafts.clear()
        if live.origin != "bridge":
            shared.emit(TypedInTab(live.id, live.prompt, joined=live.origin == "joined"))
        shared.refresh()
        live.changes.announce()

    def preview(self, live: LiveTurn) -> Answer:
        if live.from_page or not (key := live.key):
            return live.from_page or Answer()
        if not (answer := self._ask(lambda decoder: decoder.preview(key))):
            self._void(live, "lost", errors.FRAME_LOST())
        return answer or Answer()

    def finish(self, live: LiveTurn, outcome: Outcome, reason: PageReason | None = None) -> None:
        """`reason` says why the stream was not enough, if it was not."""
        if live is not self.live:
            return
        self._abandon(live)
        shared = self.shared
        if outcome.confirmed and outcome.capture == "network":
            fallbacks.reset(shared.fallbacks_file)
        elif reason and self.tap and not live.stop_pressed and live.origin != "joined":
            live.notes += fallbacks.count(shared.fallbacks_file, reason, shared.profile)
        _log.info("turn %s ended %s, by %s", live.id, outcome.state, outcome.capture)
        live.move_to(Finished(outcome := _as_told(outcome, live)))
        # The page's last report can be older than the turn, so a Stop may be yet to be told.
        self.live, self.lingering = None, True
        self.tab.look_again()
        if live.accepted:
            self.last = live
            if shared.place.has_turns:
                shared.place.turn_seen(trio.current_time())
            if _code(outcome) == "LOGIN_REQUIRED":
                shared.login.turn_refused()
            if live.origin != "bridge":
                shared.emit(TabTurnEnded(live.id, outcome))
        shared.refresh()

    def give_up(self, cause: Problem | None = None) -> None:
        """End the live turn, of which nothing more will come, with what there is."""
        if not (live := self.live):
            return
        state = live.state
        outcome = state.fallback if isinstance(state, ReadingPage) else self._abandon(live)
        if live.from_page and live.from_page.text:
            outcome = Outcome(
                **vars(live.from_page), state=TurnState.INCOMPLETE, error=errors.UNCONFIRMED()
            )
        elif not outcome and live.accepted:
            outcome = Outcome(state=TurnState.INCOMPLETE, error=errors.NO_ANSWER_SHOWN())
        elif not outcome:
            outcome = Outcome(state=TurnState.UNCERTAIN, error=errors.NO_REQUEST())
        # What befell the tab says more than that its stream stopped.
        if cause and outcome.state in (TurnState.INCOMPLETE, TurnState.UNCERTAIN):
            outcome = outcome.model_copy(update={"error": cause})
        self.finish(live, outcome, state.reason if isinstance(state, ReadingPage) else None)

    def not_resumed(self, live: LiveTurn, state: AwaitingResume) -> None:
        if state.how == "reloaded":
            self.give_up(errors.TAB_RELOADED())
        elif not (outcome := self._abandon(live)):
            self.give_up()
        elif _code(outcome) == "STREAM_CUT" and outcome.text and not live.severed:
            self._read_page(live, "no-marker", outcome)
        else:
            self._decoded(live, outcome, "unheard" if state.how == "unheard" else "unreadable")

    def page_seen(self, page: PageState) -> None:
        self.lingering &= page.busy
        if page.busy and not self.live and not self.lingering:
            self.open(LiveTurn("joined"))

    def document_replaced(self) -> None:
        """The new page may still resume the stream; what the old one showed is gone."""
        self.lingering = False
        if self.tap:
            self.tap.close_all()
        if (live := self.live) and live.key:
            live.marked = False
            live.move_to(AwaitingResume(live.key, trio.current_time(), "reloaded"))
        else:
            self.give_up(errors.TAB_RELOADED())

    def conversation_left(self) -> None:
        """The stream may go on, but the page now shows other turns."""
        if self.live and self.live.key:
            self.live.off_page = True
        else:
            self.give_up(errors.TAB_RELOADED())

    def _ask(self, call: Callable[[Decoder], T]) -> T | None:
        """None if the decoder raised, which is a bug of ours."""
        assert self._decoder
        try:
            return call(self._decoder)
        except Exception:
            _log.exception("the decoder of %s failed", self.tab.profile.name)
            return None

    def _abandon(self, live: LiveTurn) -> Outcome | None:
        key = live.key
        return self._ask(lambda decoder: decoder.abandon(key)) if key else None

    def _traffic(self, stream: StreamId, item: Traffic) -> None:
        if self.live and self.live.stream == stream:
            self.live.alive_at = trio.current_time()
        updates = self._ask(lambda decoder: decoder.feed(stream, item))
        # A turn that began in the frame that failed is announced only with the next one.
        late = self._feed_failed and not isinstance(item, seen.Opened)
        self._feed_failed = updates is None
        if updates is None:
            self._fault(None, "lost")
        for update in updates or ():
            live = self.live
            match update:
                case seen.HistorySeen():
                    self._history = update
                    self.shared.changes.announce()
                case seen.Amended(key, outcome):
                    self._amend(key, outcome)
                case seen.Began():
                    self._began(update, stream, item)
                    if late:
                        self._fault(None, "lost")
                case _ if live and live.key == update.key:
                    if isinstance(item, seen.Responded):  # the answer may have its own request
                        live.stream = stream
                    self._advance(live, update)

    def _began(self, began: seen.Began, stream: StreamId, item: Traffic) -> None:
        live, joined = self.live, began.action == "joined"
        if joined and live and (live.requested or live.origin != "joined"):
            # A turn from elsewhere, seen on a socket that the account shares.
            self._ask(lambda decoder: decoder.abandon(began.key))
            return
        if not live or live.requested or (live.origin == "bridge" and began.action != "send"):
            live = self.open(LiveTurn("joined"))
        if live.origin != "bridge" and not live.accepted:
            live.origin = "joined" if joined else "tab"
            live.prompt = began.prompt or live.prompt
        live.stream, live.alive_at, live.from_page = stream, trio.current_time(), None
        live.request = item if isinstance(item, seen.Opened) else None
        live.move_to(Requested(began.key))
        _log.info("turn %s was requested (%s)", live.id, began.action)
        if not joined:
            login, live.sent_files = self.shared.login, began.files
            if began.guest and login.was_member:
                live.notes.append(SENT_AS_GUEST())
            login.turn_began(guest=began.guest)
        self.accept(live)

    def _advance(self, live: LiveTurn, update: seen.Alive | seen.Broken | seen.Ended) -> None:
        now = trio.current_time()
        match update:
            case seen.Alive():
                live.severed &= not isinstance(live.state, AwaitingResume)
                live.alive_at = now
                live.move_to(Streaming(update.key))
                live.show(None)
            case seen.Broken(unheard=unheard):
                live.move_to(AwaitingResume(update.key, now, "unheard" if unheard else "closed"))
            case seen.Ended(outcome=outcome):
                self._decoded(live, outcome, "unreadable")

    def _decoded(self, live: LiveTurn, outcome: Outcome, if_unreadable: PageReason) -> None:
        if _code(outcome) == "STREAM_PARSE_ERROR":
            self._read_page(live, if_unreadable, outcome)
        elif key := live.key:
            self._ended.append((key, live))
            self.finish(live, outcome)

    def _amend(self, key: TurnKey, outcome: Outcome) -> None:
        if live := dict(self._ended).get(key):
            _log.info("turn %s was amended to %s", live.id, outcome.state)
            self.shared.emit(Amended(live.id, _as_told(outcome, live)))

    def _fault(self, stream: StreamId | None, fault: Fault) -> None:
        live = self.live
        # A turn can go on in any stream or socket, so a frame lost anywhere counts.
        if not live or (fault != "lost" and live.stream != stream):
            return
        if fault == "severed":
            live.severed = True
        elif fault == "unsupported" and live.key:
            live.notes.append(browser_errors.BROWSER_TOO_OLD())
            self._void(live, "old-browser", browser_errors.BROWSER_TOO_OLD())
        else:
            self._void(live, "lost", errors.FRAME_LOST())

    def _void(self, live: LiveTurn, reason: PageReason, error: Problem) -> None:
        """Take nothing more from a stream that has a hole in it."""
        if live.key:
            partial = self._abandon(live) or Outcome(state=TurnState.INCOMPLETE)
            void = {"state": TurnState.INCOMPLETE, "confirmed": False, "error": error}
            self._read_page(live, reason, partial.model_copy(update=void))

    def _read_page(self, live: LiveTurn, reason: PageReason, fallback: Outcome) -> None:
        _log.warning("turn %s: the stream is not enough (%s)", live.id, reason)
        live.move_to(ReadingPage(reason, fallback))
        unprovable = reason == "no-marker" and (live.stop_pressed or not self.tab.profile.done)
        if live.off_page or unprovable:
            self.give_up()


def _code(outcome: Outcome) -> str | None:
    return outcome.error.code if outcome.error else None


def _as_told(outcome: Outcome, live: LiveTurn) -> Outcome:
    """The outcome with what only the tab knows: its notes, and a press of Stop."""
    changes: dict[str, object] = {"notes": (*outcome.notes, *live.notes)}
    if live.stop_pressed and outcome.state is not TurnState.FAILED:
        # A site may close a stopped answer with its usual end marker.
        changes |= {"state": TurnState.STOPPED, "confirmed": False, "error": None}
    return outcome.model_copy(update=changes)
