import pytest

from dual_bridge.sites.decoder import Began, HistorySeen, RequestHead
from dual_bridge.sites.registry import new_decoder
from tests.sites.tab import Tab, decoded, gist, ndjson, note_codes, sse
from tests.sites.wires import QWEN, created, last, typing

RESUME = f"{QWEN}&response_id=r"
CAP = {"code": "RateLimited", "details": "That is all for today.", "num": 4}


def read(*frames):
    return decoded("qwen", sse(created(), *frames))


def summary(*thoughts):
    titles = [thought.upper() for thought in thoughts]
    extra = {"summary_title": {"content": titles}, "summary_thought": {"content": list(thoughts)}}
    return typing("", "thinking_summary", extra=extra)


def result(phase, **extra):
    return typing("", phase, role="function", status="finished", extra=extra)


@pytest.mark.parametrize(
    "target",
    [
        "POST /api/v2/chats/new",
        "POST /api/v2/tts/completions",
        "POST /api/v2/chat/completions/_____tmd_____/punish",
        "GET /api/v2/chat/completions",
        "GET /api/v2/chats/",
        "GET /api/v2/chats/pinned",
        "GET /api/v2/chats/chat/tags",
        "GET /api/v1/auths/",
    ],
)
def test_other_requests_are_not_read(target):
    assert not new_decoder("qwen").wants(RequestHead(*target.split()))


def test_the_request_gives_prompt_action_guest_and_model():
    tab, asked = Tab("qwen"), {"content": "Hi\n", "user_action": "edit"}
    tab.request(QWEN, {"chat_mode": "guest", "model": "qwen-x", "messages": [asked]})
    assert tab.updates[0] == Began("1", "Hi\n", "edit", guest=True)
    assert tab.preview().model == "qwen-x"


def test_the_model_that_the_site_selected_is_reported():
    assert read({**typing("a"), "selected_model_id": "qwen-y"}, last()).model == "qwen-y"


def test_no_other_phases_finish_ends_the_turn():
    tab = Tab("qwen")
    closed = {**last(), "timestamp": 1}
    frames = [typing("hm", "think"), last("think"), typing("A"), closed, last("web_search")]
    stream = tab.request(QWEN, reply=sse(created(), *frames, result("web_search"), "[DONE]"))
    assert tab.ends == []
    tab.more(stream, sse(typing("x", "KeepAlive"), typing("B"), last()))
    assert (tab.ends, tab.outcome.reasoning) == ([("completed", "AB", None)], "hm")


@pytest.mark.parametrize("end", ["[DONE]", {"done": True}])
def test_done_counts_only_after_the_answer_has_finished(end):
    assert read(typing("A"), end).state == "incomplete"
    assert read(typing("A"), {**last(), "timestamp": 1}, end).state == "completed"


def test_summaries_are_snapshots_that_start_afresh_after_a_tool():
    rounds = [summary("a"), summary("a"), summary("a", "b"), result("image_search"), summary("c")]
    assert read(*rounds, typing("A"), last()).reasoning.split() == ["A", "a", "B", "b", "C", "c"]


def test_of_two_candidates_the_first_is_taken_whole():
    other = [typing("no", response="o"), last(response="o")]
    outcome = decoded(
        "qwen", sse(created("o", "1"), created(), typing("y"), *other, typing("es"), last())
    )
    assert (gist(outcome), note_codes(outcome)) == (("completed", "yes", None), ["TWO_ANSWERS"])


def test_citations_become_links_outside_code():
    found = result("web_search", tool_result={"docs": [{"url": "https://a.example/(x)"}]})
    text = "So [[1]] [[2]]: `x[[1]]`"
    linked = "So [[1]](https://a.example/%28x%29) [[2]]: `x[[1]]`"
    assert read(found, typing(text), last()).text == linked


def test_citation_numbers_run_on_across_searches():
    def search(*names, **more):
        docs = [{"url": f"https://{name}.example"} for name in names]
        return result("web_search", tool_result={"docs": docs, **more})

    extracted = result("web_extractor", web_extract_info=[{"url": "https://x.example"}])
    ending = [typing("[[2]][[3]][[9]]"), last()]
    counted = read(search(*"ab"), search(*"ab"), extracted, search(*"cb"), *ending)
    assert counted.text == "[[2]](https://b.example)[[3]](https://c.example)[[9]]"
    numbered = read(search(*"ab", used_id=3), search(*"ab", used_id=10), *ending)
    assert numbered.text == "[[2]](https://b.example)[[3]][[9]](https://b.example)"


def test_an_image_alone_completes_with_a_note_and_a_tool_alone_is_empty():
    image = read(typing("https://cdn.example/a.png?key=secret", "image_gen"), last("image_gen"))
    assert (gist(image), note_codes(image)) == (("completed", "", None), ["IMAGE"])
    tool = read(typing("Call it", "local_tool"), last("local_tool"))
    assert gist(tool) == ("failed", "", "EMPTY_RESPONSE")


def test_text_in_a_phase_that_is_not_known_is_a_parse_error():
    assert read(typing("A", "reply"), last("reply")).error.code == "STREAM_PARSE_ERROR"


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (CAP, "RATE_LIMITED"),
        ({"code": "quota_limit"}, "SITE_ERROR"),
        ({"code": "quotaLimited"}, "RATE_LIMITED"),
        ({"code": "ParallelLimited"}, "RATE_LIMITED"),
        ({"code": "unauthorized"}, "LOGIN_REQUIRED"),
        ({"code": "internal_error"}, "SITE_ERROR"),
        ({"code": "invalid_input"}, "SITE_ERROR"),
        ({"code": "invalid_input", "details": "Prompt cannot exceed 9 letters"}, "PROMPT_TOO_LONG"),
        ({"code": "Bad_Request", "details": "The chat is in progress!"}, "SITE_ERROR"),
        ("It broke", "SITE_ERROR"),
    ],
)
def test_an_error_is_named_as_a_body_and_in_mid_stream(error, code):
    assert gist(decoded("qwen", ndjson({"success": False, "data": error}))) == ("failed", "", code)
    frame = {"error": error, "response_id": "r", "response_index": 0}
    assert gist(read(typing("A"), frame, last())) == ("incomplete", "A", code)


def test_the_daily_cap_gives_its_wait():
    assert "4 hours" in read({"error": CAP}).error.message


def test_blocked_output_leaves_no_text():
    outcome = read(
        typing("hm", "think"), typing("A"), {"error": {"code": "data_inspection_failed"}}
    )
    assert (gist(outcome), outcome.reasoning) == (("failed", "", "CONTENT_BLOCKED"), "")


@pytest.mark.parametrize(
    "body",
    [
        b'{\n "ret": ["FAIL_SYS_USER_VALIDATE", "RGV587_ERROR::busy"],\n "data": {}\n}',
        b'{"data": {"url": "https://x.example/_____tmd_____/punish?t=1"}}',
        b'<!doctype html>\n<meta name="aliyun_waf_aa" content="x">',
    ],
)
def test_verification_under_status_200_asks_for_the_person(body):
    assert gist(decoded("qwen", body)) == ("failed", "", "HUMAN_CHECK")


def test_stop_ends_the_turn_by_request_or_by_frame():
    tab = Tab("qwen")
    stream = tab.request(QWEN, reply=sse(created(), typing("A")))
    tab.request("POST /api/v2/chat/completions/stop", {"chat_id": "chat", "response_id": "r"})
    tab.more(stream, sse(last()), close=True)
    tab.request(RESUME, {}, sse(created(), typing("A"), last()))
    assert tab.ends == [("stopped", "A", None)]
    assert read(typing("A"), {"response.stopped": {"response_id": "r"}}).state == "stopped"


def counted(*pieces):
    return [typing(text, tokens=tokens) for text, tokens in pieces]


WHOLE, DOUBT = ("completed", "ha ha ha!", None), ("incomplete", "ha ha ", "STREAM_PARSE_ERROR")


@pytest.mark.parametrize(
    ("resumed", "expected"),
    [
        (counted(("ha", 3), ("!", 4)), WHOLE),
        (counted(("ha ", 1), ("ha ", 2), ("ha!", 4)), WHOLE),
        ([created(), typing("ha ha ha!")], WHOLE),
        (counted(("ha ", 2), ("!", 4)), DOUBT),  # overlaps
        (counted(("!", 90)), DOUBT),  # skips
        ([typing("ha ha ha!")], DOUBT),  # could be either
        ([], DOUBT),
    ],
)
def test_a_resume_completes_only_if_its_text_fits(resumed, expected):
    tab = Tab("qwen")
    tab.request(QWEN, reply=sse(created(), *counted(("ha ", 1), ("ha ", 2))), close=True)
    tab.request(RESUME, {}, sse(*resumed, last()))
    assert tab.ends == [expected]
    assert len(tab.of(Began)) == 1


def test_a_turn_can_resume_twice():
    tab = Tab("qwen")
    tab.request(QWEN, reply=sse(created(), typing("a", tokens=1)), close=True)
    tab.request(RESUME, {}, sse(typing("b", tokens=2)), close=True)
    tab.request(RESUME, {}, sse(typing("c", tokens=3), last()))
    assert tab.ends == [("completed", "abc", None)]


@pytest.mark.parametrize(("top", "state"), [([created()], "completed"), ([], "incomplete")])
def test_a_joined_turn_completes_only_when_told_from_the_top(top, state):
    tab = Tab("qwen")
    tab.request(RESUME, {}, sse(*top, typing("A"), last()))
    assert (tab.updates[0].action, tab.outcome.state) == ("joined", state)


def history(**changes):
    parts = [{"phase": "think", "content": "hm"}, {"phase": "answer", "content": "A1"}]
    nodes = {
        "u1": {"role": "user", "content": "Q1"},
        "old": {"role": "assistant", "parentId": "u1", "content": "another branch"},
        "a1": {"role": "assistant", "parentId": "u1", "content": "", "content_list": parts},
        "u2": {"role": "user", "parentId": "a1", "content": "Q2"},
        "r": {"id": "r", "role": "assistant", "parentId": "u2", "content": "A2", **changes},
    }
    return {"success": True, "data": {"chat": {"history": {"messages": nodes, "currentId": "r"}}}}


@pytest.mark.parametrize("unfinished", [{"done": False}, {"is_stop": True}, {"error": {"a": 1}}])
def test_history_gives_the_finished_exchanges_of_the_shown_branch(unfinished):
    tab = Tab("qwen")
    tab.request("GET /api/v2/chats/chat?limit=10", reply=history(**unfinished), close=True)
    tab.request("GET /api/v2/chats/chat?cursor=older", reply=history(), close=True)
    [seen] = tab.of(HistorySeen)
    assert (seen.conversation, [(e.prompt, e.text) for e in seen.exchanges]) == (
        "chat",
        [("Q1", "A1")],
    )


def test_a_broken_turn_is_completed_from_the_history():
    tab = Tab("qwen")
    tab.request(QWEN, reply=sse(created(), typing("A")), close=True)
    tab.request("GET /api/v2/chats/chat", reply=history(done=True), close=True)
    assert tab.ends == [("completed", "A2", None)]


def test_calls_to_tools_that_the_site_lacks_are_kept_apart_from_its_own():
    def frames(name, *snapshots, **more):
        return [typing("", function_call={"name": name, "arguments": s}, **more) for s in snapshots]

    first, second = '{"dir": "a"}', '{"dir": "b"}'
    outcome = read(
        typing("", "think", function_call={"name": "rm", "arguments": "{}"}),
        *frames("code_interpreter", "", "{}", function_id="1"),
        typing("Let me see. "),
        *frames("ls", "", first[:7], first, first),
        *frames("ls", "", second, second),
        typing("No such tool", role="function", name="ls"),
        *frames("dir", "{}"),
        typing("I cannot."),
        last(),
    )
    tools = outcome.tools
    assert (outcome.state, outcome.text) == ("completed", "Let me see. I cannot.")
    assert (tools.ran, tools.calls) == (("code_interpreter",), (("ls", first), ("ls", second)))
    assert (tools.lead_in, tools.refused) == ("Let me see. ", True)
