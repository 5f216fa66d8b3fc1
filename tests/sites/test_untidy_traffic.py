"""Traffic that is late, repeated, trimmed or blanked, and traffic built to be costly."""

import json

import pytest

from tests.sites import wires
from tests.sites.tab import Tab, decoded, gist, ndjson, note_codes, sse
from tests.sites.wires import COMPLETE, FORMATS, V1, add, whole


def completed(text):
    return "completed", text, None


def test_text_behind_the_end_marker_is_not_cut_off():
    more = wires.qwen(["A"]) + sse(wires.typing("B"))
    assert gist(decoded("qwen", more)) == ("incomplete", "AB", "STREAM_CUT")
    assert gist(decoded("qwen", more + sse(wires.last()))) == completed("AB")
    rewritten = wires.batch(wires.candidate("Draft", 2), wires.candidate("Final", 2))
    assert gist(decoded("gemini", rewritten)) == completed("Final")


def test_what_else_trails_the_end_marker_changes_nothing():
    trailing = [wires.typing(""), wires.typing("B", response="other"), {"error": "late"}]
    assert gist(decoded("qwen", wires.qwen(["A"]) + sse(*trailing))) == completed("A")


def test_an_answer_that_ends_again_and_again_is_refused():
    body = wires.qwen(["A"]) + sse(wires.typing("B"), wires.last()) * 100
    assert decoded("qwen", body).error.code == "STREAM_PARSE_ERROR"


def test_an_earlier_answer_told_before_the_prompt_is_not_the_answer():
    tab = Tab("chatgpt")
    told = [whole("Old", name="o"), whole("Next?", role="user", name="u"), whole("New")]
    events = [add(message, channel) for channel, message in enumerate(told)]
    tab.request(wires.CHATGPT, reply=sse(V1, *events, COMPLETE))
    assert tab.ends == [completed("New")]


def test_an_empty_message_can_end_a_turn_that_has_text():
    told = [whole("Here.", name="b", end_turn=False), whole("")]
    body = sse(*({"message": message} for message in told), "[DONE]")
    assert gist(decoded("chatgpt", body)) == completed("Here.")


def test_the_first_kind_of_citation_becomes_a_link_where_its_offset_fits():
    page = {"title": "Tides", "url": "https://sea.example/"}
    meta = {"citations": [{"start_ix": start, "metadata": page} for start in (0, 4, 999)]}
    body = sse(V1, add(whole("High【3†source】 【x】", meta=meta)), COMPLETE)
    assert decoded("chatgpt", body).text == "High([Tides](https://sea.example/)) 【x】"


@pytest.mark.parametrize("name", [None, "REDACTED"])
def test_socket_items_need_no_ids_and_no_line_ends(name):
    ids = {"stream_item_id": name, "parent_stream_item_id": name}
    texts = [sse(event).decode().rstrip() for event in wires.chatgpt_events(["ha", "ha"])]
    items = [{"type": "stream-item", "encoded_item": text, **ids} for text in texts]
    log = ndjson(*([wires.on_topic(item)] for item in items))
    assert gist(decoded("chatgpt", log)) == completed("haha")


def test_a_saved_log_may_hold_its_answer_in_one_update():
    payload = {"conversation_id": "chat", "update_content": {"message": whole("A")}}
    log = ndjson({"type": "conversation-update", "payload": payload})
    assert gist(decoded("chatgpt", log)) == completed("A")


def test_of_saved_grok_turns_with_one_blanked_id_the_last_is_reported():
    log = ndjson(*wires.grok_frames(["first"], "x"), *wires.grok_frames(["second"], "x"))
    assert gist(decoded("grok", log)) == completed("second")


def test_groks_end_marker_needs_no_status():
    *frames, _ = wires.grok_frames(["A"])
    done = wires.grok_event("response.done", response={"id": "r"})
    assert gist(decoded("grok", ndjson(*frames, done))) == completed("A")


def test_a_qwen_tool_that_fails_ends_the_turn_only_if_no_answer_follows():
    failure = wires.typing("timed out", "web_search", role="function", status="error")
    start = sse(wires.created(), failure)
    assert gist(decoded("qwen", start + sse(wires.typing("A"), wires.last()))) == completed("A")
    for ending in (b"", sse(wires.last())):
        assert gist(decoded("qwen", start + ending)) == ("failed", "", "SITE_ERROR")


@pytest.mark.parametrize("site", ["qwen", "chatgpt", "claude", "deepseek"])
def test_an_unknown_event_is_no_error_whatever_its_fields_are_called(site):
    noise = sse({"type": "novelty", "code": 7, "detail": "words"})
    body = FORMATS[site][2](["A"]).replace(b"\n\n", b"\n\n" + noise)
    assert gist(decoded(site, body)) == completed("A")


def test_deepseek_replaces_text_only_where_it_says_so():
    def text_after(*patches):
        events = [wires.snapshot(text="A"), *patches, wires.status("FINISHED")]
        return gist(decoded("deepseek", sse(*events)))

    path = "response/fragments/-1/content"
    batch = {"p": "response", "o": "BATCH", "v": []}
    assert text_after({"p": path, "v": "B"}, {"v": "C"}) == completed("ABC")
    assert text_after(batch, {"p": path, "v": "B"}) == completed("AB")
    assert text_after({"p": path, "o": "SET", "v": "B"}, {"v": "C"}) == completed("BC")
    assert text_after({"p": "response/fragments/-9/results", "v": []}) == completed("A")
    assert text_after({"p": "response/fragments/-9/content", "v": "B"})[0] == "incomplete"


def test_claudes_stream_without_blocks_is_read():
    pieces = [{"completion": "A"}, {"completion": "B", "stop_reason": "stop_sequence"}]
    events = [("completion", {"type": "completion", **piece}) for piece in pieces]
    assert gist(decoded("claude", sse(*events))) == completed("AB")
    assert decoded("claude", sse(events[0])).state == "incomplete"


def test_a_claude_block_needs_no_start_if_its_message_had_one():
    _, *deltas = wires.claude_block(0, "text", "A")
    assert gist(decoded("claude", wires.claude_sse(*deltas))) == completed("A")
    assert decoded("claude", sse(*deltas, {"type": "message_stop"})).state == "incomplete"


def test_a_claude_block_may_come_before_its_group():
    block, group = {1: "b", 2: "late", 9: "B"}, {1: "late", 2: "m", 4: 1}
    events = [wires.opening(text="A"), {1: {5: block}}, {1: {4: group}}, wires.settled()]
    assert gist(decoded("claude", wires.envelopes(*events))) == completed("A\n\nB")


def test_a_document_that_only_the_tab_shows_is_noted():
    tool = {"type": "tool_use", "name": "artifacts"}
    start = {"type": "content_block_start", "index": 1, "content_block": tool}
    claude = decoded("claude", wires.claude_sse(*wires.claude_block(0, "text", "See:\n"), start))
    chip = "See:\nhttp://googleusercontent.com/immersive_entry_chip/0\n"
    for outcome in (claude, decoded("gemini", wires.gemini([chip]))):
        assert (outcome.text, note_codes(outcome)) == ("See:\n", ["DOCUMENT"])


def test_a_saved_body_may_have_comments_or_be_one_array():
    assert gist(decoded("qwen", b"# saved\n// today\n" + wires.qwen(["A"]))) == completed("A")
    events = json.dumps([wires.created(), wires.typing("A"), wires.last()], indent=2)
    assert gist(decoded("qwen", events.encode())) == completed("A")


def test_damage_between_saved_turns_does_not_hide_the_last():
    body = wires.qwen(["first"]) + b"data: {cut\n\n" + wires.qwen(["second"])
    assert gist(decoded("qwen", body)) == completed("second")


def test_citations_that_grow_past_the_limit_are_refused():
    mark = "\ue200cite\ue201"
    meta = {"content_references": [{"matched_text": mark, "alt": "x" * 100_000}]}
    body = sse(V1, add(whole(mark * 5_000, meta=meta)), COMPLETE)
    assert decoded("chatgpt", body).error.code == "ANSWER_TOO_LONG"


@pytest.mark.parametrize(
    ("before", "ends"), [(0, ("incomplete", "", "STREAM_PARSE_ERROR")), (1, completed("A"))]
)
def test_strange_frames_are_a_new_grok_format_only_in_place_of_a_reply(before, ends):
    tab, frames = Tab("grok"), wires.grok_frames(["A"])
    tab.emit(wires.grok_event("response.create"))
    tab.receive(*frames[:before], "new", {"new": 1}, ["new"])
    assert tab.ends == ([] if before else [ends])
    tab.receive(*frames[1:])
    assert tab.ends[0] == ends
