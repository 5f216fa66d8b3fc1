"""What only Kimi's page does."""

from tests.chats.browser.driver import driving, ending


async def test_a_prompt_longer_than_one_paste_stays_text(rig):
    # The emoji stands where a piece would end in the middle of it.
    prompt = "x" * 999 + "🙂\n\n" + "\n".join(f"    line {number}" for number in range(300))
    site = rig.open("kimi").site
    async with driving(rig, "kimi") as chat:
        assert ending(await chat.ask(prompt)) == ("completed", "kimi answer 1", None)
    assert site.records.texts == [prompt]
