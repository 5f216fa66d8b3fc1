import pytest

from dual_bridge.core.repetition import Repetition, holds_phrase

LOOPS = {
    "thanks-en": [
        "Thank you so much for the explanation!",
        "You're very welcome! Let me know if you need anything else.",
        "Thanks again, it was a pleasure. Have a wonderful day!",
        "You too! Take care. 😊",
    ],
    "thanks-ru": [
        "Большое спасибо за объяснение!",
        "Пожалуйста! Обращайтесь, если будут вопросы.",
        "Ещё раз благодарю, было очень приятно. Хорошего дня!",
        "Взаимно! До свидания.",
    ],
    "thanks-zh": [
        "非常感谢你的解释！",
        "不客气！有问题随时找我。",
        "再次谢谢你，祝你今天愉快！",
        "也祝你一切顺利，再见！",
    ],
    "thanks-at-length": [
        "Thank you for such a thoughtful summary! I really appreciate how clearly you laid it out. "
        "If you have any other questions, don't hesitate to ask.",
        "That's very kind of you to say, and I'm glad it was useful. It has been a great "
        "conversation! Should anything else come up, feel free to reach out.",
        "Likewise! I truly enjoyed our exchange. Collaboration like this matters. Wishing you "
        "every success with your projects, and thanks once more. 🌟",
        "What a lovely message, thank you! It means a lot. Until next time, take care!",
    ],
    "thanks-counted": [f"Thank you so much! ({n})" for n in range(4)],
    "reworded-en": [
        f"So the plan is {word} settled and we ship the parser first, then the cache."
        for word in ("now", "fully", "truly", "all", "finally")
    ],
    "reworded-ru": [
        f"Итак, план {word} готов: сначала выпускаем парсер, а затем уже кэш."
        for word in ("теперь", "полностью", "точно", "наконец", "вполне")
    ],
    "reworded-zh": [
        f"那么计划{word}确定了，我们先发布解析器，然后再发布缓存。"
        for word in ("现在", "完全", "终于", "已经", "基本")
    ],
    "same-text-new-courtesy": [
        f"{opening} " + "The harbour froze early that year and the boats stayed in. " * 20
        for opening in ("Thanks!", "Glad you like it.", "Thank you.", "I agree.", "My pleasure!")
    ],
    "flip-flop": [f"```python\nlimit = {n % 2}\n```" for n in range(6)],
}

ESSAYS = {
    "en": (
        "Thanks! Here is the new version.",
        "The harbour froze early and boats stayed in. ",
        "abcdefghijkl",
    ),
    "ru": (
        "Спасибо! Вот новая версия.",
        "Гавань замёрзла рано, и лодки остались дома. ",
        "абвгдежзиклм",
    ),
    "zh": ("谢谢！这是新版本。", "那年港口早早结冰，船只都留在港内。", "春夏秋冬东南西北金木水火"),
}


def first_loop(answers):
    repetition = Repetition()
    pairs = zip(["Begin.", *answers], answers, strict=False)
    return next((n for n, pair in enumerate(pairs, 1) if repetition.is_loop(*pair)), None)


@pytest.mark.parametrize("answers", LOOPS.values(), ids=LOOPS)
def test_answers_that_keep_nearly_repeating_are_a_loop(answers):
    assert first_loop(answers) == len(answers)


@pytest.mark.parametrize(("opening", "sentence", "words"), ESSAYS.values(), ids=ESSAYS)
def test_revisions_of_a_long_text_are_progress(opening, sentence, words):
    versions = [f"{opening}\n\n{sentence * 10}{word} {sentence * 10}" for word in words]
    assert first_loop(versions) is None
    with_thanks = [each for version in versions for each in (version, opening.split()[0])]
    assert first_loop(with_thanks) is None


@pytest.mark.parametrize("comment", ["thanks, mended", "спасибо, исправлено", "谢谢，已修复"])
def test_revisions_of_a_program_are_progress_down_to_one_sign(comment):
    signs = ["<", "<=", ">", ">=", "==", "!=", "is", "in"]
    assert not first_loop([f"{comment}\n```\ndef f(a, b):\n    return a {s} b\n```" for s in signs])


@pytest.mark.parametrize(
    "answers",
    [
        [f"The next prime number in our list is {n}." for n in (2, 3, 5, 7, 11, 13, 17)],
        ["Paris", "Stockholm", "Madrid", "Dublin", "Nairobi", "Islamabad"],
        [
            "Thanks, but the cache must be cleared on every write.",
            "I agree, although a version counter would be cheaper than that.",
            "Thank you. Counters overflow, so use a timestamp instead.",
            "Glad you raised it: clocks can jump backwards on a laptop.",
            "Thanks, then take the monotonic one and store its epoch.",
        ],
    ],
)
def test_short_or_polite_answers_that_say_something_new_are_progress(answers):
    assert first_loop(answers) is None


@pytest.mark.parametrize(
    ("text", "phrase", "held"),
    [
        ("We are **done**.", "DONE", True),
        ("It was abandoned.", "DONE", False),
        ("Всё, КОНЕЦ\nсвязи.", "конец связи", True),
        ("наконец", "конец", False),
        ("任务完成了", "完成", True),
        ("好的DONE了", "done", True),
        ("a[end]b", "[END]", True),
        ("anything", " ", False),
    ],
)
def test_a_stop_phrase_counts_in_any_case_but_not_inside_a_word(text, phrase, held):
    assert holds_phrase(text, phrase) is held
