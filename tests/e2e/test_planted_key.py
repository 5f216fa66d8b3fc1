"""A planted key reaches its endpoint and nothing else, even when the endpoint quotes it back."""

import pytest

from dual_bridge.mocks import Reply, Think
from dual_bridge.store.export import render
from dual_bridge.store.history import History
from tests.chats.api.endpoint import MockEndpoint, error
from tests.tui.driver import on_asyncio, using

KEY = "sk-planted-Zq81vXw4Tn07LpHe52"
PIECE = "Zq81vXw4"
QUOTED = Reply(Think(f"It is {KEY}"), f"Your key is {KEY}, I see.", chunk=3)
REFUSED = error(400, message=f"Rejected the header Bearer {KEY}")


@pytest.fixture
def endpoint(rig):
    with MockEndpoint() as endpoint:
        own = {"base_url": endpoint.url, "model": "mock-model"}
        rig.configure({"apis.paid": own, "log.level": "debug", "log.chat_text": True})
        yield endpoint
        assert {seen.headers["authorization"] for seen in endpoint.requests} == {f"Bearer {KEY}"}


def files_with_key(home):
    files = (file for file in home.rglob("*") if file.is_file())
    return [file.name for file in files if PIECE.encode() in file.read_bytes()]


def test_it_reaches_no_output_log_database_export_report_or_browser(rig, endpoint):
    tab = rig.open("qwen")
    endpoint.script(QUOTED, REFUSED)
    results = [rig.run("key", "set", "paid", stdin=KEY)]
    flags = ["--sites", "paid,qwen", "--debounce-ms", 0, "--yes", "--json"]
    results.append(rig.run("relay", *flags, "Hi", env={"OPENAI_LOG": "debug"}))
    assert [turn["state"] for turn in results[1].turns] == ["completed", "completed", "failed"]

    report = rig.home / "report.json"
    results.append(rig.run("doctor", "--sites", "paid,qwen", "--report", report))
    assert "qwen" in report.read_text("utf-8")

    with History.of(rig.config()) as history:
        transcript = history.transcript(history.latest().id)
    for form in ("md", "json", "html"):
        results.append(render(transcript, form))
        assert "Your key is" in results[-1]

    assert PIECE not in repr(results)
    assert "Your key is [key]" in rig.config().paths.log_file.read_text("utf-8")
    assert files_with_key(rig.home) == ["keys.json"]
    assert tab.site.records.texts == ["Your key is [key], I see."]
    assert PIECE not in tab.evaluate("document.documentElement.outerHTML")


@on_asyncio
async def test_it_reaches_no_screen(rig, endpoint, monkeypatch):
    monkeypatch.setenv("PAID_KEY", KEY)
    rig.configure({"apis.paid.key_env": "PAID_KEY", "windows": ["paid", "paid"]})
    endpoint.script(QUOTED, REFUSED)
    async with using(rig.config(), size=(160, 40)) as person:
        await person.until(lambda: person.screen.count("ready · api") == 2)
        await person.sends("-1 One", "Your key is [key], I see.")
        await person.sends("-1 Two", "Rejected the header")
        assert "tokens" in person.screen
        assert PIECE not in person.screen
    assert files_with_key(rig.home) == []
