"""What the screen holds does not grow with the time that it has run."""

import gc
import math

import pytest

from dual_bridge.core.delta import Delta
from dual_bridge.core.events import Notice, ResponseChunk, ResponseDone, TurnChanged
from dual_bridge.core.notes.tab import SEVERAL_TABS
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.turn import Answer, Exchange, Source, Turn
from dual_bridge.tui.link import Link
from dual_bridge.tui.transcript import turns
from dual_bridge.tui.transcript.layout import KEPT_RENDERED
from dual_bridge.tui.transcript.message import Message
from dual_bridge.tui.widgets import composer
from tests.engine.fake import Reply
from tests.tui.compare.test_grid import grid
from tests.tui.driver import Chats, bridge, on_asyncio

KEPT = 60


@pytest.fixture(autouse=True)
def few_kept(monkeypatch):
    monkeypatch.setattr(turns, "KEPT_MESSAGES", KEPT)


def alive(kind):
    gc.collect()
    return sum(type(each) is kind for each in gc.get_objects())


def a_turn(conversation, number, state="completed"):
    said = {"prompt": Prompt(text=f"q{number}."), "answer": Answer(text=f"a{number}.")}
    where = {"conversation_id": conversation, "window": 1, "site": "qwen"}
    return Turn(**said, **where, source=Source.RELAY, state=state, created_at=number)


async def typed_in_tab(person, panel, numbers):
    for number in numbers:
        person.chats.do(person.chats["qwen"].type_in_tab, f"q{number}.", f"a{number}.")
    await person.until(lambda: f"a{number}." in texts(panel))


def texts(panel):
    return [message.content.text for message in panel.transcript.messages]


@pytest.mark.parametrize("kind", ["turns", "notices"])
@on_asyncio
async def test_a_panel_retains_no_more_after_a_thousand_more(home, kind):
    async with bridge(home) as person:

        async def retained_after(count):
            for number in range(count):
                if kind == "turns":
                    event = ResponseDone.of(a_turn(person.app.session.conversation_id, number))
                else:
                    event = Notice(window=1, note=SEVERAL_TABS(count=number, title=""))
                person.app.call_later(person.app.main.show, event)
            await person.pilot.pause()
            return alive(Turn) + alive(Message)

        before = await retained_after(100)
        assert await retained_after(1000) < before + KEPT_RENDERED  # a drawn block holds its own


@pytest.mark.parametrize("in_grid", [False, True])
@on_asyncio
async def test_what_a_panel_let_go_comes_back_from_the_history(home, in_grid):
    chats = Chats()
    async with (grid if in_grid else bridge)(home, chats) as person:
        person.chats = chats
        panel = person.app.screen.panels[1]
        await person.until(lambda: panel.status.state == "ready")
        await typed_in_tab(person, panel, range(100))
        assert len(texts(panel)) <= KEPT + 2
        history, conversation = panel._history, panel.turns.newest_first[0].conversation_id
        await person.until(lambda: len(history.turns(conversation)) == 100)
        person.press("tab")
        await person.until(lambda: person.press("home") or "q0." in person.screen)
        await typed_in_tab(person, panel, [100])  # the reader keeps their place
        assert texts(panel) == [f"{side}{n}." for n in range(101) for side in "qa"]
        assert "q0." in person.screen


@on_asyncio
async def test_a_turn_in_progress_stays_and_what_the_tab_held_does_not_return_out_of_place(home):
    chats = Chats()
    chats["qwen"].script(Reply(previews=("Half",), answer_s=math.inf))
    async with bridge(home, chats) as person:
        panel = person.app.main.panels[1]
        chats.do(chats["qwen"].show_transcript, [Exchange(prompt="held", text="long ago")])
        person.type("-1 slow\r")
        await person.sees("long ago", "Half")
        for number in range(2 * KEPT):
            panel.turns.say("system", str(number))
        panel.turns.reword()
        assert texts(panel)[:2] == ["slow", "Half"] and "held" not in texts(panel)


@on_asyncio
async def test_the_input_recalls_only_the_latest_messages(home, monkeypatch):
    monkeypatch.setattr(composer, "KEPT_EARLIER", 2)
    async with bridge(home) as person:
        for number in (1, 2, 3):
            await person.sends(f"q{number}", f"qwen answer {number}")
        person.press("up", "up", "up")
        person.type("!")
        await person.until(lambda: "!" in person.input)
        assert person.input == "q2!"


def test_while_the_screen_takes_nothing_only_a_turns_last_preview_waits():
    link = Link(lambda put: put)
    put, turn = link.engine, a_turn("c", 0, "generating")
    done = ResponseDone.of(a_turn("c", 1))
    put(TurnChanged.of(turn))
    link.take()
    before = alive(TurnChanged)
    for number in range(1000):
        delta = Delta(kept_text=number, rest=Answer(text="x"))
        put(ResponseChunk(turn_id=turn.id, delta=delta))
        if number == 500:
            put(done)
    assert alive(TurnChanged) <= before + 1
    assert [event.turn.answer.text for event in link.take()] == ["a1.", "x" * 1000]
