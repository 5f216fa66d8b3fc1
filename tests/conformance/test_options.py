"""Model, effort, search and temporary chats, set through each site's own controls."""

import pytest

from dual_bridge.chats.chat import Switched
from tests.chats.browser.driver import driving, ending, note_codes
from tests.rig import aside

NO_MENU_OPEN = "!document.querySelector('[role^=menuitem]') && !document.body.style.pointerEvents"


def names(choices):
    return " ".join(
        each.name + "*" * each.selected + "!" * each.locked for each in choices
    )  # fmt: skip


SITES = {
    "chatgpt": (
        {"layout": "shell"},
        ("GPT-6* GPT-5.5 GPT-5.5 Thinking GPT-6 Pro!", "none medium* high", True, True),
        {"model": "thinking", "effort": "high", "search": True},
        {"model": "gpt-5-5-thinking", "effort": "high", "search": True},
        ["CHOICE_SAVED"],
    ),
    "chatgpt-classic": (
        {"layout": "classic", "language": "ru"},
        ("GPT-6* GPT-5.5 GPT-5.5 Thinking GPT-6 Pro!", "", True, True),
        {"model": "gpt-5.5", "search": True},
        {"model": "gpt-5-5", "effort": "medium", "search": True},
        ["CHOICE_SAVED"],
    ),
    "qwen": (
        {},
        ("Qwen3.7-Plus* Qwen3.7-Max Qwen3-Coder", "Auto* Thinking Fast", True, True),
        {"model": "coder", "effort": "fast", "search": True},
        {"model": "qwen3-coder-plus", "effort": "Fast", "search": True},
        [],
    ),
    "claude": (
        {"transport": "old"},
        ("Sonnet 4.6* Opus 4.6 Haiku 4.5", "Low Medium* High", False, True),
        {"model": "haiku", "effort": "low"},
        {"model": "claude-haiku-4-5-20251001", "effort": "low"},
        ["CHOICE_SAVED"],
    ),
    "deepseek": (
        {},
        ("", "off thinking*", True, False),
        {"effort": "off", "search": True},
        {"effort": "off", "search": True},
        [],
    ),
    "gemini": (
        {},
        ("Flash-Lite Flash* Pro", "", False, True),
        {"model": "pro"},
        {"model": "3.1 Pro"},
        [],
    ),
    "grok": (
        {},
        ("Auto* Fast Expert Heavy", "", False, True),
        {"model": "expert"},
        {"model": "expert"},
        [],
    ),
}


@pytest.mark.parametrize("case", SITES)
async def test_choices_are_listed_then_set_and_proved(rig, case):
    page, offered, wanted, at_site, notes = SITES[case]
    name = case.split("-")[0]
    tab = rig.open(name, pickers="working", **page)
    async with driving(rig, name) as chat:
        before = dict(tab.site.chosen)
        found = await chat.chat.choices()
        assert (names(found.models), names(found.efforts), found.search, found.temporary) == offered
        assert tab.site.chosen == before
        outcomes = [await chat.ask(text, **wanted) for text in ("One", "Two")]
    assert [(each.state, note_codes(each)) for each in outcomes] == [
        ("completed", notes),
        ("completed", []),
    ]
    sent = [(each.text.strip(), each.chosen) for each in tab.site.records.prompts]
    assert sent == [("One", at_site), ("Two", at_site)]
    assert tab.evaluate(NO_MENU_OPEN)


@pytest.mark.parametrize(
    ("name", "refusals"),
    [
        (
            "chatgpt",
            [
                ({"model": "o9"}, "UNKNOWN_CHOICE", "GPT-6, GPT-5.5, GPT-5.5 Thinking."),
                ({"model": "pro"}, "CHOICE_LOCKED", '"GPT-6 Pro"'),
                ({"effort": "high"}, "OPTION_NOT_SET", "`effort_menu` under [sites.chatgpt]"),
            ],
        ),
        (
            "grok",
            [
                ({"model": "heavy"}, "CHOICE_LOCKED", "Auto, Fast, Expert."),
                ({"model": "fast", "search": True}, "OPTION_UNSUPPORTED", "`search` on Grok"),
            ],
        ),
        ("deepseek", [({"temporary": True}, "OPTION_UNSUPPORTED", "`temporary`")]),
        ("kimi", [({"model": "k3"}, "OPTION_UNSUPPORTED", "`model` on Kimi")]),
    ],
)
async def test_what_cannot_be_set_is_refused_before_the_send(rig, name, refusals):
    tab = rig.open(name, pickers="working")
    tab.type("Draft")
    async with driving(rig, name) as chat:
        before = dict(tab.site.chosen)
        for options, code, words in refusals:
            sending = chat.begin("Refused", **options)
            outcome = await sending.outcome()
            assert (*ending(outcome), sending.commits) == ("failed", "", code, 0)
            assert words in outcome.error.message
        assert (tab.draft, tab.site.chosen) == ("Draft", before)
        assert (await chat.ask("Plain")).state == "completed"
    assert tab.site.records.texts == ["Plain"]


async def test_a_request_that_ignores_the_controls_is_named(rig):
    rig.open("qwen", pickers="unheeded")
    async with driving(rig, "qwen") as chat:
        outcome = await chat.ask("Hi", model="max", effort="fast", search=True)
    assert [note.message for note in outcome.notes] == [
        'The model "Qwen3.7-Max" was chosen, but the site used "qwen3.7-plus".',
        'The effort "Fast" was chosen, but the site used "Auto".',
        "Search was chosen, but the prompt went without it.",
    ]


async def test_a_stream_from_another_model_is_named(rig):
    rig.open("claude", pickers="working", model="claude-haiku-4-5")
    async with driving(rig, "claude", own_tab=True) as chat:
        outcome = await chat.ask("Hi", model="opus")
    assert outcome.notes[-1].message.endswith('but the site used "claude-haiku-4-5".')


async def test_a_hidden_tab_is_worked_and_search_is_turned_off_again(windowed_rig):
    tab = windowed_rig.open("qwen", pickers="working", language="zh")
    grok = windowed_rig.open("grok", pickers="working")
    windowed_rig.browser.open("about:blank", None, wait=False).activate()
    async with driving(windowed_rig, "qwen") as chat:
        assert not (await chat.ask("One", search=True)).notes
        assert not (await chat.ask("Two", search=False)).notes
    async with driving(windowed_rig, "grok") as chat:
        assert (await chat.ask("Hi", model="fast")).model == "fast"
    assert [each.chosen["search"] for each in tab.site.records.prompts] == [True, False]
    assert grok.evaluate(NO_MENU_OPEN)


@pytest.mark.parametrize(
    ("name", "mark", "proved"),
    [
        ("chatgpt", "temporary-chat=true", True),
        ("qwen", "temporary-chat=true", True),
        ("claude", "incognito", False),
        ("gemini", "(temporary)", True),
        ("grok", "#private", False),
        ("mistral", "/incognito", True),
    ],
)
async def test_a_temporary_chat_is_entered_once_and_kept(rig, name, mark, proved):
    tab = rig.open(name)
    tab.ask("Saved")
    async with driving(rig, name) as chat:
        first, second = [await chat.ask(text, temporary=True) for text in ("One", "Two")]
        await chat.chat.open(None)
        await chat.ask("Three")
        assert not chat.all(Switched)
    assert note_codes(first) == ["NEW_TEMPORARY_CHAT"] + ["OPTION_UNPROVED"] * (not proved)
    assert (second.state, second.notes) == ("completed", ())
    saved, one, two, three = (each.conversation for each in tab.site.records.prompts)
    assert one == two and len({saved, one, three}) == 3
    places = [each.place for each in tab.site.records.wait_for_departures(4)]
    assert [mark in places[at] for at in (0, 1, 3)] == [False, True, True]


async def test_a_chat_that_is_not_temporary_at_the_click_gets_nothing(rig):
    tab = rig.open("gemini", send_delay_s=0.5)
    async with driving(rig, "gemini") as chat:
        sending = chat.begin("A secret", temporary=True)
        await aside(tab.wait_for, "mockDraft() === 'A secret'")
        tab.evaluate("document.querySelector('[data-ui=temporary]').click()")
        assert ending(await sending.outcome()) == ("failed", "", "OPTION_NOT_SET")
    assert (sending.commits, tab.site.records.texts, tab.draft) == (0, [], "")


async def test_no_temporary_chat_is_promised_inside_a_project(rig):
    site = rig.site("chatgpt")
    rig.open("chatgpt", url=f"{site.url}/g/g-p-1a/project")
    async with driving(rig, "chatgpt") as chat:
        assert ending(await chat.ask("Hi", temporary=True)) == ("failed", "", "PLACE_NOT_KEPT")
    assert site.records.texts == []
