"""A prompt goes to the tab, conversation, project and mode that the person chose, or nowhere."""

import pytest

from dual_bridge.chats.browser import navigation
from dual_bridge.chats.chat import ConversationRef, Switched
from dual_bridge.chrome.address import Address
from dual_bridge.chrome.claim import holder_of
from dual_bridge.core.phrase import BridgeError
from dual_bridge.mocks import Gate, Reply
from tests.chats.browser.driver import driving, ending
from tests.rig import aside


def open_at(rig, name, path, **options):
    return rig.open(name, url=rig.site(name, **options).url + path)


def places(site, count):
    return [each.place for each in site.records.wait_for_departures(count)]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("chatgpt", "/?temporary-chat=true"),
        ("chatgpt", "/g/g-p-1a-garden/project"),
        ("qwen", "/?temporary-chat=true"),
        ("claude", "/new?incognito"),
        ("gemini", "/u/1/gem/2b"),
        ("grok", "/c#private"),
        ("grok", "/project/3c"),
        ("mistral", "/incognito"),
        ("mistral", "/work"),
        ("deepseek", "/spaces/4d"),
    ],
)
async def test_a_new_chat_starts_where_the_last_one_did(rig, name, start):
    site = open_at(rig, name, start).site
    async with driving(rig, name) as chat:
        for prompt in ("One", "Two"):
            await chat.chat.open(None)
            assert (await chat.ask(prompt)).state == "completed"
        assert not chat.all(Switched)
    assert places(site, 2) == [start, start]
    assert len({prompt.conversation for prompt in site.records.prompts}) == 2


def move_just_before_a_load(monkeypatch, tab, url):
    read_draft = navigation.read_draft

    async def read_draft_then_move(bridges_tab):
        draft = await read_draft(bridges_tab)
        # This blocks, so the bridge hears of it only after giving its order.
        tab.evaluate(f"history.pushState(null, '', '{url}')")
        return draft

    monkeypatch.setattr(navigation, "read_draft", read_draft_then_move)


@pytest.mark.parametrize(
    ("name", "start", "named"),
    [
        ("chatgpt", "/?temporary-chat=true", "/c/{}?temporary-chat=true"),
        ("grok", "/c#private", "/c/{}#private"),
        ("deepseek", "/", "/a/chat/s/{}"),
    ],
)
async def test_a_chat_that_gets_its_url_just_as_it_is_left_is_still_left(
    rig, monkeypatch, name, start, named
):
    tab = open_at(rig, name, start, temporary_url_s=60)
    async with driving(rig, name) as chat:
        await chat.ask("One")
        move_just_before_a_load(
            monkeypatch, tab, named.format(tab.site.records.prompts[0].conversation)
        )
        await chat.chat.open(None)
        await chat.ask("Two")
    assert places(tab.site, 2) == [start, start]
    assert len({prompt.conversation for prompt in tab.site.records.prompts}) == 2


async def test_a_switch_within_the_old_page_is_not_the_new_chats_arrival(rig, monkeypatch):
    tab = rig.open("chatgpt")
    tab.go(tab.site.seed(("Earlier", "Yes")))
    move_just_before_a_load(monkeypatch, tab, tab.site.seed(("Private", "Matters")))
    async with driving(rig, "chatgpt") as chat:
        await chat.chat.open(None)
        assert chat.chat.status.url is None


async def test_a_tab_seen_only_at_the_login_page_starts_a_new_chat_at_the_usual_place(rig):
    tab = rig.open("deepseek", access="logged-out")
    assert tab.evaluate("location.pathname") == "/sign_in"
    async with driving(rig, "deepseek", state="unauthenticated") as chat:
        assert ending(await chat.ask("Hi")) == ("failed", "", "LOGIN_REQUIRED")
        await aside(tab.site.set, access="user")
        await chat.chat.open(None)
        assert (await chat.ask("Hi")).state == "completed"
    assert places(tab.site, 1) == ["/"]


async def test_a_project_that_only_the_page_names_is_kept(rig):
    tab = open_at(rig, "claude", "/project/5e")
    tab.ask("Earlier")
    tab.reload()
    async with driving(rig, "claude") as chat:
        await chat.chat.open(None)
        await chat.ask("Hi")
    assert places(tab.site, 2) == ["/project/5e"] * 2


async def test_a_new_chat_is_refused_where_its_place_cannot_be_kept(rig):
    tab = open_at(rig, "gemini", "/app")
    site = tab.site

    async def refused(words):
        async with driving(rig, "gemini") as chat:
            with pytest.raises(BridgeError, match=f"PLACE_NOT_KEPT.*{words}"):
                await chat.chat.open(None)

    rig.configure({"sites.gemini.temporary_switch": []})
    tab.click("[data-ui=temporary]")
    tab.ask("A secret")
    await refused("temporary chat")
    conversation = site.records.prompts[0].conversation
    tab.go(f"{site.url}/spaces/1/threads/{conversation}")
    await refused("cannot tell")
    tab.go(f"{site.url}/u/1/app/{conversation}")
    await aside(site.set, places_gone=True)
    await refused("/u/1/app, but the site went to")


def test_a_recipe_stays_in_each_tabs_place(rig):
    qwen = open_at(rig, "qwen", "/?temporary-chat=true")
    chatgpt = open_at(rig, "chatgpt", "/g/g-6f")
    qwen.ask("Earlier")
    chatgpt.ask("Earlier")
    result = rig.run("run", "--yes", "second-opinion", "Tea")
    assert result.status == 0, result
    assert places(qwen.site, 2)[1] == "/?temporary-chat=true"
    assert places(chatgpt.site, 2)[1] == "/g/g-6f"


def test_a_relay_halts_when_a_conversation_at_an_unknown_path_is_opened(rig):
    qwen, chatgpt, gate = rig.open("qwen"), rig.open("chatgpt"), Gate()
    other = chatgpt.site.seed(("Private", "Matters")).rpartition("/")[2]
    qwen.site.script(Reply("An answer", gate, " to forward."))
    command = rig.start("relay", "--yes", "--max-iterations", 1, "Begin")
    gate.wait_reached()
    chatgpt.switch_to(f"/spaces/1/threads/{other}")
    chatgpt.wait_for_element("[data-ui=answer]")
    gate.release()
    assert (command.wait().status, chatgpt.site.records.texts) == (1, [])


@pytest.mark.parametrize("way", ["list", "back", "address"])
async def test_a_conversation_opened_before_a_new_chat_has_its_url_is_a_switch(rig, way):
    tab, gate = rig.open("chatgpt", temporary_url_s=60), Gate()
    other = tab.site.seed(("Private", "Matters"))
    tab.evaluate(
        f"history.replaceState(null, '', '{other}'); history.pushState(null, '', '/');"
        f"document.body.insertAdjacentHTML('beforeend', '<p id=old>Private</p>');"
        "old.style.cssText = 'position: fixed; top: 0; z-index: 99; cursor: pointer';"
        f"old.onclick = () => history.pushState(null, '', '{other}')"
    )
    tab.site.script(Reply("Half", gate))
    async with driving(rig, "chatgpt") as chat:
        chat.begin("Hi")
        await chat.preview("Half")
        if way == "list":
            await aside(tab.click_with_mouse, "#old")
        elif way == "back":
            tab.evaluate("history.go(location.pathname === '/' ? -1 : -2)")
        else:
            await aside(tab.go, other)
        assert (await chat.next(Switched)).url == other


async def test_kimi_may_replace_a_new_chats_first_url(rig):
    tab, gate = rig.open("kimi"), Gate()
    tab.site.script(Reply("Half", gate, " and all."))
    async with driving(rig, "kimi") as chat:
        sending = chat.begin("Hi")
        await chat.until(lambda: chat.chat.status.url)
        tab.evaluate("history.replaceState(null, '', '/chat/lasting')")
        await chat.until(lambda: chat.chat.status.url.endswith("/lasting"))
        gate.release()
        assert ending(await sending.outcome()) == ("completed", "Half and all.", None)
        assert not chat.all(Switched)


def test_the_tab_used_last_is_named_and_gets_the_prompt(windowed_rig):
    rig = windowed_rig
    site = rig.site("qwen")
    tabs = [rig.open("qwen", url=f"{site.url}/p/{number}") for number in range(3)]
    for count, number in enumerate((1, 0), 1):
        tabs[number].evaluate(f"document.title = 'Tab {number}'")
        tabs[number].activate()
        result = rig.run("ask", "--sites", "qwen", "Hi")
        assert places(site, count)[-1] == f"/p/{number}"
        assert f"3 tabs show this site; using “Tab {number}”" in result.stderr.splitlines()[0]


async def test_a_browser_without_a_list_of_tabs_gives_the_one_in_front(windowed_rig, monkeypatch):
    monkeypatch.setattr(Address, "recent_tabs", lambda _: [])
    site = windowed_rig.site("qwen")
    tabs = [windowed_rig.open("qwen", url=f"{site.url}/p/{number}") for number in range(2)]
    for tab in tabs:
        tab.activate()
        async with driving(windowed_rig, "qwen") as chat:
            assert chat.chat.status.tab.id == tab.target_id


async def test_a_killed_comparisons_tab_is_taken_only_when_picked(rig):
    mine, gate = open_at(rig, "qwen", "/p/mine"), Gate()
    site = mine.site
    rig.site("chatgpt")
    site.script(Reply("Half", gate))
    command = rig.start("compare", "--sites", "qwen,chatgpt", "Hi")
    gate.wait_reached()
    command.kill()
    gate.release()
    assert len(rig.browser.tabs(site)) == 2
    assert rig.run("ask", "--sites", "qwen", "Mine").status == 0
    assert places(site, 2)[1] == "/p/mine"
    mine.close()
    assert rig.run("ask", "--sites", "qwen", "Fresh").status == 0
    assert len({prompt.conversation for prompt in site.records.prompts}) == 3
    async with driving(rig, "qwen", state="tab-not-found") as chat:
        assert "left by a bridge that was killed" in chat.chat.status.problem.message
        (left,) = chat.chat.status.other_tabs
        await chat.chat.use_tab(left.id)
        await chat.state("ready")


async def test_an_own_tab_that_was_given_to_the_person_is_held_as_theirs(rig):
    rig.site("qwen")
    async with driving(rig, "qwen", own_tab=True) as chat:
        tab_id = chat.chat.status.tab.id
        assert holder_of(tab_id).own_tab
        await chat.chat.give_tab()
        assert not holder_of(tab_id).own_tab


@pytest.mark.parametrize("fill", ["paragraphs", "insert"])
async def test_a_picked_tool_goes_with_the_prompt_and_the_draft_comes_back(rig, fill):
    rig.configure({"sites.chatgpt.fill": fill})
    tab = rig.open("chatgpt")
    async with driving(rig, "chatgpt") as chat:
        tab.evaluate("mockPickTool('search')")
        assert (await chat.ask("One\n\nline more")).notes == ()
        tab.type("Draft")
        tab.evaluate("mockPickTool('search')")
        assert (await chat.ask("Two")).notes == ()
    assert [text.strip() for text in tab.site.records.texts] == ["One\n\nline more", "Two"]
    assert [each.tools for each in tab.site.records.wait_for_departures(2)] == [["search"]] * 2
    assert tab.draft.strip() == "Draft"


async def test_a_modal_dialog_halts_the_send_and_is_named(rig):
    site = rig.open("chatgpt").site
    async with driving(rig, "chatgpt") as chat:
        for overlay in ("terms", "native", "unmarked", "throttle"):
            await aside(site.set, overlay=overlay)
            error = (await chat.ask("Hi")).error
            code, words = ("TAB_BLOCKED", "our terms")
            if overlay == "throttle":
                code, words = ("RATE_LIMITED", "Zu viele")
            assert (error.code, words in error.message) == (code, True), overlay
            await chat.problem(code)
            await aside(site.set, overlay="none")
            await chat.state("ready")
        for overlay in ("cookies", "menu"):
            await aside(site.set, overlay=overlay)
            assert (await chat.ask(overlay)).state == "completed"
    assert site.records.texts == ["cookies", "menu"]


async def test_a_dialog_that_opens_just_before_the_click_halts_it(rig):
    tab = rig.open("qwen")
    tab.type("Draft")
    async with driving(rig, "qwen") as chat:
        outcome = await chat.ask("Hi", lambda: aside(tab.site.set, overlay="terms"))
    assert ending(outcome) == ("failed", "", "TAB_BLOCKED")
    assert (tab.site.records.texts, tab.draft) == ([], "Draft")


@pytest.mark.parametrize(
    ("name", "status", "code"),
    [
        ("chatgpt", 429, "RATE_LIMITED"),
        ("gemini", 429, "RATE_LIMITED"),
        ("qwen", 503, "SITE_ERROR"),
    ],
)
async def test_a_conversation_that_the_site_will_not_load_is_not_gone(
    rig, monkeypatch, name, status, code
):
    site = rig.open(name, history_status=status).site
    conversation = ConversationRef(site.seed(("Hi", "Hello")))
    monkeypatch.setattr(navigation, "_MESSAGES_DUE_S", 3)
    async with driving(rig, name) as chat:
        with pytest.raises(BridgeError, match=code):
            await chat.chat.open(conversation)
        await aside(site.set, history_status=200)
        await chat.chat.open(conversation)
        await chat.ask("Go on")
    assert site.conversation_url(site.records.prompts[0].conversation) == conversation.url
