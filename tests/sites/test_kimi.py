import base64

import pytest

from dual_bridge.core.errors import answer as errors
from dual_bridge.sites.decoder import Amended, Began
from tests.sites.tab import Tab, decoded, gist, note_codes
from tests.sites.wires import KIMI, connect, kimi_block, kimi_frames, kimi_message, kimi_text

SERVICE = KIMI.removesuffix("/Chat")
PAGE = {"base": {"title": "Oslo", "url": "https://a.invalid/"}}


def said(*blocks, **how):
    return decoded("kimi", connect(*kimi_frames(*blocks, **how)))


def asking(reply, close=False, **message):
    tab, blocks = Tab("kimi"), [{"text": {"content": "Привет"}}]
    request = {"chat_id": "c", "message": {"blocks": blocks, **message}, "options": {"model": "k"}}
    return tab, tab.request(KIMI, connect(request), connect(*reply), close=close)


def test_the_prompt_is_read_from_its_envelope_and_the_completed_echo_ends_nothing():
    frames = kimi_text(["Yes"])
    tab, stream = asking(frames[:2])
    assert (tab.of(Began)[0].prompt, tab.ends, tab.preview().text) == ("Привет", [], "")
    tab.more(stream, connect(kimi_message("COMPLETED", "u"), *frames[2:-2]))
    assert not tab.ends
    tab.more(stream, connect(frames[-2]))
    assert (tab.outcome.text, tab.outcome.reasoning, tab.outcome.model) == ("Yes", "hm", "k")


def test_a_message_that_is_sent_again_is_no_new_prompt():
    assert asking([], children_message_ids=["a"])[0].of(Began)[0].action == "edit"


@pytest.mark.parametrize(
    ("status", "state", "code"),
    [
        ("GENERATING", "incomplete", "STREAM_CUT"),
        ("TRUNCATED", "incomplete", "LENGTH_LIMIT"),
        ("ERROR", "incomplete", "SITE_ERROR"),
        ("CANCELLED", "stopped", None),
    ],
)
def test_done_completes_nothing_without_the_status(status, state, code):
    assert gist(said(kimi_block("text", "Half"), status=status)) == (state, "Half", code)


def test_a_truncated_answer_is_continued():
    tab, _ = asking(kimi_frames(kimi_block("text", "One, "), status="TRUNCATED"))
    rest = connect(kimi_block("text", "two", operation="append"), kimi_message("COMPLETED"))
    tab.request(f"{SERVICE}/ContinueChat", connect({"chat_id": "c"}), rest)
    assert tab.ends[-1] == ("completed", "One, two", None)


def test_a_cancelled_answer_is_stopped_though_its_stream_completes():
    frames = kimi_text(["Half"])
    tab, stream = asking(frames[:-2])
    tab.request(f"{SERVICE}/CancelChat", {"chatId": "c"})
    tab.more(stream, connect(*frames[-2:]), close=True)
    assert (tab.ends, tab.of(Amended)) == ([("stopped", "Half", None)], [])


@pytest.mark.parametrize(
    ("start", "ending"),
    [
        *((start, ("completed", "one two three", None)) for start in (0, 3, 5)),
        (6, ("incomplete", "one two ", "STREAM_PARSE_ERROR")),
    ],
)
def test_a_resumed_stream_repeats_nothing_and_hides_no_gap(start, ending):
    frames = kimi_text(["one ", "two ", "three"])
    tab, _ = asking(frames[:5], close=True)
    tab.request(f"{SERVICE}/ResumeChat", connect({"chat_id": "c"}), connect(*frames[start:]))
    assert tab.ends == [ending]


def test_a_saved_tail_does_not_complete():
    assert decoded("kimi", connect(*kimi_text(["a", "b"])[4:])).error.code == "STREAM_PARSE_ERROR"


def test_interleaved_blocks_keep_their_order_and_a_stage_of_thinking_is_reasoning():
    outcome = said(
        kimi_block("stage", {"name": "STAGE_NAME_THINKING"}, "s"),
        kimi_block("text", "A thought", "t", parentId="s"),
        kimi_block("text", "I will ", "1"),
        kimi_block("text", "Found.", "2"),
        kimi_block("text", "look.", "1", "append"),
        {"op": "set", "mask": "block.text.flags", "block": {"id": "2", "text": {"flags": 1}}},
    )
    assert (outcome.text, outcome.reasoning) == ("I will look.\n\nFound.", "A thought")


@pytest.mark.parametrize(("name", "operation"), [("2", "set"), ("1", "append")])
def test_text_that_is_flagged_as_thinking_is_reasoning(name, operation):
    outcome = said(
        kimi_block("text", {"content": "A ", "flags": "thinking"}),
        kimi_block("text", "thought", operation="append"),
        kimi_block("text", {"content": "Yes", "flags": "answer"}, name, operation),
        kimi_block("text", ".", name, "append"),
    )
    assert (outcome.state, outcome.text, outcome.reasoning) == ("completed", "Yes.", "A thought")


@pytest.mark.parametrize(
    "mark",
    [
        "\ue3a0cite\ue3a1web_search:1#1\ue3a8",
        "<REF>cite✦tools://web_search:1#1:~:text=cold...snow</REF>",
    ],
)
def test_a_mark_names_a_tools_result(mark):
    call = kimi_block("tool", {"toolCallId": "web_search:1"}, "t")
    results = kimi_block("tool", {"contents": [{"text": "x"}, {"searchResult": PAGE}]}, "t")
    outcome = said(call, results, kimi_block("text", f"Cold.{mark} <REF>is a tag. `{mark}`"))
    assert outcome.text == f"Cold.([Oslo](https://a.invalid/)) <REF>is a tag. `{mark}`"
    alone = said(kimi_block("text", f"Cold.{mark}"))
    assert (alone.text, note_codes(alone)) == ("Cold.", ["UNKNOWN_COMPONENT"])


def test_a_footnote_goes_by_id_and_waits_for_sources_that_follow_the_status():
    *frames, done = kimi_frames(kimi_block("text", "Cold.[^7^]"))
    tab, stream = asking(frames)
    assert not tab.ends
    tab.more(stream, connect({"op": "set", "ref": {"search": {"id": "7", **PAGE}}}, done))
    assert tab.ends == [("completed", "Cold.[[7]](https://a.invalid/)", None)]


def test_a_file_and_an_unknown_block_get_notes_and_an_unknown_answer_is_unreadable():
    slides = kimi_block("slides", {"pages": 3}, "3")
    outcome = said(kimi_block("text", "Here."), kimi_block("artifact", {"title": "A"}, "2"), slides)
    assert note_codes(outcome) == ["DOCUMENT", "UNKNOWN_COMPONENT"]
    assert said(slides).error.code == "STREAM_PARSE_ERROR"


BUSY = "REASON_COMPLETION_OVERLOADED"


@pytest.mark.parametrize(
    ("frame", "wording"),
    [
        (kimi_block("exception", {"error": {"reason": BUSY}}), errors.SITE_BUSY),
        ({"error": {"code": "unauthenticated"}}, errors.LOGIN_REQUIRED),
        (
            {"error": {"code": "resource_exhausted", "details": [{"value": "?"}]}},
            errors.RATE_LIMITED,
        ),
        (
            {
                "error": {
                    "code": "resource_exhausted",
                    "details": [{"value": base64.b64encode(f"\n\x1c{BUSY}".encode()).decode()}],
                }
            },
            errors.SITE_BUSY,
        ),
    ],
)
def test_an_error_inside_http_200_is_named(frame, wording):
    assert (said(frame).state, said(frame).error) == ("failed", wording())
