"""The state table of a live turn."""

from functools import reduce
from itertools import product

from dual_bridge.chats.browser.live import (
    AwaitingResume,
    Finished,
    LiveTurn,
    ReadingPage,
    Requested,
    Streaming,
    Unrequested,
    next_state,
)
from dual_bridge.core.turn import Outcome, TurnState

HALF = Outcome(state=TurnState.INCOMPLETE, text="Half")
WHOLE = Finished(Outcome(state=TurnState.COMPLETED, text="Whole"))
STATES = [
    Requested("other"),
    Streaming("k"),
    AwaitingResume("k", 1, "closed"),
    ReadingPage("unreadable", HALF),
    Unrequested(),
]


def after(*steps):
    return reduce(next_state, [Requested("k"), *steps], Unrequested())


def test_a_broken_stream_resumes_under_the_same_key():
    assert after(Streaming("k"), AwaitingResume("k", 3, "closed")) == AwaitingResume(
        "k", 3, "closed"
    )
    assert after(AwaitingResume("k", 3, "closed"), Streaming("k")) == Streaming("k")


def test_a_reload_stays_the_cause_when_the_new_pages_resume_is_refused():
    state = after(AwaitingResume("k", 3, "reloaded"), AwaitingResume("k", 4, "closed"))
    assert state == AwaitingResume("k", 4, "reloaded")


def test_nothing_leads_back_from_the_page_or_from_the_end():
    for steps in product(STATES, repeat=2):
        assert after(ReadingPage("lost", HALF), *steps) == ReadingPage("lost", HALF)
        assert after(WHOLE, *steps, Finished(HALF)) == WHOLE


def test_sleep_moves_the_clocks_on_but_never_past_the_present():
    live = LiveTurn("bridge", state=AwaitingResume("k", 2, "closed"), began_at=1, alive_at=103)
    live.slept(100, until=104)
    assert (live.began_at, live.state.since, live.alive_at) == (101, 102, 104)
