"""What a ChatGPT stream says."""

import json

import pytest

from tests.sites.tab import decoded, gist, ndjson, note_codes, sse
from tests.sites.wires import COMPLETE, TEXT, V1, add, append, finish, guest, message, whole

RESULTS = {
    "search_result_groups": [
        {
            "entries": [
                {
                    "url": "https://a.example/",
                    "title": "A [1]",
                    "ref_id": {"turn_index": 0, "ref_type": "search", "ref_index": 3},
                }
            ]
        }
    ]
}
CITED = r"([A \[1\]](https://a.example/))"


def read(*events):
    return decoded("chatgpt", sse(V1, *events, COMPLETE, "[DONE]"))


def told(*messages):
    return read(*(add(each, channel) for channel, each in enumerate(messages)))


def shown(text, **meta):
    return told(whole("", role="tool", name="t", meta=RESULTS), whole(text, meta=meta)).text


def marker(*parts):
    return "\ue200" + "\ue202".join(parts) + "\ue201"


def test_channel_path_and_operation_are_each_inherited():
    hidden = {"is_visually_hidden_from_conversation": True, "is_message_fragment": True}
    outcome = read(
        add(message("A", meta={"model_slug": "auto", "resolved_model_slug": "gpt-x"})),
        ("delta", {"v": {"message": message(name="f", meta=hidden)}, "c": 1}),
        append("fragment"),
        {"type": "title_generation", "title": "T"},
        ("delta", {"v": "B", "c": 0}),
        (
            "delta",
            {
                "p": "/message",
                "o": "patch",
                "v": [{"p": "/content/parts/0", "o": "append", "v": "C"}],
            },
        ),
        ("delta", {"v": [{"p": "/content/parts/0", "o": "append", "v": "D"}]}),
        finish(),
    )
    assert (gist(outcome), outcome.model) == (("completed", "ABCD", None), "gpt-x")


def test_truncate_counts_utf16_units():
    cut = ("delta", {"p": TEXT, "o": "truncate", "v": 3})
    assert read(add(message("🙂ab")), cut, append("c"), finish()).text == "🙂ac"


@pytest.mark.parametrize(
    "events",
    [
        [append("no document")],
        [add(message("A")), ("delta", {"v": "text with no path"})],
        [add(message("A")), ("delta", {"p": TEXT, "o": "splice", "v": "B"})],
        [add(message("A")), ("delta", {"p": TEXT, "o": "append"})],
        [("delta_encoding", "v2"), add(message("A"))],
    ],
)
def test_a_delta_that_does_not_fit_is_a_parse_error(events):
    assert read(*events, finish()).error.code == "STREAM_PARSE_ERROR"


def test_only_the_visible_message_is_the_answer():
    thoughts = {"content_type": "thoughts", "thoughts": [{"summary": "Plan", "content": "Think."}]}
    outcome = told(
        whole("echo", role="user", name="u"),
        whole("rules", role="system", name="s"),
        whole("Looking.", name="c", channel="commentary"),
        whole("First this.", name="p", meta={"is_thinking_preamble_message": True}),
        whole("query", name="q", recipient="web.run"),
        whole("result", role="tool", name="t"),
        whole("", name="h", content=thoughts),
        whole("", name="r", content={"content_type": "reasoning_recap", "content": "4 s"}),
        whole("The answer", channel="final"),
    )
    assert gist(outcome) == ("completed", "The answer", None)
    assert outcome.reasoning == "Looking.\n\nFirst this.\n\nPlan\n\nThink."


def test_text_on_both_sides_of_a_tool_call_is_one_answer():
    call = whole("1+1", name="c", recipient="python")
    assert told(whole("So:", name="b", end_turn=False), call, whole("2")).text == "So:\n\n2"


@pytest.mark.parametrize("announced", [True, False])
def test_two_candidates_are_never_joined(announced):
    variants = [{"type": "num_variants_in_stream", "num_variants_in_stream": 2}] * announced
    both = [add(message("y")), add(message("n", name="b"), 1), append("o"), finish()]
    outcome = read(*variants, *both, append("es", c=0), finish())
    assert (gist(outcome), note_codes(outcome)) == (("completed", "yes", None), ["TWO_ANSWERS"])


@pytest.mark.parametrize(
    "unsafe",
    [
        "[DONE]",
        {"type": "message_marker", "marker": "last_token"},
        ("delta", {"p": "/message/metadata/finish_details", "o": "add", "v": {"type": "stop"}}),
        add(whole("", role="system", name="s"), 1),
    ],
)
def test_signs_that_are_unsafe_alone_complete_nothing(unsafe):
    assert decoded("chatgpt", sse(V1, add(message("A")), unsafe, "[DONE]")).state == "incomplete"


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        (finish("interrupted"), ("stopped", "A", None)),
        (finish("max_tokens"), ("incomplete", "A", "LENGTH_LIMIT")),
        (append(""), ("incomplete", "A", "SITE_ERROR")),
        (
            add(message("A", status="finished_partial_completion")),
            ("incomplete", "A", "SITE_ERROR"),
        ),
        (add(whole("")), ("failed", "", "EMPTY_RESPONSE")),
    ],
)
def test_other_endings_are_not_completed(ending, expected):
    assert gist(read(add(message("A")), ending)) == expected


@pytest.mark.parametrize(
    ("error_code", "code"),
    [
        ("usage_limit", "RATE_LIMITED"),
        ("conversation_too_large", "PROMPT_TOO_LONG"),
        ("conversation_deleted", "SITE_ERROR"),
        (None, "SITE_ERROR"),
    ],
)
def test_an_error_under_status_200_is_named(error_code, code):
    error = {"message": None, "error": "Ошибка", "error_code": error_code}
    assert gist(read(error)) == ("failed", "", code)
    assert gist(read(add(message("A")), ("delta", {"v": error, "c": 1}))) == (
        "incomplete",
        "A",
        code,
    )


@pytest.mark.parametrize(
    ("status", "detail", "words"),
    [
        (403, "Unusual activity has been detected from your device.", "human check"),
        (400, {"code": "message_length_exceeds_limit"}, "too long"),
        (429, {"code": "model_cap_exceeded", "clears_in": 7500}, "2 h 5 min"),
        (500, "See https://x.example/?token=1\x1b now", "(See … now)"),
    ],
)
def test_an_errors_detail_is_put_into_words(status, detail, words):
    assert words in decoded("chatgpt", ndjson({"detail": detail}), status).error.message


@pytest.mark.parametrize(
    ("blocked", "expected"),
    [(True, ("failed", "", "CONTENT_BLOCKED")), (False, ("completed", "A", None))],
)
def test_moderation_after_the_text_withdraws_it_only_if_blocked(blocked, expected):
    verdict = {"type": "moderation", "moderation_response": {"flagged": True, "blocked": blocked}}
    link = {"type": "url_moderation", "url_moderation_result": {"is_blocked": True}}
    delay = {"type": "safety_review_update", "active": True, "message": "Checking"}
    assert gist(read(delay, add(whole("A")), link, verdict)) == expected


def test_an_image_card_and_a_lesser_model_are_notes():
    card = told(whole("Drawing…", role="tool", meta={"ui_card": True, "image_gen_task_id": "t"}))
    assert (gist(card), note_codes(card)) == (("completed", "", None), ["IMAGE"])
    lesser = told(
        whole("A", meta={"model_adjustments": ["auto:smaller_model:reached_message_cap"]})
    )
    assert (gist(lesser), note_codes(lesser)) == (("completed", "A", None), ["LESSER_MODEL"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (marker("cite", "turn0search3", "turn9search9"), CITED),
        (marker("cite", "turn9search9"), ""),
        (marker("entity", '["city", "Oslo", "capital"]'), "Oslo"),
        (marker("url", "Docs", "https://d.example"), "[Docs](https://d.example)"),
        (marker("navlist", "News", "turn0news1"), "News"),
        (marker("image_group", "{}") + marker("filecite", "turn0file0"), ""),
        ("\ue203so\ue204\ue206", "so"),
        ("【kept】", "【kept】"),
        ('<Cite refs={["turn0search3"]}/>', CITED),
        ('<Entity category="city" value="A &amp; B"/>', "A & B"),
        ('<AsyncImage query="a > b"/>', ""),
        ("<row> `<Cite refs={[]}/>`", "<row> `<Cite refs={[]}/>`"),
        ('<Link ref="turn0search3" title="Docs"/>', "[Docs](https://a.example/)"),
        ('\n:::writing{id="1"}\nDear you\n:::\n', "\nDear you\n"),
    ],
)
def test_marks_become_links_or_plain_words(text, expected):
    assert shown(f"a{text}z") == f"a{expected}z"


def test_a_reference_is_found_by_its_text_and_a_source_list_replaces_nothing():
    cite = marker("cite", "turn1news0")
    sources = [{"title": name, "url": f"https://{name}.example/"} for name in "bc"]
    references = [
        {"matched_text": cite, "start_idx": 99, "alt": "([b](https://b.example/?utm=1))"},
        {"matched_text": " ", "type": "sources_footnote", "alt": "", "sources": sources},
    ]
    expected = "a b ([b](https://b.example/?utm=1))\n\n- [c](https://c.example/)"
    assert shown(f"a b {cite}", content_references=references) == expected


def test_an_open_marker_is_held_back():
    start = [V1, add(message("See ")), append('\ue200entity\ue202["city", "Os')]
    assert decoded("chatgpt", sse(*start)).text == "See "
    assert read(*start[1:], append('lo"]\ue201'), finish()).text == "See Oslo"


@pytest.mark.parametrize(
    ("source", "rendition", "expected"),
    [
        ("Hi!", r"Hi\!", "Hi!"),
        ("<box gap={2}>Hi! 2*3</box>", r"Hi\! 2\*3", r"Hi! 2\*3"),
        ("<row>Hi there, all</row>", "Hi there", "Hi there, all"),
        ('In <Entity value="Oslo"/>', "In", "In Oslo"),
        ("```\n<box>\n```", "other", "```\n<box>\n```"),
    ],
)
def test_the_sites_rendition_is_used_only_for_components_and_when_whole(
    source, rendition, expected
):
    assert shown(source, model_dil_v2={"fallbackMarkdown": rendition}) == expected


def canvas(tool, **call):
    return whole(json.dumps(call), name=tool, recipient=f"canmore.{tool}_textdoc", end_turn=False)


def test_a_canvas_document_is_part_of_the_answer():
    create = canvas("create", name="n", type="code/python", content="x = 1.0\n")
    update = canvas("update", updates=[{"pattern": r"1\.0", "replacement": "2"}])
    assert told(create, update, whole("Done.")).text == "```python\nx = 2\n```\n\nDone."
    rewrite = canvas("update", updates=[{"pattern": ".*", "replacement": "New"}])
    assert told(rewrite, whole("Done.")).text == "New\n\nDone."
    unknown = told(canvas("update", updates=[{"pattern": "(a+)+$"}]), whole("Done."))
    assert (unknown.text, note_codes(unknown)) == ("Done.", ["CANVAS_EDITED"])


def test_a_logged_out_reply_notices_a_missed_revision_and_skips_a_repeated_one():
    lines = guest(["a", "b", "c"]).splitlines(keepends=True)
    assert decoded("chatgpt", b"".join(lines[:2] + lines[3:])).error.code == "STREAM_PARSE_ERROR"
    assert decoded("chatgpt", b"".join(lines[:3] + lines[2:])).text == "abc"
