import pytest

from dual_bridge.sites.decoder import Alive, Began, Broken
from tests.sites.tab import Tab, decoded, gist, ndjson, note_codes
from tests.sites.wires import MISTRAL, le_chat, mistral, patched

NEW_CHAT = "POST /api/trpc/message.newChat?batch=1"
CALL = {"0": {"json": {"content": [{"type": "text", "text": "Hi"}]}}}
CREATED = [{"result": {"data": {"json": {"chatId": "c"}}}}]
LIMIT = {"json": {"message": "No", "data": {"code": "TOO_MANY_REQUESTS", "httpStatus": 429}}}


def text(words, **more):
    return {"type": "text", "text": words, **more}


@pytest.mark.parametrize("closes_first", [True, False])
def test_a_first_turn_is_two_requests_of_which_the_first_has_the_prompt(closes_first):
    tab = Tab("mistral")
    first = tab.request(NEW_CHAT, CALL, CREATED, close=closes_first)
    assert not tab.of(Alive)  # the page's requests stay held until the stream is open
    second = tab.request(MISTRAL, {"chatId": "c", "mode": "start"})
    tab.more(first, close=True)
    tab.more(second, mistral(["Yes"]))
    assert [(began.prompt, began.action) for began in tab.of(Began)] == [("Hi", "send")]
    assert (tab.ends, tab.of(Broken)) == ([("completed", "Yes", None)], [])


@pytest.mark.parametrize(
    ("status", "reply"), [(429, [{"error": LIMIT}]), (200, ndjson({"json": [0, 1, [[LIMIT]]]}))]
)
def test_a_refused_new_chat_ends_the_turn(status, reply):
    tab = Tab("mistral")
    tab.request(NEW_CHAT, CALL, reply, status=status, close=True)
    assert tab.ends == [("failed", "", "RATE_LIMITED")]


def test_a_new_chat_with_no_reply_is_uncertain():
    tab = Tab("mistral")
    tab.request(NEW_CHAT, CALL, status=None, close=True)
    assert tab.of(Broken)
    assert tab.abandon().state == "uncertain"


@pytest.mark.parametrize(
    ("body", "began"),
    [
        ({"mode": "append", "messageInput": [text("More")]}, ("More", "send")),
        ({"mode": "edit", "messageInput": "Other"}, ("Other", "edit")),
        ({"mode": "retry"}, ("", "regenerate")),
    ],
)
def test_a_later_turn_is_one_request(body, began):
    tab = Tab("mistral")
    tab.request(MISTRAL, body)
    assert [(update.prompt, update.action) for update in tab.of(Began)] == [began]


@pytest.mark.parametrize(
    ("status", "code"), [("in-progress", "STREAM_CUT"), ("failed", "SITE_ERROR")]
)
def test_the_last_line_completes_nothing_without_success(status, code):
    others = patched("replace", "/generationStatus", "success", "the-persons")
    body = le_chat([text("Half")], others, status=status)
    assert gist(decoded("mistral", body)) == ("incomplete", "Half", code)


def test_the_echo_reasoning_and_removed_chunks_are_not_the_answer():
    echo = {"type": "bootstrap", "messages": [{"role": "user", "content": "Hi"}]}
    chunks = [text("hm", _context={"type": "reasoning"}), text("Draft"), text("Yes", _context=None)]
    body = b"15:" + ndjson({"json": echo}) + le_chat(chunks, patched("remove", "/contentChunks/1"))
    outcome = decoded("mistral", body)
    assert (*gist(outcome), outcome.reasoning) == ("completed", "Yes", None, "hm")


def test_a_lost_frame_never_completes():
    lost_chunk = le_chat([text("One")], patched("add", "/contentChunks/2", text("three")))
    lost_start = b"".join(mistral(["One", "two"]).splitlines(keepends=True)[2:])
    lost_add = le_chat([text("One")], patched("append", "/contentChunks/1/text", "three"))
    for body in (lost_chunk, lost_start, lost_add):
        assert decoded("mistral", body).state == "incomplete"


def test_a_searchs_results_are_cited_and_other_chunks_get_notes():
    found = {"k": {"title": "Oslo", "url": "https://a.invalid/"}}
    chunks = [
        {"type": "tool_call", "name": "web_search", "publicResult": found},
        text("Cold"),
        {"type": "reference", "referenceIds": ["k"]},
        text("."),
        *({"type": kind} for kind in ("image_url", "canva", "custom_element")),
    ]
    outcome = decoded("mistral", le_chat(chunks))
    assert outcome.text == "Cold([Oslo](https://a.invalid/))."
    assert note_codes(outcome) == ["IMAGE", "DOCUMENT", "UNKNOWN_COMPONENT"]


def test_a_flagged_prompt_with_no_answer_is_blocked():
    flagged = patched("replace", "/moderationCategory", "violence", "the-persons")
    assert gist(decoded("mistral", le_chat([], flagged))) == ("failed", "", "CONTENT_BLOCKED")


def test_text_after_the_marker_leaves_the_answer_open_until_the_last_line():
    more = le_chat([text("One")]).removesuffix(b"8:null\n")
    more += patched("append", "/contentChunks/0/text", " two")
    assert gist(decoded("mistral", more)) == ("incomplete", "One two", "STREAM_CUT")
    assert gist(decoded("mistral", more + b"8:null\n")) == ("completed", "One two", None)


def test_an_empty_list_is_a_path_to_the_whole_message():
    body = mistral(["Yes"])
    older = body.replace(b'"path": "/"', b'"path": []').replace(b'"path":"/"', b'"path":[]')
    assert older != body
    assert gist(decoded("mistral", older)) == ("completed", "Yes", None)
