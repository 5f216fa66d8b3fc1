"""Searching a history of 100,000 messages."""

import itertools
import pydoc_data.topics
import random
import statistics
import tempfile
import time
from pathlib import Path

from dual_bridge.core.prompt import Prompt
from dual_bridge.core.turn import Answer, Source, Turn, TurnState
from dual_bridge.store.history import History

from .row import Row

MESSAGES = 100_000
TARGET_MS = 100
RUSSIAN = "Сначала проверьте данные, потом сравните оба ответа и запишите вывод в общий отчёт. "
CHINESE = "先检查数据，再比较两个回答，最后把结论写进报告。"
QUERIES = {
    "very common": "the",
    "common phrase": "of the",
    "common trigrams, absent": "the the the",
    "common trigrams, absent, long": "of the and the in the to the is the of the and the in the",
    "common words, rare": "is not the",
    "only in the oldest turn": "needle-0-end",
    "words in another order": "needle-0-end the",
    "absent": "zqxjv",
    "Cyrillic, other case": "СРАВНИТЕ ОБА",
    "Chinese, three": "写进报",
    "Chinese, two": "结论",
    "Chinese, two, absent": "熊猫",
    "Cyrillic, two, absent": "ЪЪ",
}


def turn(number, prompt, text):
    return Turn(
        conversation_id=f"{number // 20:08x}",
        window=1 + number % 2,
        site="qwen",
        source=Source.USER_UI,
        prompt=Prompt(text=prompt),
        answer=Answer(text=text),
        state=TurnState.COMPLETED,
        created_at=time.time(),
    )


def turns(count):
    """Real English, from Python's own manual: prompts of 150 and answers of 1,050 characters."""
    prose = " ".join(" ".join(pydoc_data.topics.topics.values()).split())
    chance = random.Random(1)

    def passage(length):
        start = chance.randrange(len(prose) - length)
        return prose[start : start + length]

    for number in range(count):
        extra = {0: RUSSIAN, 1: CHINESE}.get(number % 10, "")
        yield turn(number, f"{passage(135)} needle-{number}-end", passage(1050) + extra)


def milliseconds(history, query):
    def once():
        start = time.perf_counter()
        history.search(query)
        return (time.perf_counter() - start) * 1000

    return statistics.median(once() for _ in range(5))


def rows(_browser):
    with tempfile.TemporaryDirectory() as folder, History(Path(folder, "bench.db")) as history:
        source = turns(MESSAGES // 2)
        while batch := list(itertools.islice(source, 1000)):
            history.save(*batch)
        assert len(history.search("needle-0-end")) == 1
        times = {name: milliseconds(history, query) for name, query in QUERIES.items()}
    indexed = [took for name, took in times.items() if len(QUERIES[name]) >= 3]
    scanned = [took for name, took in times.items() if len(QUERIES[name]) < 3]
    yield Row(
        f"Searching {MESSAGES:,} messages, the slowest of {len(indexed)} queries",
        f"< {TARGET_MS} ms",
        f"{max(indexed):.0f} ms",
        "",
        max(indexed) < TARGET_MS,
    )
    yield Row(
        "The same for two characters, which have no index", "", f"{max(scanned):.0f} ms", "", None
    )
