"""What answers hold besides plain text: citations, files, widgets, and news of the account."""

import json

import pytest

from dual_bridge.sites.decoder import HistorySeen
from tests.sites import wires
from tests.sites.tab import Tab, decoded, gist, ndjson, note_codes, sse
from tests.sites.wires import COMPLETE, V1, add, grok_event, whole

URL = "https://a.example/"
CITED = f"([A]({URL}))"


def shown(outcome):
    assert outcome.state == "completed", outcome.error
    return outcome.text, [(note.code, *note.params.values()) for note in outcome.notes]


def chatgpt(text, rendition=None):
    results = [{"entries": [{"ref_id": {"turn_index": 0, "ref_type": "search", "ref_index": 1}}]}]
    results[0]["entries"][0] |= {"title": "A", "url": URL}
    meta = {"search_result_groups": results, "model_dil_v2": {"fallbackMarkdown": rendition}}
    return shown(decoded("chatgpt", sse(V1, add(whole(text, meta=meta)), COMPLETE)))


def test_chatgpts_rendition_never_costs_a_blank_line_or_a_link():
    code = '<CodeBlock language="py">\na\n\n\nb\n</CodeBlock>'
    rendition = "| Hi |\n\n```py\n\na\n\nb\n```\n\nBye\\."
    assert chatgpt(f"<row>Hi</row>\n\n{code}\n\nBye.", rendition) == (
        "| Hi |\n\n```py\na\n\n\nb\n```\n\nBye.",
        [],
    )
    assert chatgpt('So. <Cite refs={["turn0search1"]}/>', "So\\.") == (f"So. {CITED}", [])


def test_chatgpts_rendition_tells_a_component_from_text():
    assert chatgpt("<Tip>Hi</Tip>", "Hi") == ("Hi", [("UNKNOWN_COMPONENT", "Tip")])
    assert chatgpt("<MyTag>Hi</MyTag>", r"\<MyTag\>Hi\</MyTag\>") == ("<MyTag>Hi</MyTag>", [])


def test_a_draft_is_its_text_and_a_widget_alone_is_no_empty_answer():
    draft = '<WritingBlock id="1" variant="email" subject="Hello">Dear you</WritingBlock>'
    assert chatgpt(draft) == ("Dear you", [("DRAFT_SUBJECT", "Hello")])
    assert chatgpt('<MapWidgetV2 q="Oslo"/>') == ("", [("UNKNOWN_COMPONENT", "MapWidgetV2")])


def test_a_file_in_chatgpts_sandbox_is_named():
    text = "[Download](sandbox:/mnt/data/my%20plan.xlsx)"
    assert chatgpt(text) == (text, [("DOCUMENT", "my plan.xlsx")])


def app_turn(**app):
    call = whole("{}", name="c", recipient="api_tool.call_tool", meta={"chatgpt_sdk": app})
    hidden = {"is_visually_hidden_from_conversation": True, "chatgpt_sdk_suppressed_response": True}
    return [call, whole("", meta=hidden)]


RESEARCH = app_turn(html_asset_pointer="internal://deep-research")
PROMPT = whole("Look into it", role="user", name="u")


def researching():
    tab, events = Tab("chatgpt"), [add(each, at) for at, each in enumerate(RESEARCH)]
    request = {"conversation_id": "chat", "messages": [PROMPT]}
    tab.request(wires.CHATGPT, request, sse(V1, *events, COMPLETE), close=True)
    assert tab.ends == [("incomplete", "", "RESEARCH_RUNNING")]
    return tab


def state(status="completed"):
    return {"status": status, "report_message": whole("The report", name="r")}


@pytest.mark.parametrize(
    "carrier",
    [
        lambda s: whole("", role="tool", name="w", meta={"chatgpt_sdk": {"widget_state": s}}),
        lambda s: whole("", role="system", name="w", meta={"venus_widget_state": json.dumps(s)}),
        lambda s: whole(f"The latest state of the widget is: {json.dumps(s)}", role="tool"),
    ],
)
def test_a_finished_research_report_amends_its_turn_once(carrier):
    tab = researching()
    for status in ("running", "completed", "completed"):
        history = {"messages": [PROMPT, *RESEARCH, carrier(state(status))]}
        tab.request("GET /backend-api/conversations/chat", reply=history, close=True)
    assert tab.amendments == [("completed", "The report", None)]
    texts = [[each.text for each in seen.exchanges] for seen in tab.of(HistorySeen)]
    assert texts == [[], ["The report"], ["The report"]]


def test_a_research_report_may_come_on_the_socket():
    tab, message = researching(), whole("", role="system", meta={"widget_state": state()})
    payload = {"conversation_id": "chat", "update_content": {"message": message}}
    tab.receive({"type": "conversation-update", "payload": payload})
    assert tab.amendments == [("completed", "The report", None)]


def test_another_apps_widget_is_named():
    events = [add(each, at) for at, each in enumerate(app_turn(resource_name="Maps_show"))]
    outcome = decoded("chatgpt", sse(V1, *events, COMPLETE))
    assert shown(outcome) == ("", [("UNKNOWN_COMPONENT", "Maps_show")])


def delta(index, kind, **fields):
    return {"type": "content_block_delta", "index": index, "delta": {"type": kind, **fields}}


@pytest.mark.parametrize(
    ("cited", "rest", "expected"),
    [
        ("So.", " On.", f"So. {CITED} On."),
        ("So 🙂.\n\n", "On.", f"So 🙂. {CITED}\n\nOn."),
        ("Use `a", "b` so.", f"Use `ab` {CITED} so."),
        ("```\na", "\nb\n```\nOn.", f"```\na\nb\n```\n{CITED}\nOn."),
    ],
)
def test_claudes_citation_follows_its_words_and_never_lands_in_code(cited, rest, expected):
    start, first, second = wires.claude_block(0, "text", cited, rest)
    opens = delta(0, "citation_start_delta", citation={"uuid": "c", "title": "A", "url": URL})
    closes = delta(0, "citation_end_delta", citation_uuid="c")
    assert decoded("claude", wires.claude_sse(start, opens, first, closes, second)).text == expected


def claude_with(*calls, failing=None):
    events = []
    for index, (name, arguments) in enumerate(calls, 1):
        block, text = {"type": "tool_use", "id": f"t{index}", "name": name}, json.dumps(arguments)
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [delta(index, "input_json_delta", partial_json=p) for p in (text[:9], text[9:])]
    result = {"type": "tool_result", "tool_use_id": failing, "is_error": True}
    events.append({"type": "content_block_start", "index": 99, "content_block": result})
    body = wires.claude_sse(*events, *wires.claude_block(0, "text", "Done."))
    return shown(decoded("claude", body))


CREATE = ("create_file", {"path": "/out/a.py", "file_text": "x = 1\n\n"})
EDIT = ("str_replace", {"path": "/out/a.py", "old_str": "1", "new_str": "2"})


def test_claudes_file_is_in_the_answer_as_its_last_edit_left_it():
    named = [("DOCUMENT", "a.py")]
    assert claude_with(CREATE, EDIT) == ("Done.\n\n`a.py`\n\n```python\nx = 2\n\n```", named)
    assert "x = 1" in claude_with(CREATE, EDIT, failing="t2")[0]
    assert claude_with(CREATE, failing="t1") == ("Done.", [])


@pytest.mark.parametrize(
    ("calls", "names"),
    [
        ([EDIT], ["a.py"]),
        ([CREATE, ("bash_tool", {"command": "sed -i s/1/2/ a.py"})], ["a.py"]),
        ([CREATE, ("present_files", {"filepaths": ["/out/b.docx"]})], ["a.py", "b.docx"]),
    ],
)
def test_a_claude_file_whose_text_is_not_certain_is_only_named(calls, names):
    assert claude_with(*calls) == ("Done.", [("DOCUMENT", name) for name in names])


def test_claudes_artifact_is_in_the_answer():
    create = {"command": "create", "id": "p", "title": "Plan", "type": "text/markdown"}
    update = {"command": "update", "id": "p", "old_str": "one", "new_str": "two"}
    text, _ = claude_with(("artifacts", {**create, "content": "# one"}), ("artifacts", update))
    assert text == "Done.\n\n`Plan`\n\n```markdown\n# two\n```"


@pytest.mark.parametrize(("in_use", "codes"), [(True, ["PAID_OVERAGE"]), (False, [])])
def test_paid_overage_is_a_note_on_a_good_answer(in_use, codes):
    limit = {"type": "exceeded_limit", "overageInUse": in_use}
    events = [
        *wires.claude_block(0, "text", "A"),
        {"type": "message_limit", "message_limit": limit},
    ]
    outcome = decoded("claude", wires.claude_sse(*events))
    assert (gist(outcome), note_codes(outcome)) == (("completed", "A", None), codes)


def test_deepseeks_marks_link_to_opened_pages_and_a_mark_for_a_whole_search_goes():
    results = [{"url": URL, "cite_index": 4}, {"url": "https://b.example/"}]
    text = "A[reference:0][reference:1] `[reference:0]` [citation:4] [citation:5]"
    fragments = [
        {"id": 1, "type": "TOOL_SEARCH", "results": results},
        {"id": 2, "type": "TOOL_OPEN", "result": {"url": URL}},
        {"id": 3, "type": "RESPONSE", "content": text, "references": [{"id": 2}, {"id": 1}]},
    ]
    body = sse({"v": {"response": {"status": "FINISHED", "fragments": fragments}}})
    assert (
        decoded("deepseek", body).text == f"A[[0]]({URL}) `[reference:0]` [[4]]({URL}) [citation:5]"
    )


def test_deepseeks_reason_for_an_incomplete_answer_comes_after_its_status():
    tab = Tab("deepseek")
    cut = sse(wires.snapshot(text="A"), wires.status("INCOMPLETE"))
    hint = {"type": "error", "content": "Unavailable.", "finish_reason": "generation_err"}
    tab.more(tab.request(wires.DEEPSEEK, reply=cut), sse(("hint", hint)))
    assert tab.ends == [("incomplete", "A", "SITE_ERROR")]
    assert gist(decoded("deepseek", cut)) == ("incomplete", "A", "LENGTH_LIMIT")


def test_a_suspended_account_is_named_with_its_end_and_is_not_to_be_retried():
    data = {"biz_code": 5, "biz_msg": "user is muted", "biz_data": {"mute_until": 86_400.5}}
    error = decoded("deepseek", ndjson({"code": 0, "data": data})).error
    assert (error.code, error.retryable) == ("ACCOUNT_SUSPENDED", False)
    assert "until 1970-01-02 00:00 UTC" in error.message
    closed = ndjson({"detail": {"code": "account_deactivated"}})
    assert decoded("chatgpt", closed, 401).error.code == "ACCOUNT_SUSPENDED"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "```python?code_reference&code_event_index=1\nf()\n```\n```text?code_stdout\nok\n```",
            "```python\nf()\n```\n```text\nok\n```",
        ),
        (
            'A.\n\n<ElicitationsGroup message="More?">\n{/* Reason: x */}\n'
            '  <Elicitation label="B" query="B \\"b\\""/>\n</ElicitationsGroup>\n',
            "A.",
        ),
        ('```\nx\n```<FollowUp label="B" query="B" />', "```\nx\n```"),
        (
            '<Sequence>\n<Step title="One">Mix.</Step>\n\n'
            '<Step title="Two">Bake.</Step>\n</Sequence>',
            "**One**\n\nMix.\n\n**Two**\n\nBake.",
        ),
        ("[cite_start]So [cite: 3].", "So [cite: 3]."),
    ],
)
def test_geminis_marks_become_markdown(text, expected):
    assert shown(decoded("gemini", wires.gemini([text]))) == (expected, [])


def gemini_with(document):
    text = "See:\nhttp://googleusercontent.com/immersive_entry_chip/0"
    fields = ["rc_1", [text], *[None] * 6, [2], *[None] * 21, [document]]
    response = [None, ["c_1", "r_1"], None, None, [fields]]
    return gist(decoded("gemini", wires.batch([["wrb.fr", None, json.dumps(response)]])))


def test_geminis_document_is_in_the_answer_unless_its_research_still_runs():
    assert gemini_with(["d", None, "T", None, "# Text"]) == ("completed", "See:\n\n# Text", None)
    running = gemini_with(["d", None, "T", "agency-placeholder-task-id", ""])
    assert running == ("incomplete", "See:\n", "RESEARCH_RUNNING")


def test_groks_cards_become_links_and_files():
    def card(name, kind):
        argument = '<argument name="citation_id">7</argument>'
        return f'<grok:render card_id="{name}" type="{kind}">{argument}</grok:render>'

    artifact = '<xaiArtifact title="a.py" contentType="text/python">\nx = 1\n</xaiArtifact>'
    text = f"A{card('c', 'render_inline_citation')}{card('d', 'render_chart')}.\n\n{artifact}"
    told = {"message": text, "cardAttachmentsJson": [json.dumps({"id": "c", "url": URL})]}
    assert shown(decoded("grok", ndjson({"result": {"modelResponse": told}}))) == (
        f"A[[1]]({URL}).\n\n`a.py`\n\n```python\nx = 1\n```",
        [("UNKNOWN_COMPONENT", "render_chart"), ("DOCUMENT", "a.py")],
    )


def test_groks_thinking_is_reasoning_and_an_unknown_card_is_named():
    start, piece, done = wires.grok_frames(["A"])
    card = grok_event("response.chunk", response_id="r", chunk={"render_chart": {}})
    outcome = decoded("grok", ndjson(start, wires.grok_chunk("hm", "THINKING"), piece, card, done))
    assert shown(outcome) == ("A", [("UNKNOWN_COMPONENT", "render_chart")])
    assert outcome.reasoning == "hm"


def test_an_unknown_qwen_phase_is_a_note_only_if_it_ends_before_the_answer():
    plan, answer = [wires.typing("First", "plan"), wires.last("plan")], wires.typing("A")
    before = decoded("qwen", sse(wires.created(), *plan, answer, wires.last()))
    assert shown(before) == ("A", [("UNKNOWN_COMPONENT", "plan")])
    inside = decoded("qwen", sse(wires.created(), answer, *plan, answer, wires.last()))
    assert gist(inside) == ("incomplete", "AA", "STREAM_PARSE_ERROR")
