"""Which tab a window has, and what its status says."""

import pytest
import trio

from dual_bridge.chats.chat import ConversationRef, Switched
from dual_bridge.chrome.page import ask
from dual_bridge.core.phrase import BridgeError
from tests.chats.browser.driver import driving, driving_all, ending, note_codes
from tests.rig import aside

SITES = pytest.mark.parametrize("name", ["qwen", "chatgpt"])


def attached_urls(rig):
    return [page["url"] for page in rig.browser.pages() if page["attached"]]


async def test_a_tab_is_followed_as_it_opens_closes_and_opens_again(rig):
    rig.site("qwen")
    async with driving(rig, "qwen", state="tab-not-found") as chat:
        assert ending(await chat.ask("Hi")) == ("failed", "", "TAB_NOT_FOUND")
        tab = await aside(rig.open, "qwen")
        await chat.state("ready")
        tab.close()
        await chat.state("tab-not-found")
        await aside(rig.open, "qwen")
        await chat.state("ready")
        assert (await chat.ask("Hi")).state == "completed"


async def test_showing_a_missing_tab_opens_it(rig):
    rig.site("qwen")
    async with driving(rig, "qwen", state="tab-not-found") as chat:
        await chat.chat.show()
        await chat.state("ready")


async def test_a_tab_on_another_port_is_neither_used_nor_attached_to(rig):
    other = rig.open("chatgpt")
    other.detach()
    rig.site("qwen")
    async with driving(rig, "qwen", state="tab-not-found"):
        assert attached_urls(rig) == []


async def test_of_several_tabs_one_is_named_and_another_is_taken_only_when_asked(rig):
    tabs = {tab.target_id: tab for tab in (rig.open("qwen"), rig.open("qwen"))}
    async with driving(rig, "qwen") as chat:
        status = chat.chat.status
        assert note_codes(status) == ["SEVERAL_TABS"]
        tabs[status.tab.id].close()
        (other,) = (await chat.state("tab-not-found")).other_tabs
        assert ending(await chat.ask("Hi")) == ("failed", "", "TAB_NOT_FOUND")
        await chat.chat.use_tab(other.id)
        assert (await chat.state("ready")).tab.id == other.id


async def test_one_site_in_two_windows_takes_two_tabs(rig):
    rig.open("qwen")
    async with driving_all(rig, "qwen", "qwen") as chats:
        for chat in chats:
            await chat.until(lambda chat=chat: chat.chat.status.state in ("ready", "tab-not-found"))
        assert {chat.chat.status.state for chat in chats} == {"ready", "tab-not-found"}
        await aside(rig.open, "qwen")
        assert len({(await chat.state("ready")).tab.id for chat in chats}) == 2


@pytest.mark.parametrize("access", ["logged-out", "logged-out-elsewhere"])
async def test_a_tab_sent_to_a_login_page_stays_the_windows(rig, access):
    tab = rig.open("chatgpt")
    async with driving(rig, "chatgpt") as chat:
        await aside(tab.site.set, access=access)
        await aside(tab.reload)
        assert (await chat.state("unauthenticated")).tab.id == tab.target_id
        assert ending(await chat.ask("Hi")) == ("failed", "", "LOGIN_REQUIRED")
        await aside(tab.site.set, access="user")
        await aside(tab.go, tab.site.url + "/")
        await chat.state("ready")
        assert (await chat.ask("Hi")).state == "completed"


@SITES
async def test_a_guest_is_ready_and_marked(rig, name):
    rig.open(name, access="guest").site.script("Hello, guest")
    async with driving(rig, name) as chat:
        outcome = await chat.ask("Hi")
        assert chat.chat.status.guest
    assert (*ending(outcome), outcome.capture) == ("completed", "Hello, guest", None, "network")


@SITES
async def test_an_expired_login_goes_on_as_a_guest_only_when_asked(rig, name):
    tab = rig.open(name)
    async with driving(rig, name) as chat:
        await chat.ask("As a member")
        await aside(tab.site.set, access="guest")
        await aside(tab.reload)
        await chat.until(lambda: "expired" in str(chat.chat.status.problem))
        assert ending(await chat.ask("Hi")) == ("failed", "", "LOGIN_REQUIRED")
        await chat.chat.use_tab(tab.target_id)
        assert (await chat.state("ready")).guest
    assert tab.site.records.texts == ["As a member"]


async def test_a_refused_token_makes_the_window_unauthenticated(rig):
    rig.open("chatgpt", access="expired")
    async with driving(rig, "chatgpt") as chat:
        assert ending(await chat.ask("Hi")) == ("failed", "", "LOGIN_REQUIRED")
        assert chat.chat.status.state == "unauthenticated"


@SITES
async def test_a_human_check_is_handed_to_the_person(rig, name):
    rig.open(name, access="challenged")
    async with driving(rig, name, state=None) as chat:
        await chat.problem("HUMAN_CHECK")


async def test_a_human_check_is_left_alone_and_its_end_is_still_seen(rig, monkeypatch):
    calls = []
    monkeypatch.setattr("dual_bridge.chrome.tab._UNWELL_RETRY_S", 0)  # polling would show at once
    monkeypatch.setattr(
        "dual_bridge.chrome.tab.ask", lambda *call: calls.append(call) or ask(*call)
    )
    tab = rig.open("claude", access="challenged")
    async with driving(rig, "claude", state=None) as chat:
        await chat.problem("HUMAN_CHECK")
        calls.clear()
        await trio.to_thread.run_sync(lambda: [tab.evaluate("1") for _ in range(30)])
        assert len(calls) <= 2
        await trio.to_thread.run_sync(lambda: tab.site.set(access="user"))
        await trio.to_thread.run_sync(tab.reload)
        await chat.state("ready")


async def test_the_hidden_frame_of_a_passed_check_is_no_check(rig):
    rig.open("qwen", stale_challenge=True)
    async with driving(rig, "qwen") as chat:
        assert (await chat.ask("Hi")).state == "completed"


async def test_a_mistyped_selector_is_named_and_the_others_still_work(rig):
    rig.configure({"sites.qwen.composer": ["textarea[", "textarea"]})
    rig.open("qwen")
    async with driving(rig, "qwen") as chat:
        assert note_codes(chat.chat.status) == ["BAD_SELECTOR"]
        assert (await chat.ask("Hi")).state == "completed"


@SITES
async def test_open_starts_a_fresh_chat_returns_to_an_old_one_and_names_a_gone_one(rig, name):
    tab = rig.open(name)
    async with driving(rig, name) as chat:
        await chat.ask("One")
        await chat.until(lambda: chat.chat.status.url)
        first = chat.chat.status.url
        tab.type("Draft")
        await chat.chat.open(None)
        assert tab.draft == "Draft"
        await chat.ask("Two")
        await chat.chat.open(ConversationRef(first))
        await chat.ask("Three")
        with pytest.raises(BridgeError, match="CONVERSATION_GONE"):
            await chat.chat.open(ConversationRef(first[:-4] + "0000"))
        with pytest.raises(BridgeError, match="CONVERSATION_GONE"):
            await chat.chat.open(ConversationRef("https://elsewhere.example/c/1"))
        assert not chat.all(Switched)
    one, two, three = (prompt.conversation for prompt in tab.site.records.prompts)
    assert one == three != two


async def test_own_tabs_share_a_window_stay_behind_and_are_left_alone_by_others(windowed_rig):
    rig = windowed_rig
    sites = [rig.site("qwen"), rig.site("chatgpt")]

    def window(target):
        return rig.browser.devtools.call("Browser.getWindowForTarget", targetId=target)["windowId"]

    (persons,) = [page["targetId"] for page in rig.browser.pages()]
    async with driving_all(rig, "qwen", "chatgpt", own_tab=True) as chats:
        windows = {window((await chat.state("ready")).tab.id) for chat in chats}
        assert len(windows) == 1 and window(persons) not in windows
        assert [(await chat.ask("Hi")).state for chat in chats] == ["completed"] * 2
        async with driving(rig, "qwen", state="tab-not-found") as other:
            assert other.chat.status.other_tabs == ()
    await aside(rig.browser.wait_for_pages, 1)
    assert [site.records.texts for site in sites] == [["Hi"], ["Hi"]]


async def test_a_draft_that_the_next_page_has_no_place_for_is_shown_instead(rig):
    tab = rig.open("qwen")
    tab.type("Draft")
    async with driving(rig, "qwen") as chat:
        await aside(tab.site.set, access="logged-out")
        with pytest.raises(BridgeError, match="LOGIN_REQUIRED"):
            await chat.chat.reload()
        assert chat.chat.status.notes[0].message.endswith("Draft")
