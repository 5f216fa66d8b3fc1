import json

import pytest

from dual_bridge.sites.decoder import Began, Broken
from tests.sites.tab import Tab, decoded, gist, ndjson, sse
from tests.sites.wires import (
    CLAUDE,
    CLAUDE_RPC,
    claude_block,
    claude_sse,
    envelopes,
    opening,
    proto,
    settled,
)

ACT, LISTEN = f"{CLAUDE_RPC}/PerformAction", f"{CLAUDE_RPC}/StreamTimeline"
SEND = proto({1: {2: "chat"}, 2: {2: "m", 3: "Hi"}})
ENDINGS = [
    ("max_tokens", 2, ("incomplete", "A", "LENGTH_LIMIT")),
    ("refusal", 4, ("failed", "", "CONTENT_BLOCKED")),
    ("user_canceled", 10, ("stopped", "A", None)),
    ("error", 11, ("incomplete", "A", "SITE_ERROR")),
]


def sent(*events):
    tab = Tab("claude")
    tab.timeline = tab.request(LISTEN)
    tab.request(ACT, proto({15: {1: {3: "warming up"}}}), close=True)
    tab.request(ACT, SEND, close=True)
    tab.more(tab.timeline, envelopes(*events))
    return tab


def test_blocks_of_text_are_the_answer_and_thinking_is_kept_apart():
    tab = Tab("claude")
    kinds = [("thinking", "hm"), ("text", "So"), ("text", ":"), ("tool_use", "{}"), ("text", "2")]
    blocks = [event for index, block in enumerate(kinds) for event in claude_block(index, *block)]
    tab.request(CLAUDE, {"prompt": "Hi"}, claude_sse(*blocks))
    assert tab.updates[0].prompt == "Hi"
    assert (tab.outcome.text, tab.outcome.reasoning, tab.outcome.model) == (
        "So:\n\n2",
        "hm",
        "claude-x",
    )


@pytest.mark.parametrize(("word", "number", "expected"), ENDINGS)
def test_a_stop_reason_means_the_same_on_both_transports(word, number, expected):
    assert (
        gist(decoded("claude", claude_sse(*claude_block(0, "text", "A"), reason=word))) == expected
    )
    assert sent(opening(text="A"), settled(reason=number)).ends == [expected]


def test_a_limit_gives_the_time_at_which_it_resets():
    limit = json.dumps({"type": "exceeded_limit", "resetsAt": 1_800_000_000})
    error = {"type": "error", "error": {"type": "rate_limit_error", "message": limit}}
    for outcome in (
        decoded("claude", ndjson(error), 429),
        decoded("claude", sse(("error", error))),
    ):
        assert "2027-01-15 08:00 UTC" in outcome.error.message


def test_a_snapshot_replaces_and_only_inline_groups_are_the_answer():
    aside = {1: {4: {1: "t", 2: "m", 4: 2}, 5: [{1: "tb", 2: "t"}, {1: "o", 2: "t", 9: "output"}]}}
    extra = {1: {5: {1: "x", 2: "gm", 9: " withdrawn"}, 2: {6: {2: "claude-x"}}}}
    thought, more = {2: {1: "tb", 6: {1: "Planning"}}}, {2: {1: "bm", 2: "lo"}}
    events = [
        opening(text="Wrong"),
        aside,
        thought,
        opening(text="Hel"),
        more,
        extra,
        {1: {12: "x"}},
    ]
    tab = sent(*events, settled())
    assert (tab.of(Began), tab.ends) == (
        [Began("1", "Hi", files=())],
        [("completed", "Hello", None)],
    )
    assert (tab.outcome.reasoning, tab.outcome.model) == ("Planning", "claude-x")


def test_history_and_a_compaction_are_not_the_answer():
    old = {1: {1: 1, **opening("old", "earlier")[1], **settled("old")[1]}}
    tab = sent(old, opening("c", "summary"), settled("c"), opening(text="A"), settled())
    assert tab.ends == [("completed", "A", None)]


def test_a_turn_outlives_the_timelines_reopening():
    tab = sent(opening(text="A"))
    tab.more(tab.timeline, b"\x02\0\0\0\x02{}", close=True)
    assert tab.updates[-1] == Broken("1", unheard=False)
    tab.request(LISTEN, reply=envelopes({2: {1: "bm", 2: "B"}}, settled()))
    assert tab.ends == [("completed", "AB", None)]


def test_an_append_to_a_block_that_was_missed_never_completes():
    tab = sent(opening(text="A"), {2: {1: "unseen", 2: "B"}}, settled())
    assert tab.ends == [("incomplete", "A", "STREAM_PARSE_ERROR")]


@pytest.mark.parametrize(("more", "state"), [({1: 1}, "completed"), ({}, "incomplete")])
def test_a_joined_answer_completes_only_if_all_of_it_was_sent(more, state):
    tab = Tab("claude")
    tab.request(LISTEN, reply=envelopes({1: {**opening(text="A")[1], **more}}, settled()))
    assert (tab.updates[0].action, tab.outcome.state) == ("joined", state)


def test_a_timeline_that_opened_before_attaching_asks_for_a_reload():
    tab = Tab("claude")
    tab.request(ACT, SEND, close=True)
    assert tab.updates[-1] == Broken("1", unheard=True)
    error = tab.abandon().error
    assert (error.code, "Reload" in error.message) == ("STREAM_PARSE_ERROR", True)


@pytest.mark.parametrize("event", [{3: {1: "x", 5: {1: 60}}}, {4: {1: 3}}])
def test_a_limit_on_the_timeline_is_named(event):
    assert sent(event).ends == [("failed", "", "RATE_LIMITED")]
    assert decoded("claude", envelopes(event)).error.code == "RATE_LIMITED"


def test_the_last_answer_that_the_limit_allows_completes():
    assert sent(opening(text="A"), {4: {1: 3}}, settled()).ends == [("completed", "A", None)]


def test_stop_ends_the_turn_and_what_trails_begins_no_other():
    tab = sent(opening(text="A"))
    tab.request(ACT, proto({1: {2: "chat"}, 3: {}}))
    tab.more(tab.timeline, envelopes(opening(text="AB"), settled(reason=10)))
    assert tab.ends == [("stopped", "A", None)]
