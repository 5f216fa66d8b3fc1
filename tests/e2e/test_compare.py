"""`dual-bridge compare` and `sites`, as their own processes."""

import pytest

from dual_bridge.mocks import Gate, Reply
from dual_bridge.store.export import render
from dual_bridge.store.history import History
from tests.chats.api.endpoint import MockEndpoint
from tests.rig.browser import wait_until
from tests.rig.command import Command


def test_each_chat_answers_alone_in_a_tab_of_its_own_and_one_merges(windowed_rig):
    rig, slow = windowed_rig, Gate()
    own = rig.open("qwen")
    own.type("My draft")
    own.site.script(Reply("Slow ", slow, "giraffe"))
    claude, out = rig.site("claude"), rig.site("deepseek", access="logged-out")
    persons = {page["targetId"] for page in rig.browser.pages()}

    def window(target):
        return rig.browser.devtools.call("Browser.getWindowForTarget", targetId=target)["windowId"]

    with MockEndpoint() as endpoint:
        endpoint.script("From the API")
        rig.configure({"apis.local.base_url": endpoint.url, "apis.local.model": "mock"})
        sites = "qwen,claude,deepseek,local"
        command = rig.start(
            "compare",
            "--sites",
            sites,
            "--merge",
            "claude",
            "--yes",
            "--json",
            "-",
            stdin="-1 Tallest?",
        )
        early = {turn["site"]: turn for turn in (command.next_turn() for _ in range(3))}
    assert early["claude"]["capture"] == "network" and early["local"]["text"] == "From the API"
    assert early["deepseek"]["error"]["code"] == "LOGIN_REQUIRED"

    slow.wait_reached()
    workers = [page for page in rig.browser.pages() if page["targetId"] not in persons]
    [theirs] = {window(page["targetId"]) for page in workers}
    assert theirs != window(own.target_id)
    assert not any("Tallest" in page["url"] for page in workers)
    with History.of(rig.config()) as history:
        wait_until(lambda: history.search("Slow"), "The first word was never stored.")
    slow.release()
    result = command.wait()

    late, merged = result.turns[3:]
    assert (result.status, late["text"], late["window"]) == (1, "Slow giraffe", 1)
    assert 0 <= late["first_text_s"] < late["total_s"]
    assert (merged["step"], merged["window"], merged["text"]) == ("merge", 2, "claude answer 2")
    assert all(said in claude.records.texts[1] for said in ("Slow giraffe", "From the API"))
    assert own.site.records.texts == claude.records.texts[:1] == ["-1 Tallest?"]
    assert out.records.texts == [] and "--keep" in result.stderr
    assert (own.draft, own.answers) == ("My draft", [])
    rig.browser.wait_for_pages(len(persons))

    with History.of(rig.config()) as history:
        [found] = {hit.conversation_id for hit in history.search("giraffe")}
        transcript = history.transcript(found)
    assert (transcript.conversation.kind, len(transcript.turns)) == ("compare", 5)
    assert "From the API" in render(transcript, "md")


def test_ctrl_c_stops_the_sites_and_closes_the_tabs(rig):
    site, gates = rig.site("qwen"), [Gate(), Gate()]
    site.script(*(Reply("Half", gate) for gate in gates))
    command = rig.start(
        "compare", "--sites", "qwen,qwen", "--merge", "qwen", "--yes", "--json", "Hi"
    )
    for gate in gates:
        gate.wait_reached()
    command.interrupt()
    result = command.wait()
    assert (result.status, [turn["state"] for turn in result.turns]) == (130, ["stopped"] * 2)
    rig.browser.wait_for_pages(1)
    assert site.records.texts == ["Hi", "Hi"]


def test_piped_it_prints_markdown_and_kept_tabs_stay(rig):
    qwen, grok = rig.site("qwen"), rig.site("grok")
    grok.script("All agree.")
    result = rig.run(
        "compare", "--sites", "qwen,qwen", "--merge", "grok", "--yes", "--keep", stdin="Hi"
    )
    assert result.status == 0, result.stderr
    assert "## Window 2 (qwen)\n\nqwen answer" in result.stdout
    assert result.stdout.endswith("## Merged by Window 3 (grok)\n\nAll agree.\n\n")
    assert len(grok.records.texts) == 1
    rig.browser.wait_for_pages(4)
    conversations = {qwen.conversation_url(prompt.conversation) for prompt in qwen.records.prompts}
    assert {tab.url for tab in rig.browser.tabs(qwen)} == conversations and len(conversations) == 2


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--sites", "qwen", "Hi"], "2 to 10"),
        (["--sites", ",".join(["qwen"] * 11), "Hi"], "2 to 10"),
        (["--merge", "cluade", "--yes", "Hi"], "--merge"),
        (["--merge", "qwen", "Hi"], "--yes"),
        ([], "EMPTY_PROMPT"),
    ],
)
def test_wrong_usage_is_refused_before_any_tab_opens(rig, arguments, said):
    result = rig.run("compare", "--json", *arguments)
    assert (result.status, result.stdout) == (2, "") and said in result.stderr
    assert len(rig.browser.pages()) == 1


def test_sites_gives_the_evidence_and_claims_no_live_check(home):
    home.mkdir()
    (home / "config.toml").write_text('[sites.mine]\nurl = "https://chat.example.org/"\n')
    rows = {row["name"]: row for row in Command(["sites", "--json"], home).wait().turns}
    assert rows.pop("mine")["evidence"] == "defined in config.toml"
    assert {"claude", "deepseek", "gemini", "grok", "qwen", "chatgpt"} <= set(rows)
    for row in rows.values():
        assert "2026-" in row["evidence"] and row["checked_live"] is False
    assert "None is checked live" in Command(["sites"], home).wait().stdout
