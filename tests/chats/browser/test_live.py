"""The state table of a live turn."""

from functools import reduce
from itertools import product

from dual_bridge.chats.browser.live import (
    AwaitingResume,
    BytesArrived,
    Finished,
    LiveTurn,
    ReadingPage,
    RequestSeen,
    Slept,
    StreamBroke,
    StreamFailed,
    Streaming,
    Unrequested,
    next_state,
)
from dual_bridge.core.turn import Outcome, TurnState

HALF = Outcome(state=TurnState.INCOMPLETE, text="Half")
WHOLE = Finished(Outcome(state=TurnState.COMPLETED, text="Whole"))
EVENTS = [
    RequestSeen("other"),
    BytesArrived(),
    StreamBroke(1, "closed"),
    StreamFailed("unreadable", HALF),
    Slept(5, 9),
]


def after(*events):
    return reduce(next_state, [RequestSeen("k"), *events], Unrequested())


def test_a_broken_stream_resumes_under_the_same_key():
    assert after(BytesArrived(), StreamBroke(3, "closed")) == AwaitingResume("k", 3, "closed")
    assert after(StreamBroke(3, "closed"), BytesArrived()) == Streaming("k")


def test_a_reload_stays_the_cause_when_the_new_pages_resume_is_refused():
    state = after(StreamBroke(3, "reloaded"), StreamBroke(4, "closed"))
    assert state == AwaitingResume("k", 4, "reloaded")


def test_nothing_leads_back_from_the_page_or_from_the_end():
    for events in product(EVENTS, repeat=2):
        assert after(StreamFailed("lost", HALF), *events) == ReadingPage("lost", HALF)
        assert after(WHOLE, *events, Finished(HALF)) == WHOLE


def test_sleep_moves_the_clocks_on_but_never_past_the_present():
    live = LiveTurn("bridge", state=AwaitingResume("k", 2, "closed"), began_at=1, alive_at=103)
    live.apply(Slept(100, until=104))
    assert (live.began_at, live.state.since, live.alive_at) == (101, 102, 104)
