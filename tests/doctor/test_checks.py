import os
import socket

import pytest

from dual_bridge.chrome.claim import claim_tab
from dual_bridge.mocks import Gate, Pause, Raw, Reply
from tests.chats.api.endpoint import MockEndpoint
from tests.rig.command import Command

WELL = {"browser": "ok", "tab": "ok", "login": "ok", "composer": "ok", "send": "ok"}
WELL |= {"options": "ok", "uploads": "ok"}


def test_the_steps_of_an_option_are_checked_and_can_be_mended(rig, doctor):
    tab = rig.open("qwen")
    before = tab.evaluate("document.querySelector('[data-ui=pickers]').innerText")
    for opener, result in [("[", "OPTION_NOT_SET"), ("button.qwen-thinking-selector", "ok")]:
        rig.configure({"sites.qwen.effort_menu": [{"open": [opener], "item": "[role=menuitem]"}]})
        seen = doctor("qwen")
        assert (seen.status, seen.results()["options"]) == (0, result)
        assert result == "ok" or "`effort_menu`" in seen.line("options")["message"]
    assert tab.evaluate("document.querySelector('[data-ui=pickers]').innerText") == before


def test_a_missed_file_input_is_a_warning_unless_a_menu_may_hold_it(rig, doctor):
    rig.open("qwen")
    for menu, result in [(".gone", "SELECTOR_MISSED"), ("button", "unseen")]:
        rig.configure({"sites.qwen.file_input": ".gone", "sites.qwen.file_menu": menu})
        seen = doctor("qwen")
        assert (seen.status, seen.results()["uploads"]) == (0, result)


def test_well_sites_pass_with_nothing_sent_and_every_composer_as_it_was(rig, doctor):
    qwen, chatgpt = rig.open("qwen"), rig.open("chatgpt")
    qwen.type("My draft")
    seen = doctor("qwen,chatgpt")
    assert seen.status == 0
    assert seen.results(1) == seen.results(2) == {**WELL, "stop": "unseen"}
    assert (qwen.draft, chatgpt.draft) == ("My draft", "")
    assert qwen.site.records.texts == chatgpt.site.records.texts == []
    assert chatgpt.site.records.voice_presses == []
    assert not (rig.home / "transcripts.db").exists()


@pytest.mark.parametrize(
    ("changes", "answer", "result", "words"),
    [
        ({}, "Fine", "ok", "end marker are found"),
        ({"done": []}, "Fine", "ok", "cannot confirm"),
        ({"answer": ".gone"}, "Fine", "SELECTOR_MISSED", "answer was not found"),
        ({"answer": ".gone", "prompt": ".gone"}, "Fine", "SELECTOR_MISSED", "answer was not found"),
        ({"answer_text": ".gone"}, "Fine", "SELECTOR_MISSED", "not their text"),
        ({"prompt": ".gone"}, "Fine", "SELECTOR_MISSED", "own messages"),
        ({"done": ".gone"}, "Fine", "SELECTOR_MISSED", "No end marker"),
        ({}, "```py\nx = 1\n```", "UNCONFIRMED", "all the code"),
    ],
)
def test_on_a_conversation_the_reading_selectors_are_checked(
    rig, doctor, changes, answer, result, words
):
    site = rig.site("qwen")
    rig.configure({f"sites.qwen.{key}": value for key, value in changes.items()})
    rig.open("qwen", url=site.seed(("Hi", answer)))
    seen = doctor("qwen")
    assert (seen.status, seen.results()) == (0, {**WELL, "stop": "unseen", "reading": result})
    assert words in seen.line("reading")["message"]
    assert site.records.texts == []


def test_with_no_browser_the_table_names_the_fix_and_claims_nothing_else(home):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = Command(["doctor", "--cdp", unused.getsockname()[1]], home).wait()
    assert result.status == 1
    assert "FAILED    NO_BROWSER" in result.stdout
    assert "dual-bridge chrome" in result.stdout
    assert " ok " not in result.stdout


def test_a_missing_tab_and_a_missing_login_are_each_their_own_windows(rig, doctor):
    rig.site("qwen")
    chatgpt = rig.open("chatgpt", access="logged-out")
    seen = doctor("qwen,chatgpt", "--send")
    assert seen.status == 1
    assert (seen.results(1)["tab"], seen.results(1)["login"]) == ("TAB_NOT_FOUND", "unseen")
    assert (seen.results(2)["tab"], seen.results(2)["login"]) == ("ok", "LOGIN_REQUIRED")
    assert chatgpt.site.records.texts == []


def test_the_holder_of_a_tab_is_named(rig, doctor):
    claim = claim_tab(rig.open("qwen").target_id)
    try:
        seen = doctor("qwen")
    finally:
        claim.release()
    assert (seen.status, seen.results()["tab"]) == (1, "TAB_IN_USE")
    assert f"process {os.getpid()}" in seen.line("tab")["message"]


def test_a_redesign_is_a_warning_while_guesses_work_and_a_failure_once_they_do_not(rig, doctor):
    tab = rig.open("qwen", renamed="page")
    seen = doctor("qwen")
    assert (seen.status, seen.results()["composer"]) == (0, "SELECTOR_GUESSED")
    tab.evaluate("document.body.append(document.createElement('textarea'))")
    rig.configure({"timeouts.connect_s": 1, "sites.qwen.stop": "button["})
    seen = doctor("qwen")
    assert (seen.status, seen.results()["composer"]) == (1, "SELECTOR_MISSED")
    assert "doctor --pick --sites qwen" in seen.line("composer")["message"]
    assert seen.results()["selectors"] == "BAD_SELECTOR"


def test_an_answer_under_way_is_left_running(rig, doctor):
    tab, gate = rig.open("qwen"), Gate()
    tab.site.script(Reply("Half", gate, " and the rest."))
    tab.send("Mine")
    gate.wait_reached()
    seen = doctor("qwen", "--send")
    assert (seen.results()["stop"], seen.results()["send"]) == ("ok", "SITE_ANSWERING")
    assert seen.status == 1
    gate.release()
    assert [each.outcome for each in tab.site.records.wait_for_answers()] == ["finished"]


def test_send_makes_one_turn_sees_stop_and_keeps_the_draft(rig, doctor):
    tab = rig.open("chatgpt")
    tab.type("My draft")
    tab.site.script(Reply("* One, __two__", Pause(0.1), ", three."))
    seen = doctor("chatgpt", "--send")
    assert seen.results() == {**WELL, "stop": "ok", "turn": "ok", "agreement": "ok"}
    assert (seen.status, len(tab.site.records.texts), tab.draft) == (0, 1, "My draft")


def test_a_changed_stream_fails_but_one_that_opened_before_the_doctor_came_does_not(rig, doctor):
    rig.open("qwen", stream="unknown")
    rig.open("claude", transport="new")
    rig.configure({"timeouts.resume_s": 1})
    seen = doctor("qwen,claude", "--send")
    assert (seen.results(1)["turn"], seen.results(1)["agreement"]) == ("ok", "STREAM_PARSE_ERROR")
    assert (seen.results(2)["turn"], seen.results(2)["agreement"]) == ("ok", "unseen")


def test_send_does_not_wait_for_a_done_marker_that_the_site_lacks(rig, doctor):
    rig.open("deepseek")
    rig.configure({"timeouts.resume_s": 600})  # what a page gets to catch up with its stream
    assert doctor("deepseek", "--send").results()["agreement"] == "ok"


def test_send_shows_where_stream_and_page_differ(rig, doctor):
    tab = rig.open("qwen")
    rig.configure({"timeouts.resume_s": 0.5})
    frames = (
        'data: {"choices":[{"delta":{"content":"It is 12.","phase":"answer"}}]}\n\n'
        'data: {"choices":[{"delta":{"content":"","phase":"answer","status":"finished"}}]}\n\n'
    )
    tab.site.script(Raw(frames, text="It is 13."))
    seen = doctor("qwen", "--send")
    assert (seen.status, seen.results()["agreement"]) == (1, "STREAM_PAGE_DIFFER")
    assert "“It is 12” where the page shows “It is 13”" in seen.line("agreement")["message"]


@pytest.mark.parametrize(("options", "requests"), [((), 0), (("--send",), 1)])
def test_an_api_window_is_asked_only_with_send(home, doctor, options, requests):
    with MockEndpoint() as endpoint:
        endpoint.script("One, two.")
        home.mkdir()
        settings = f'[apis.mine]\nbase_url = "{endpoint.url}"\nmodel = "m"\n'
        (home / "config.toml").write_text(settings)
        seen = doctor("mine,openai", *options)
    assert seen.results(1) == {"api": "ok", **({"turn": "ok"} if requests else {})}
    assert len(endpoint.requests) == requests
    assert (seen.status, seen.results(2)) == (1, {"api": "LOGIN_REQUIRED"})
