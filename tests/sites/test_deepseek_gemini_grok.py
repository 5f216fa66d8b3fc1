import json
from urllib.parse import urlencode

import pytest

from dual_bridge.sites.decoder import Began, Closed
from tests.sites import wires
from tests.sites.tab import Tab, decoded, gist, ndjson, note_codes, sse
from tests.sites.wires import (
    batch,
    candidate,
    grok_chunk,
    grok_event,
    grok_frames,
    snapshot,
    status,
)

FINISHED = status("FINISHED")


def test_deepseek_patches_inherit_path_and_operation_even_a_batch():
    more = [{"type": "RESPONSE", "content": "A"}, {"type": "TIP", "content": "a tip"}]
    patches = [
        {"p": "response/fragments", "o": "APPEND", "v": more},
        {"p": "response/fragments/-2/content", "v": "B"},
        {
            "p": "response/fragments/-2",
            "o": "BATCH",
            "v": [{"p": "content", "o": "APPEND", "v": "C"}],
        },
        {
            "v": [
                {"p": "references", "v": []},
                {"p": "content", "o": "APPEND", "v": "D"},
                {"v": "E"},
            ]
        },
    ]
    outcome = decoded("deepseek", sse(snapshot("THINK", "hm"), *patches, FINISHED))
    assert (gist(outcome), outcome.reasoning) == (("completed", "ABCDE", None), "hm")


def test_deepseek_can_withdraw_an_answer_that_looked_finished():
    nearly = {"p": "response", "o": "BATCH", "v": [{"p": "quasi_status", "v": "FINISHED"}]}
    template = [{"type": "TEMPLATE_RESPONSE", "content": "Let us talk of other things."}]
    withdrawn = {"v": [{"p": "status", "v": "CONTENT_FILTER"}, {"p": "fragments", "v": template}]}
    start = sse(snapshot(text="A"), nearly)
    assert decoded("deepseek", start).state == "incomplete"
    assert gist(decoded("deepseek", start + sse(withdrawn))) == ("failed", "", "CONTENT_BLOCKED")


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (sse(("hint", {"type": "error", "finish_reason": "rate_limit_reached"})), "RATE_LIMITED"),
        (
            sse(("toast", {"type": "error", "finish_reason": "context_length_exceeded"})),
            "PROMPT_TOO_LONG",
        ),
        (ndjson({"code": 40003, "msg": "INVALID_TOKEN"}), "LOGIN_REQUIRED"),
        (ndjson({"code": 0, "data": {"biz_code": 5, "biz_msg": "no"}}), "SITE_ERROR"),
        (ndjson({"data": {"biz_code": 14, "biz_msg": "user is muted"}}), "ACCOUNT_SUSPENDED"),
    ],
)
def test_deepseek_errors_under_status_200_are_named(body, code):
    assert gist(decoded("deepseek", body)) == ("failed", "", code)


@pytest.mark.parametrize(
    ("resumed", "expected"),
    [
        (snapshot(text="AB"), ("completed", "AB", None)),
        ({"v": "B"}, ("incomplete", "A", "STREAM_PARSE_ERROR")),
    ],
)
def test_deepseek_resumes_only_from_a_snapshot(resumed, expected):
    tab, chat = Tab("deepseek"), {"chat_session_id": "chat", "prompt": "Hi"}
    tab.request(wires.DEEPSEEK, chat, sse(snapshot(text="A")), close=True)
    tab.request("POST /api/v0/chat/resume_stream", chat, sse(resumed, FINISHED))
    assert (tab.of(Began), tab.ends) == ([Began("1", "Hi", files=())], [expected])


def test_deepseek_continues_an_answer_that_it_cut_short():
    tab, chat = Tab("deepseek"), {"chat_session_id": "chat"}
    tab.request(wires.DEEPSEEK, chat, sse(snapshot(text="A"), status("INCOMPLETE"), ("close", {})))
    tab.request("POST /api/v0/chat/continue", chat, sse(snapshot(text="AB"), FINISHED))
    assert tab.ends == [("incomplete", "A", "LENGTH_LIMIT"), ("completed", "AB", None)]


def bard_error(code):
    return [["wrb.fr", None, None, None, None, [3, None, [["BardErrorInfo", [code]]]]]]


def test_a_gemini_snapshot_rewrites_earlier_text():
    tab = Tab("gemini")
    form = urlencode({"f.req": json.dumps([None, json.dumps([["Hi & bye"]])])}).encode()
    tab.request(
        wires.GEMINI, form, batch(candidate("A long draft", thought="hm"), candidate("B", 2))
    )
    assert (tab.updates[0].prompt, tab.outcome.text, tab.outcome.reasoning) == (
        "Hi & bye",
        "B",
        "hm",
    )


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ([bard_error(1037)], ("failed", "", "RATE_LIMITED")),
        ([candidate("A"), bard_error(1013)], ("incomplete", "A", "SITE_ERROR")),
        ([candidate("A", 2), bard_error(1096)], ("completed", "A", None)),
        ([candidate("", 2)], ("failed", "", "EMPTY_RESPONSE")),
    ],
)
def test_a_gemini_code_counts_unless_the_answer_finished(frames, expected):
    assert gist(decoded("gemini", batch(*frames))) == expected


def test_a_gemini_image_is_a_note():
    image = candidate("http://googleusercontent.com/image_generation_content/0", 2)
    outcome = decoded("gemini", batch(image))
    assert (gist(outcome), note_codes(outcome)) == (("completed", "", None), ["IMAGE"])


ITEM = {"x_grok": {"input_chunks": [{"text": {"text": "Hi"}}]}}


def asked_grok():
    tab = Tab("grok")
    tab.emit(grok_event("response.create", item=ITEM))
    return tab


def test_grok_keeps_channels_apart_and_ignores_what_trails_an_answer():
    tab = asked_grok()
    start, piece, done = grok_frames(["A"])
    asides = [grok_chunk("Thinking", "NOTETAKER_HEADER"), grok_chunk("hm", "REASONING")]
    step = grok_event("response.output_text.done", response_id="r")
    tab.receive(
        start, *asides, piece, step, grok_event("response.output_text.delta", delta="B"), done
    )
    assert tab.outcome.reasoning == "hm"
    tab.emit(grok_event("conversation.item.create", item=ITEM))
    tab.emit(grok_event("response.create"))
    tab.receive(grok_chunk("late"), grok_chunk("later", response=""), *grok_frames(["C"], "r2"))
    assert [(began.prompt, began.action) for began in tab.of(Began)] == [("Hi", "send")] * 2
    assert tab.ends == [("completed", "AB", None), ("completed", "C", None)]


def test_groks_limit_is_named():
    limit = grok_event(
        "response.grok.output", output={"stream_error": {"kind": "usage_limit_reached"}}
    )
    start, done = grok_frames([], ending="incomplete")
    for log in (ndjson(start, limit, done), ndjson(limit), ndjson({"error": {"code": 8}})):
        assert gist(decoded("grok", log)) == ("failed", "", "RATE_LIMITED")


def test_grok_never_completes_an_answer_with_a_part_unseen():
    frames, joined, cut = grok_frames(["A", "B"]), Tab("grok"), asked_grok()
    joined.receive(*frames[2:])
    cut.receive(*frames[:2])
    cut.feed("socket", Closed())
    cut.receive(frames[-1])
    assert {joined.outcome.error.code, cut.outcome.error.code} == {"STREAM_PARSE_ERROR"}


def test_cancelling_stops_grok():
    tab, frames = asked_grok(), grok_frames(["A", "B"])
    tab.receive(*frames[:2])
    tab.emit(grok_event("response.cancel"))
    tab.receive(*frames[2:])
    assert tab.ends == [("stopped", "A", None)]


def test_groks_later_turns_are_not_nested_and_end_with_the_whole_message():
    told = [
        {"token": "hm", "isThinking": True},
        {"token": "draft"},
        {"modelResponse": {"message": "A"}},
    ]
    outcome = decoded("grok", ndjson(*({"result": response} for response in told)))
    assert (gist(outcome), outcome.reasoning) == (("completed", "A", None), "hm")
