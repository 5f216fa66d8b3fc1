import json

import pytest

from dual_bridge.core.errors import answer as errors
from dual_bridge.sites.decoder import Began, RequestHead
from tests.sites.tab import Tab, decoded, gist, sse
from tests.sites.wires import GLM_DONE, ZAI, glm

THINKING = glm("thinking", '<details type="reasoning" done="false">\n> 🙂 a\n> </details> b')
RESULT = "[ref_id=turn0search1†Осло†https://a.invalid/]\nDate: today"


def said(*events):
    return decoded("zai", sse(*events, GLM_DONE))


def edit(index, text, phase="answer"):
    return glm(phase, edit_index=index, edit_content=text)


def test_the_turn_is_the_completion_and_not_the_new_chat():
    tab = Tab("zai")
    assert not tab.decoder.wants(RequestHead("POST", "/api/v1/chats/new"))
    content = [{"type": "image_url"}, {"type": "text", "text": " Hi "}]
    tab.request(ZAI, {"messages": [{"content": content}], "signature_prompt": "Hi"})
    assert tab.of(Began)[0].prompt == " Hi "


def test_usage_a_subagents_end_and_done_end_nothing():
    other = [glm("answer", "Not ours", scope="task"), glm("done", done=True, scope="task")]
    events = [glm("answer", "Half"), glm("other", usage={}), *other, {"type": "heartbeat"}]
    assert gist(decoded("zai", sse(*events, "[DONE]"))) == ("incomplete", "Half", "STREAM_CUT")
    assert gist(said(*events, glm("answer", "."))) == ("completed", "Half.", None)


def test_edits_count_utf16_units_across_reasoning_and_answer():
    closed = 'true">\n<summary>1 s</summary>\n> 🙂 a\n> </details> b\n</details>\nFirst'
    end = 32 + len(closed) + 1 + len(" wor")
    outcome = said(THINKING, edit(32, closed), glm("answer", " wor?"), edit(end, "ds", "other"))
    assert (outcome.text, outcome.reasoning) == ("First words", "🙂 a\n</details> b")


def test_an_edit_past_the_end_shows_a_lost_frame():
    assert gist(said(glm("answer", "One"), edit(9, "three"))) == (
        "incomplete",
        "One",
        "STREAM_PARSE_ERROR",
    )


@pytest.mark.parametrize("key", ["content", "edit_content"])
def test_content_without_an_index_replaces_all(key):
    assert said(glm("answer", "Draft"), glm("answer", **{key: "Final"})).text == "Final"


def test_reasoning_that_is_never_closed_ends_where_the_answer_begins():
    opening = glm("thinking", '<details type="reasoning">\n> hm')
    outcome = said(opening, glm("answer", "Yes"))
    assert (outcome.text, outcome.reasoning) == ("Yes", "hm")


def test_tags_that_the_model_writes_stay():
    text = '```html\n<details type="reasoning">\n</details>\n<glm_block>\n```'
    assert said(glm("thinking", "hm"), glm("answer", text)).text == text


def test_a_tools_text_is_left_out_and_its_results_are_cited():
    cited = glm("answer", "Cold.【turn0search1】【turn0search1】 Wet.【turn0search9】")
    expected = "Cold.([Осло](https://a.invalid/)) Wet.【turn0search9】"
    call = glm("tool_call", delta_name="search", delta_arguments="{}")
    newer = said(glm("answer", "Looking."), call, glm("tool_response", RESULT), cited)
    assert (newer.text, newer.reasoning) == (f"Looking.\n\n{expected}", "")
    block = f'<glm_block view="">{json.dumps({"result": RESULT})}</glm_block>\n'
    assert (
        said(edit(0, block[:30], "tool_call"), edit(20, block[20:], "other"), cited).text
        == expected
    )


def test_text_in_an_unknown_phase_is_unreadable():
    assert said(glm("answer", "A"), glm("novel", "B")).error.code == "STREAM_PARSE_ERROR"


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(
    ("code", "meaning"),
    [
        ("MODEL_CONCURRENCY_LIMIT", errors.SITE_BUSY),
        ("FRONTEND_CAPTCHA_REQUIRED", errors.HUMAN_CHECK),
        ("INTERNAL_ERROR", errors.SITE_ERROR),
        (403, errors.SITE_ERROR),
        (401, errors.LOGIN_REQUIRED),
    ],
)
def test_an_error_that_comes_with_done_is_named_without_the_token(nested, code, meaning):
    error = {"error": {"code": code, "detail": f"Failed: {ZAI}"}}
    outcome = said(glm("done", done=True, **({"data": error} if nested else error)))
    assert (outcome.state, outcome.error.template) == ("failed", meaning.template)
    assert "secret" not in outcome.model_dump_json()


def test_the_files_of_this_message_alone_are_reported():
    tab = Tab("zai")
    files = [{"name": "old.pdf", "ref_user_msg_id": "1"}, {"name": "a.rs", "ref_user_msg_id": "2"}]
    tab.request(ZAI, {"signature_prompt": "Hi", "files": files, "current_user_message_id": "2"})
    assert tab.of(Began)[0].files == ("a.rs",)
