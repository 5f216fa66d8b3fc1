"""Search, paging, saving and deleting in a history of 100,000 messages.

python tests/bench/history_search.py [--messages N] [--keep FILE]
"""

import argparse
import itertools
import pydoc_data.topics
import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from dual_bridge.core.turn import Source, Turn, TurnState
from dual_bridge.store.history import History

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
    "absent": "zqxjv",
    "Cyrillic, other case": "СРАВНИТЕ ОБА",
    "Chinese, three": "写进报",
    "Chinese, two": "结论",
    "Chinese, two, absent": "熊猫",
    "Cyrillic, two, absent": "ЪЪ",
}


def turn(number, prompt, text, state=TurnState.COMPLETED):
    # A fifth of all turns are in one conversation, to page through.
    conversation = "long" if number % 5 == 0 else f"{number // 20:08x}"
    return Turn(
        conversation_id=conversation,
        window=1 + number % 2,
        site="qwen",
        source=Source.USER_UI,
        prompt=prompt,
        text=text,
        state=state,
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


def milliseconds(action, *arguments, repeat=5, **options):
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        action(*arguments, **options)
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times)


def fill(path, messages):
    with History(path) as history:
        source = turns(messages // 2)
        while batch := list(itertools.islice(source, 1000)):
            history.save(*batch)


def measure(history):
    met = True
    for name, query in QUERIES.items():
        took = milliseconds(history.search, query)
        missed = len(query) >= 3 and took >= TARGET_MS
        met &= not missed
        hits = len(history.search(query))
        print(f"search, {name:30} {took:8.1f} ms {hits:3} hits{'  MISSED' if missed else ''}")

    early = history.turns("long")[200].id
    sent = (turn(1, "word " * 400, "", TurnState.SENT) for _ in itertools.count())
    ended = (turn(1, each.prompt, each.text) for each in turns(200))
    for name, took in {
        "last page": milliseconds(history.page, "long", 1),
        "an early page": milliseconds(history.page, "long", 1, before=early),
        "save before the click": milliseconds(lambda: history.save(next(sent)), repeat=200),
        "save at the end": milliseconds(lambda: history.save(next(ended)), repeat=200),
        "delete one conversation": milliseconds(history.delete, "00000001", repeat=1),
        "clear": milliseconds(history.clear, repeat=1),
    }.items():
        print(f"{name:38} {took:8.1f} ms")
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="keep the filled history here, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        filled, path = options.keep or Path(folder, "filled.db"), Path(folder, "transcripts.db")
        if not filled.exists():
            fill(filled, options.messages)
        shutil.copy(filled, path)
        with History(path) as history:
            count = 2 * sum(each.turn_count for each in history.conversations(10**9))
            print(f"{count:,} messages, {path.stat().st_size / 1e6:.0f} MB")
            return 0 if measure(history) else 1


if __name__ == "__main__":
    raise SystemExit(main())
