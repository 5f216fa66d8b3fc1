import pytest

from dual_bridge.sites.decoder import Amended, Began
from tests.sites.tab import Tab, decoded, gist, note_codes, sse
from tests.sites.wires import PERPLEXITY, ask_text, diff, entry, workflow

SOURCES = {
    "intended_usage": "web_results",
    "web_result_block": {"web_results": [{"url": "https://a.invalid/"}, {"url": "https://b.invalid/"}]},
}  # fmt: skip
HALF = entry(ask_text(chunks=["Half"]))


def said(*frames):
    return decoded("perplexity", sse(*frames))


def test_the_early_end_signals_are_false_and_the_last_frame_renumbers_citations():
    tab = Tab("perplexity")
    early = entry(ask_text(chunks=["Cold.[1]"]), SOURCES, text_completed=True, final=True)
    stream = tab.request(PERPLEXITY, {"query_str": "Hi"}, sse(early, entry(status="COMPLETED")))
    assert (tab.of(Began)[0].prompt, tab.ends) == ("Hi", [])
    tab.more(stream, sse(entry(ask_text(chunks=["Cold.[1]"], answer="Cold.[2]"), last=True)))
    assert tab.ends == [("completed", "Cold.[[2]](https://b.invalid/)", None)]


def test_the_end_of_the_stream_alone_completes_nothing():
    assert gist(said(HALF, ("end_of_stream", {}))) == ("incomplete", "Half", "STREAM_CUT")


def test_brackets_in_code_maths_and_links_are_no_citations():
    text = r"`a[1]` \(\sqrt[2]{x}\) $$b[1]$$ [1](https://c.invalid/) [0] [3]"
    assert said(entry(workflow(text), SOURCES, last=True)).text == text


def test_a_citation_after_an_exclamation_mark_is_no_image():
    outcome = said(entry(workflow("Cold![1]"), SOURCES, last=True))
    assert outcome.text == "Cold! [[1]](https://a.invalid/)"


@pytest.mark.parametrize(
    "blocks",
    [
        [workflow("One\n\nTwo")],
        [ask_text("ask_text_0_markdown", answer="One"), ask_text(answer="One\n\nTwo")],
        [ask_text(f"ask_text_{n}_markdown", answer=text) for n, text in enumerate(["One", "Two"])],
    ],
)
def test_the_last_frame_holds_the_answer_once_in_any_shape(blocks):
    assert gist(said(HALF, entry(*blocks, last=True))) == ("completed", "One\n\nTwo", None)


def test_other_text_of_the_workflow_is_reasoning():
    outcome = said(entry(workflow("hm", variant="thinking"), ask_text(answer="Yes"), last=True))
    assert (outcome.text, outcome.reasoning) == ("Yes", "hm")


def test_chunks_may_come_without_diffs():
    rest = entry(ask_text(chunks=[" more"], chunk_starting_offset=1))
    assert gist(said(HALF, rest, entry(last=True))) == ("completed", "Half more", None)


def test_a_lost_patch_is_made_up_for_only_by_the_whole_block():
    late = entry(diff("ask_text", "/chunks/2", " three"))
    assert gist(said(HALF, late, entry(last=True))) == ("incomplete", "Half", "STREAM_PARSE_ERROR")
    assert said(HALF, late, entry(ask_text(answer="Whole"), last=True)).state == "completed"


def test_an_answer_that_has_moved_again_is_unreadable():
    moved = {"intended_usage": "novel", "novel_block": {"text": "Yes"}}
    outcome = said(entry(moved, last=True, structured_answer_block_usages=["novel"]))
    assert outcome.error.code == "STREAM_PARSE_ERROR"


def test_a_report_and_a_widget_get_notes():
    assets = {"assets": [{"research_report": {"name": "Oslo", "source_content": "Long"}}]}
    report = {"intended_usage": "unified_assets", "unified_assets_block": assets}
    shown = {"structured_answer_block_usages": ["ask_text", "weather_widget"]}
    outcome = said(entry(ask_text(answer="See the report."), report, last=True, **shown))
    assert note_codes(outcome) == ["DOCUMENT", "UNKNOWN_COMPONENT"]


def test_a_stopped_answer_is_not_completed():
    last = entry(ask_text(answer="Half"), last=True, text_completed=False)
    assert gist(said(HALF, last)) == ("stopped", "Half", None)
    tab = Tab("perplexity")
    stream = tab.request(PERPLEXITY, reply=sse(HALF))
    tab.request("POST /rest/sse/perplexity_terminate", {"entry_uuid": "e"})
    tab.more(stream, sse(entry(ask_text(answer="Half"), last=True)))
    assert (tab.ends, tab.of(Amended)) == ([("stopped", "Half", None)], [])


def test_the_reconnect_carries_on_its_own_turn_only_and_once():
    tab, whole = Tab("perplexity"), sse(entry(ask_text(answer="Whole"), last=True))
    tab.request(PERPLEXITY, reply=sse(HALF), close=True)
    tab.request(f"{PERPLEXITY}/reconnect/earlier", reply=whole.replace(b"Whole", b"Stale"))
    for _ in range(2):
        tab.request(
            f"{PERPLEXITY}/reconnect/e", reply=b": hello\n\n" + whole.replace(b": {", b":{")
        )
    assert (tab.ends, len(tab.of(Began))) == ([("completed", "Whole", None)], 1)


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"status": "failed", "error_code": "FREE_TIER_RATE_LIMITED"}, "RATE_LIMITED"),
        ({"status": "FAILED", "error_code": "INVALID_MODEL_SELECTION"}, "SITE_ERROR"),
        ({"status": "FAILED"}, "SITE_ERROR"),
        ({"status": "BLOCKED"}, "CONTENT_BLOCKED"),
    ],
)
def test_an_error_inside_http_200_is_named_without_the_threads_token(fields, code):
    outcome = said(entry(last=True, read_write_token="secret", **fields))
    assert gist(outcome) == ("failed", "", code)
    assert "secret" not in outcome.model_dump_json()


@pytest.mark.parametrize(
    ("chosen", "notes"), [("sonar", ["OPTION_NOT_USED"]), ("other", []), ("pplx_pro", [])]
)
def test_another_model_than_the_chosen_one_gets_a_note(chosen, notes):
    models = {"user_selected_model": chosen, "display_model": "other"}
    outcome = said(entry(ask_text(answer="Yes"), last=True, **models))
    assert (outcome.model, note_codes(outcome)) == ("other", notes)


def test_a_requests_files_are_reported_without_their_signature():
    tab = Tab("perplexity")
    attachments = ["https://a.invalid/1/tax%202026.pdf?Signature=a/b"]
    tab.request(PERPLEXITY, {"query_str": "Hi", "params": {"attachments": attachments}})
    assert tab.of(Began)[0].files == ("tax 2026.pdf",)
