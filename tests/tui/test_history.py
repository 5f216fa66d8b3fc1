from dual_bridge.core.prompt import Prompt
from dual_bridge.core.turn import Answer, Source, Turn, TurnState
from dual_bridge.store.history import History
from dual_bridge.tui.widgets.stored import PAGE
from tests.tui.driver import bridge, on_asyncio


def store(home, conversation, count, start=1000):
    with History(home / "transcripts.db") as history:
        turns = [
            Turn(
                conversation_id=conversation,
                window=1,
                site="qwen",
                source=Source.USER_UI,
                prompt=Prompt(text=f"{conversation} question {number}."),
                answer=Answer(text=f"{conversation} answer {number}."),
                state=TurnState.COMPLETED,
                confirmed=True,
                url=f"https://chat.qwen.ai/c/{conversation}",
                created_at=start + number,
                sent_at=start + number,
                ended_at=start + number,
            )
            for number in range(count)
        ]
        history.save(*turns)


@on_asyncio
async def test_a_long_history_opens_with_one_page_and_scrolls_back_to_its_start(home):
    store(home, "long", 2 * PAGE + 5)
    async with bridge(home) as person:
        await person.sees(f"answer {2 * PAGE + 4}.")
        assert len(person.messages(1)) == 2 * PAGE
        person.press("tab")
        await person.until(lambda: person.press("home") or "question 0." in person.screen)
        prompts = [text for role, text in person.messages(1) if role == "user"]
        assert prompts == [f"long question {number}." for number in range(2 * PAGE + 5)]


@on_asyncio
async def test_an_old_answer_is_found_read_and_resumed(home):
    store(home, "older", 50)
    store(home, "newer", 1, start=5000)
    async with bridge(home) as person:
        await person.sees("newer answer 0.")
        await person.opens("f7", "50 turns")
        person.paste("OLDER answer 3.")
        await person.until(lambda: "50 turns" not in person.screen)
        await person.opens("enter", "▌older answer 3.")
        assert person.chats["qwen"].opened == []
        person.press("ctrl+r")
        await person.sees("older answer 49.", "to both")
        await person.until(lambda: person.chats["qwen"].opened)
        assert person.chats["qwen"].opened[-1].url == "https://chat.qwen.ai/c/older"
        await person.until(lambda: person.app.screen is person.app.main)
        person.press("ctrl+т")  # Ctrl+N on a Cyrillic layout
        await person.until(lambda: person.chats["qwen"].opened[-1] is None)
        await person.until(lambda: person.messages(1) == [])


@on_asyncio
async def test_an_export_overwrites_nothing_and_a_delete_reaches_the_screen(
    home, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "only.md").write_text("mine")
    store(home, "only", 1)
    async with bridge(home) as person:
        await person.opens("f7", "1 turn")
        await person.opens("ctrl+s", "Export")
        person.press("enter")
        await person.sees("only.md exists already")
        person.press("ctrl+u")
        await person.until(lambda: not person.app.screen.field.value)
        person.type("out.html")
        await person.closes("enter")
        assert (tmp_path / "only.md").read_text() == "mine"
        assert "only answer 0." in (tmp_path / "out.html").read_text()
        await person.opens("ctrl+d", "Delete this conversation?")
        await person.closes("y")
        await person.sees("No conversation is stored yet")
        assert person.messages(1) == []


@on_asyncio
async def test_a_conversation_is_renamed_starred_and_found_by_its_name(home):
    async with bridge(home) as person:
        await person.sends("the older one", "qwen answer 1")
        person.press("ctrl+n")
        await person.until(lambda: not person.messages(1))
        await person.sends("the newer one", "qwen answer 2")
        await person.opens("f7", "the older one")
        person.press("down", "ctrl+y")
        await person.sees("★ the older one")
        assert person.place_of("★ the older")[1] < person.place_of("the newer one")[1]
        await person.opens("ctrl+n", "Rename")
        person.type("Trip in May\r")
        await person.until(
            lambda: "★ Trip in May" in person.screen and "Rename" not in person.screen
        )
        person.type("may trip")
        await person.until(lambda: person.screen.count("2 turns") == 1 and "Trip" in person.screen)
