"""What a window remembers."""

import tracemalloc

from dual_bridge.core.limits import MAX_PROMPT_CHARS
from dual_bridge.core.memory import Memory
from dual_bridge.core.turn import Exchange


def test_any_text_comes_back_as_it_was():
    given = (Exchange(prompt="", text="ÿ\0"), Exchange(prompt="Привет 你好", text="🙂\r\n"))
    memory = Memory(given)
    assert memory.exchanges == given
    assert memory and not Memory()


def test_the_oldest_go_once_no_api_could_take_them_but_never_the_last():
    third = "я" * (MAX_PROMPT_CHARS // 3 - 1)
    memory = Memory(Exchange(prompt=str(n), text=third) for n in range(5))
    assert [each.prompt for each in memory.exchanges] == ["2", "3", "4"]
    memory.extend([Exchange(prompt="5", text="x" * MAX_PROMPT_CHARS)])
    assert [each.prompt for each in memory.exchanges] == ["5"]


def test_full_of_english_with_emoji_it_takes_about_a_byte_a_character():
    tracemalloc.start()
    try:
        memory = Memory(Exchange(prompt=str(n), text="word " * 100 + "🙂") for n in range(4000))
        used = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert len(memory.exchanges) < 2000 and used < 1.2 * MAX_PROMPT_CHARS
