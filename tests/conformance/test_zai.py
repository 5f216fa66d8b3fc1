"""What only z.ai does: a human check after the click, and a login token in each turn's address."""

from dual_bridge.chats.chat import TabTurnEnded
from dual_bridge.mocks import Fail
from tests.chats.browser.driver import driving, ending
from tests.rig import aside

TOKEN = "mock-secret-query-token"


async def test_the_human_check_is_left_to_the_person(rig):
    rig.configure({"timeouts.injection_s": 5})
    tab = rig.open("zai")
    site, site.captchas = tab.site, 2
    site.script("In time.", "Late.")
    async with driving(rig, "zai") as chat:
        sending = chat.begin("First")
        await chat.problem("HUMAN_CHECK")
        assert not site.records.prompts
        await aside(tab.click, "[data-ui=pass]")
        assert ending(await sending.outcome()) == ("completed", "In time.", None)
        await chat.state("ready")

        assert ending(await chat.ask("Second")) == ("uncertain", "", "HUMAN_CHECK")
        assert site.records.texts == ["First"]
        await aside(tab.click, "[data-ui=pass]")
        assert ending((await chat.next(TabTurnEnded)).outcome) == ("completed", "Late.", None)
    assert site.records.texts == ["First", "Second"]


def test_the_token_reaches_no_output_log_history_or_report(rig):
    rig.configure({"log.level": "debug"})
    tab, report = rig.open("zai"), rig.home / "report.json"
    tab.site.script("Well.", Fail(), "Fine.")
    results = [
        rig.run("ask", "--sites", "zai", "--json", "Hi"),
        rig.run("ask", "--sites", "zai", "--json", "Again"),
        rig.run("doctor", "--sites", "zai", "--send", "--report", report),
    ]
    assert [result.status for result in results] == [0, 1, 0]
    requested = tab.evaluate("performance.getEntriesByType('resource').map((one) => one.name)")
    assert sum(TOKEN in url for url in requested) == 3

    files = {path.name: path.read_bytes() for path in rig.home.rglob("*") if path.is_file()}
    everything = b"".join(files.values()) + repr(results).encode()
    for expected in (b"was requested", b"Well.", b"/chat/completions"):  # log, history, report
        assert any(expected in content for content in files.values())
    assert TOKEN.encode() not in everything and b"token=" not in everything
