"""Answers that are more than plain text, in a real browser."""

from dual_bridge.chats.chat import Amended
from dual_bridge.mocks import Code, Reply, Research
from tests.chats.browser.driver import driving, ending


async def test_code_arrives_fenced_and_research_is_running_until_the_page_loads_its_report(rig):
    tab = rig.open("chatgpt")
    tab.site.script(Reply(Code("a()\n\n\nb()"), chunk=5), Research("# Report\n\nFindings."))
    async with driving(rig, "chatgpt") as chat:
        assert ending(await chat.ask("Code")) == ("completed", "```python\na()\n\n\nb()\n```", None)
        sending = chat.begin("Research this")
        running = await sending.outcome()
        assert ending(running) == ("incomplete", "", "RESEARCH_RUNNING")
        assert not running.error.retryable
        await chat.chat.reload()
        amended = await chat.next(Amended)
    assert amended.turn_id == sending.turn.id
    assert ending(amended.outcome) == ("completed", "# Report\n\nFindings.", None)
    assert tab.site.records.texts == ["Code", "Research this"]
