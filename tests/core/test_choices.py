"""Matching a name to a chat's choices, and telling from an id whether the choice was used."""

import pytest

from dual_bridge.core.choices import Choice, Choices, pick
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.prompt import Options
from dual_bridge.core.proof import check_used

NAMES = ["Auto", "GPT-5", "GPT-5.5", "GPT-5.5 Thinking", "Opus 4.5", "Flash", "Flash-Lite", "思考"]
MENU = (*(Choice(name=name) for name in NAMES), Choice(name="GPT-6 Pro", locked=True))


@pytest.mark.parametrize(
    ("wanted", "name"),
    [
        ("gpt-5", "GPT-5"),
        ("gpt-5-5", "GPT-5.5"),
        ("GPT 5.5", "GPT-5.5"),
        ("think", "GPT-5.5 Thinking"),
        (" opus\u200b ", "Opus 4.5"),
        ("flash", "Flash"),
        ("思考", "思考"),
    ],
)
def test_a_name_matches_exactly_or_as_the_only_fit(wanted, name):
    assert pick(wanted, MENU, option="model", title="Site").name == name


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ("opus 5", 'UNKNOWN_CHOICE: Site offers no model "opus 5". Choose one of: Auto, .*思考.$'),
        ("opus 4", "offers no"),
        ("--", "offers no"),
        ("5.5", "UNKNOWN_CHOICE: More than one .*: GPT-5.5, GPT-5.5 Thinking.$"),
        ("pro", 'CHOICE_LOCKED: .*"GPT-6 Pro"'),
    ],
)
def test_any_other_name_is_refused_with_the_choices(wanted, message):
    with pytest.raises(BridgeError, match=message):
        pick(wanted, MENU, option="model", title="Site")


@pytest.mark.parametrize(
    ("chosen", "requested", "answered_by", "code"),
    [
        ("Opus 4.5", None, "claude-opus-4-5-20251101", None),
        ("GPT-5.5 Thinking", "gpt-5-5-thinking", "gpt-5-5-thinking", None),
        ("Auto", "auto", "gpt-5", None),
        ("Flash", None, "3.5 Flash", None),
        ("Flash", None, "3.5 Flash-Lite", "OPTION_NOT_USED"),
        ("GPT-5.5", "gpt-5-5-thinking", None, "OPTION_NOT_USED"),
        ("GPT-5.5 Thinking", "gpt-5-5-thinking", "gpt-5-5", "OPTION_NOT_USED"),
        ("GPT-5", "gpt-5", "gpt-5-mini", "OPTION_NOT_USED"),
        ("GPT-5", "gpt-5", "gpt-4o", "OPTION_NOT_USED"),
        ("Opus 4.5", None, "claude-sonnet-4-5", "OPTION_NOT_USED"),
        ("思考", "gpt-5-t", None, "OPTION_UNPROVED"),
        ("Flash", None, None, "OPTION_UNPROVED"),
    ],
)
def test_the_request_and_the_stream_prove_the_model(chosen, requested, answered_by, code):
    offered = Choices(models=(*MENU[:1], *MENU[2:], Choice(name="Sonnet 4.5")))
    found = check_used(Options(model=chosen), offered, Options(model=requested), answered_by)
    assert [note.code for note in found] == ([code] if code else [])


def test_a_request_without_search_or_for_a_saved_chat_is_named():
    both, neither = Options(search=True, temporary=True), Options(search=False, temporary=False)
    assert check_used(both, Choices(), both, None) == []
    search, temporary = check_used(both, Choices(), neither, None)
    assert ("without it" in search.message, "saved" in temporary.message) == (True, True)
