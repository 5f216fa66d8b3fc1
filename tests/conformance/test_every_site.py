"""What every site must do, on each of its transports, in a real browser.

A tab is dear, so each test takes several turns in one.
"""

import pytest

from dual_bridge import mocks
from dual_bridge.chats.chat import Switched, TabTurnEnded, TypedInTab
from dual_bridge.mocks import Cut, Fail, Gate, Reply, Rewrite, Think
from dual_bridge.sites.registry import load_time_stream, site_names
from tests.chats.browser.driver import driving, ending, note_codes
from tests.conformance.variants import SITES, every_site, every_transport, speaks
from tests.rig import aside

AWKWARD = (
    "-1 \"double\" 'single' `tick` \\n \\\\ ${x} {{y}} %s <b>&amp;</b> *stars* _under_ [a](b)\n"
    "\n"
    "    indented  twice\tand a tab\n"
    "# Привет 你好 مرحبا 👩‍👩‍👧 e\u0301\n"
    "data: [DONE]\n"
    "```js\n</script>\n```"
)
# A page shows Markdown, not its source, so this is what survives being read from one.
SHOWN = 'Привет, 你好 👩‍👩‍👧 and **bold**.\n\n```js\nif (a < b) {\n\n    f("&amp;");\n}\n```'

# Transports whose errors only the page shows.
SILENT_ON_ERRORS = {("gemini", "new")}
# Formats that can take back an answer after showing it.
WITHDRAWING = {"claude", "deepseek", "chatgpt", "qwen"}


@pytest.fixture
def rig(rig):
    rig.configure({"timeouts.resume_s": 0.3, **{f"sites.{name}.quiet_s": 0.3 for name in SITES}})
    return rig


def test_every_site_has_a_mock_and_a_decoder():
    assert list(site_names()) == SITES
    assert set(SITES) <= set(mocks.site_names())


async def held_after(chat, site, shown, *rest):
    """Begin a turn whose reply waits once `shown` has been seen."""
    gate = Gate()
    site.script(Reply(shown, gate, *rest))
    sending = chat.begin(f"Say {shown}")
    await chat.preview(shown)
    return sending, gate


async def goes_on(chat, site, shown, *rest):
    sending, gate = await held_after(chat, site, shown, *rest)
    gate.release()
    return await sending.outcome()


@every_transport
async def test_a_conversation_is_exact_however_its_turns_end(rig, name, transport):
    tab = rig.open(name, transport=transport)
    site, silent = tab.site, (name, transport) in SILENT_ON_ERRORS
    async with driving(rig, name) as chat:
        if load_time_stream(name):
            await chat.chat.reload()
        site.script(Reply(Think("Let me see."), AWKWARD, chunk=7))
        first = await chat.ask(AWKWARD)
        assert site.records.texts == [AWKWARD]
        assert ending(first) == ("completed", AWKWARD, None)
        assert (first.capture, first.confirmed) == ("network", True)
        if first.reasoning or speaks(site, "think"):
            assert first.reasoning.endswith("Let me see.")
        url = site.conversation_url(site.records.prompts[0].conversation)
        await chat.until(lambda: chat.chat.status.url == url)

        site.script("Typed there.")
        await aside(tab.send, "By hand")
        assert ending((await chat.next(TabTurnEnded)).outcome) == (
            "completed",
            "Typed there.",
            None,
        )
        assert [typed.prompt for typed in chat.all(TypedInTab)] == ["By hand"]

        if speaks(site, "rewrite"):
            rewritten = await goes_on(chat, site, "A long first draft", Rewrite("Final."))
            assert ending(rewritten) == ("completed", "Final.", None)

        if name in WITHDRAWING:
            withdrawn = await goes_on(chat, site, "A secret", Fail("blocked"))
            assert ending(withdrawn) == ("failed", "", "CONTENT_BLOCKED")

        sending, _gate = await held_after(chat, site, "To be stopped", " never")
        await chat.stop(sending)
        await chat.state("ready")

        site.script("After the stop.")
        assert ending(await chat.ask("Again")) == ("completed", "After the stop.", None)
        assert len(site.records.stops) == 1

        site.script(Fail("cap"))
        capped = await chat.ask("Too many")
        assert ending(capped) == ("failed", "", "SITE_ERROR" if silent else "RATE_LIMITED")

        cut = await goes_on(chat, site, "Half an ans", Cut())
        assert (cut.state, cut.text, cut.confirmed) == ("incomplete", "Half an ans", False)

        assert chat.chat.status.url == url and not chat.all(Switched)
    prompts = site.records.prompts
    assert {prompt.conversation for prompt in prompts} == {prompts[0].conversation}
    assert len({prompt.text for prompt in prompts}) == len(prompts)


@every_site
async def test_an_unknown_stream_is_read_from_the_page_and_a_login_page_gets_nothing(rig, name):
    tab = rig.open(name, stream="unknown")
    tab.site.script(SHOWN)
    profile = rig.config().profiles[name]
    async with driving(rig, name) as chat:
        if load_time_stream(name):
            await chat.chat.reload()
        outcome = await chat.ask("Hi")
        whole = not tab.texts(".monaco-editor")  # which may draw only some of its lines
        state, error = ("completed", None) if whole else ("incomplete", "UNCONFIRMED")
        assert (*ending(outcome), outcome.capture) == (state, SHOWN, error, "dom")
        assert outcome.confirmed == (whole and bool(profile.done))
        assert "READ_FROM_PAGE" in note_codes(outcome)

        access = "logged-out" if profile.login_path else "logged-out-elsewhere"
        await aside(tab.site.set, access=access)
        await aside(tab.reload, wait=False)
        await chat.state("unauthenticated")
        assert ending(await chat.ask("Anyone?")) == ("failed", "", "LOGIN_REQUIRED")
    assert tab.site.records.texts == ["Hi"]


@pytest.mark.parametrize(("name", "transport"), [("claude", None), ("gemini", "new")])
async def test_a_stream_older_than_the_bridge_is_read_from_the_page_until_a_reload(
    rig, name, transport
):
    rig.configure({"timeouts.resume_s": 600})  # nothing broke, so that is not waited out
    tab, rest = rig.open(name, transport=transport), Gate()
    tab.site.script("Before the bridge.", Reply("First words. ", rest, SHOWN), AWKWARD)
    tab.ask("Earlier")
    async with driving(rig, name) as chat:
        sending = chat.begin("Hi")
        await chat.preview("First words.")
        rest.release()
        late = await sending.outcome()
        assert (*ending(late), late.capture) == ("completed", f"First words. {SHOWN}", None, "dom")
        assert note_codes(late) == ["RELOAD_TO_STREAM"]
        await chat.chat.reload()
        exact = await chat.ask("Again")
        assert (*ending(exact), exact.capture) == ("completed", AWKWARD, None, "network")
        assert not exact.notes
    assert len({prompt.conversation for prompt in tab.site.records.prompts}) == 1


@pytest.mark.parametrize(("name", "transport"), [("claude", None), ("gemini", "new")])
async def test_an_own_tab_hears_a_stream_from_its_first_load(rig, monkeypatch, name, transport):
    monkeypatch.delattr("dual_bridge.chrome.protocol.reload")  # a second load would fail
    rig.site(name, transport=transport).script(AWKWARD)
    async with driving(rig, name, own_tab=True) as chat:
        exact = await chat.ask("Hi")
    assert (*ending(exact), exact.capture) == ("completed", AWKWARD, None, "network")
