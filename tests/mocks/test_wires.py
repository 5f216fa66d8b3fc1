"""The mocks and the decoders were written apart, from the same facts. Here they meet."""

import json

import pytest
import trio
from typer.testing import CliRunner

from dual_bridge.cli.commands.decode import app
from dual_bridge.mocks import (
    Candidates,
    Cite,
    Code,
    Cut,
    End,
    Entity,
    Fail,
    FollowUp,
    Image,
    KeepAlive,
    Preamble,
    Prompt,
    Records,
    Reply,
    Research,
    Rewrite,
    Search,
    Think,
)
from dual_bridge.mocks.chatgpt.deltas import DeltaWire
from dual_bridge.mocks.chatgpt.guest import GuestWire
from dual_bridge.mocks.chatgpt.snapshots import SnapshotWire
from dual_bridge.mocks.claude.events import EventWire
from dual_bridge.mocks.claude.timeline import TimelineWire
from dual_bridge.mocks.deepseek.wire import DeepSeekWire
from dual_bridge.mocks.gemini.wire import ChannelWire, StreamGenerateWire
from dual_bridge.mocks.grok.wire import FirstLineWire, LineWire, SocketWire
from dual_bridge.mocks.kimi.wire import KimiWire
from dual_bridge.mocks.mistral.wire import MistralWire
from dual_bridge.mocks.perplexity.wire import AskTextWire, WorkflowWire
from dual_bridge.mocks.qwen.wire import QwenWire
from dual_bridge.mocks.turn import Turn
from dual_bridge.mocks.zai.wire import EditWire, PhaseWire
from tests.sites.tab import decoded

SITE_OF = {
    QwenWire: "qwen",
    DeltaWire: "chatgpt",
    SnapshotWire: "chatgpt",
    GuestWire: "chatgpt",
    EventWire: "claude",
    TimelineWire: "claude",
    DeepSeekWire: "deepseek",
    StreamGenerateWire: "gemini",
    ChannelWire: "gemini",
    SocketWire: "grok",
    FirstLineWire: "grok",
    LineWire: "grok",
    KimiWire: "kimi",
    MistralWire: "mistral",
    WorkflowWire: "perplexity",
    AskTextWire: "perplexity",
    PhaseWire: "zai",
    EditWire: "zai",
}
AWKWARD = "Да 🙂 $& `${x}` </script>\u2028\n\n````md\n```\n````\ndata: [DONE]"


@pytest.fixture
def decode(tmp_path):
    def run(wire, *steps):
        prompt = Prompt("The prompt", "0123456789abcdef", 0)
        turn = Turn("key", prompt, Reply(*steps, chunk=3), wire, "model", Records())
        trio.run(turn.play, None)
        body, status = (b"\n" if wire is SocketWire else b"").join(turn.frames), 200
        if turn.refusal:
            body, status = turn.refusal.body, turn.refusal.status
        (tmp_path / "body").write_bytes(body.encode() if isinstance(body, str) else body)
        options = ["--site", SITE_OF[wire], "--status", str(status), "--json"]
        return json.loads(CliRunner().invoke(app, [*options, str(tmp_path / "body")]).stdout)

    return run


def outcome(turn):
    return turn["state"], turn["text"], turn["error"] and turn["error"]["code"]


@pytest.mark.parametrize("wire", SITE_OF)
def test_the_answer_is_told_from_the_noise(decode, wire):
    turn = decode(
        wire, Think("Let me see."), Preamble("One moment."), Search(), KeepAlive(), AWKWARD
    )
    assert outcome(turn) == ("completed", AWKWARD, None)
    if wire not in (SnapshotWire, GuestWire):
        assert "Let me see." in turn["reasoning"]


@pytest.mark.parametrize("wire", SITE_OF)
def test_a_cut_answer_is_incomplete(decode, wire):
    assert outcome(decode(wire, "Half an ans", Cut()))[:2] == ("incomplete", "Half an ans")


# On Gemini's channel the form of an error is not known, so its mock sends none.
@pytest.mark.parametrize("wire", [wire for wire in SITE_OF if wire is not ChannelWire])
def test_a_cap_is_named(decode, wire):
    assert outcome(decode(wire, Fail("cap"))) == ("failed", "", "RATE_LIMITED")


@pytest.mark.parametrize("wire", [wire for wire in SITE_OF if wire not in (GuestWire, ChannelWire)])
def test_an_error_in_mid_answer_keeps_the_text(decode, wire):
    assert outcome(decode(wire, "Half", Fail())) == ("incomplete", "Half", "SITE_ERROR")


@pytest.mark.parametrize("wire", [wire for wire in SITE_OF if wire is not SocketWire])
def test_what_needs_the_person_is_named(decode, wire):
    assert outcome(decode(wire, Fail("check"))) == ("failed", "", "HUMAN_CHECK")
    assert outcome(decode(wire, Fail("login"))) == ("failed", "", "LOGIN_REQUIRED")


@pytest.mark.parametrize("wire", [QwenWire, DeltaWire, EventWire, TimelineWire, DeepSeekWire])
def test_a_withdrawn_answer_has_no_text(decode, wire):
    assert outcome(decode(wire, "Oops", Fail("blocked"))) == ("failed", "", "CONTENT_BLOCKED")
    late = decode(wire, "Oops", End(), Fail("blocked"))
    assert outcome(late) == ("failed", "", "CONTENT_BLOCKED")


@pytest.mark.parametrize("wire", [DeltaWire, GuestWire, TimelineWire, StreamGenerateWire])
def test_a_rewritten_answer_ends_as_the_site_left_it(decode, wire):
    assert outcome(decode(wire, "A draft", Rewrite("Final"), "!")) == ("completed", "Final!", None)


@pytest.mark.parametrize("wire", [QwenWire, DeltaWire])
def test_two_candidates_and_a_lone_image_each_get_a_note(decode, wire):
    for step, text in [(Candidates("The first one", "Another"), "The first one"), (Image(), "")]:
        turn = decode(wire, step)
        assert outcome(turn) == ("completed", text, None)
        assert turn["notes"]


def test_chatgpts_markers_become_words_and_links(decode):
    turn = decode(DeltaWire, Entity("Oslo"), " is cold. ", Cite("Weather", "https://w.invalid/"))
    assert turn["text"] == "Oslo is cold. ([Weather](https://w.invalid/))"


@pytest.mark.parametrize(
    ("wire", "label"),
    [
        *((wire, "[[1]]({})") for wire in (KimiWire, WorkflowWire, AskTextWire)),
        *((wire, "([Weather]({}))") for wire in (MistralWire, PhaseWire)),
    ],
)
def test_a_citation_is_a_link_to_its_page(decode, wire, label):
    turn = decode(wire, "It is cold.", Cite("Weather", url := "https://w.invalid/"), " Very.")
    assert outcome(turn) == ("completed", f"It is cold.{label.format(url)} Very.", None)


@pytest.mark.parametrize("wire", SITE_OF)
def test_components_become_markdown(decode, wire):
    turn = decode(wire, "Run:\n\n", Code("a()\n\n\nb()"), FollowUp("Say more"))
    assert (turn["text"], turn["notes"]) == ("Run:\n\n```python\na()\n\n\nb()\n```", [])


@pytest.mark.parametrize(
    ("wire", "first", "second"),
    [
        (QwenWire, "[[1]]({})", "[[2]]({})"),
        (DeepSeekWire, "[[0]]({})", "[[1]]({})"),
        (StreamGenerateWire, "[[1]]({})", "[[2]]({})"),
        (ChannelWire, "[[1]]({})", "[[2]]({})"),
        (SocketWire, "[[1]]({})", "[[2]]({})"),
        (EventWire, " ([A]({}))", " ([B]({}))"),
    ],
)
def test_citations_become_links(decode, wire, first, second):
    a, b = Cite("A", "https://a.invalid/"), Cite("B", "https://b.invalid/")
    turn = decode(wire, Search(), Search(), "One", a, ", two", b, ".")
    assert turn["text"] == f"One{first.format(a.url)}, two{second.format(b.url)}."


@pytest.mark.parametrize(
    "wire", [QwenWire, DeltaWire, EventWire, DeepSeekWire, SocketWire, KimiWire, MistralWire]
)
def test_a_search_shows_as_the_sites_own_tool(wire):
    def ran(*steps):
        turn = Turn("key", Prompt("Hi", "0123456789abcdef", 0), Reply(*steps), wire, "m", Records())
        trio.run(turn.play, None)
        return decoded(SITE_OF[wire], (b"\n" * (wire is SocketWire)).join(turn.frames)).tools.ran

    assert (len(ran(Search(), "Yes")), ran(Think("Hm"), "Yes")) == (1, ())


def test_deep_research_is_named_as_running(decode):
    assert outcome(decode(DeltaWire, Research("Report"))) == ("incomplete", "", "RESEARCH_RUNNING")
