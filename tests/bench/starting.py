"""From the command to a screen that can be used, and to the help."""

import subprocess
import sys
import time
from statistics import median

from dual_bridge.cli.app import build_app
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.turn import Answer, Source, Turn, TurnState
from dual_bridge.store.history import History

from .release import CURRENT, RELEASE
from .row import Row
from .stage import PAIR, markdown, staged
from .terminal import bridge, plain_textual

RUNS = 5


def _opened(open_screen):
    """Median seconds until it shows, and the most megabytes resident a moment later."""
    seconds, megabytes = [], []
    for run in range(RUNS):
        with open_screen() as screen:
            seconds.append(screen.age)
            screen.drain(0 if run else 2)
            megabytes.append(screen.process.memory_info().rss / 1e6)
    return median(seconds), max(megabytes)


def _store(stage, messages):
    turns = [
        Turn(
            conversation_id="bench",
            window=number % 2 + 1,
            site=PAIR[number % 2],
            source=Source.USER_UI,
            prompt=Prompt(text=f"Question {number}"),
            answer=Answer(text=markdown(3000) + "Finis"),
            state=TurnState.COMPLETED,
            created_at=number,
            sent_at=number,
        )
        for number in range(messages // 2)
    ]
    with History(stage.home / "transcripts.db") as history:
        history.save(*turns)


def opening(browser):
    def with_history(messages):
        with staged(browser) as stage:
            _store(stage, messages)
            return _opened(lambda: bridge(stage, "Finis", "Finis"))

    (few, few_mb), (many, many_mb) = with_history(10), with_history(10_000)
    yield Row(
        "Opening 10,000 messages",
        "≤ 1.5×, ≤ 150 MB",
        f"{many:.2f} s ({many / few:.2f}×), {many_mb:.0f} MB",
        f"10 messages: {few:.2f} s, {few_mb:.0f} MB",
        many <= 1.5 * few and many_mb <= 150,
    )


def _seconds(*command):
    def once():
        began = time.monotonic()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return time.monotonic() - began

    return median(once() for _ in range(RUNS))


def start(browser):
    def once(version):
        with bridge(stage, version=version) as screen:
            return screen.age

    with staged(browser) as stage:
        runs = [(once(CURRENT), once(RELEASE)) for _ in range(RUNS)]
    ours, before = map(median, zip(*runs, strict=True))
    theirs, _ = _opened(plain_textual)
    baseline = f"empty Textual app: {theirs:.2f} s; the release: {before:.2f} s"
    yield Row("Start → both windows ready", "≤ 1.5 s", f"{ours:.2f} s", baseline, ours <= 1.5)


def helps(_browser):
    import typer.main

    python = f"Python alone: {_seconds(sys.executable, '-c', ''):.2f} s"
    before = f"the release: {_seconds(RELEASE.program, '--help'):.2f} s"
    root = _seconds(CURRENT.program, "--help")
    yield Row("`--help`", "≤ 0.2 s", f"{root:.2f} s", f"{python}; {before}", root <= 0.2)
    names = typer.main.get_command(build_app()).commands
    slowest, name = max((_seconds(CURRENT.program, name, "--help"), name) for name in names)
    figure = f"{slowest:.2f} s (`{name}`)"
    yield Row("The slowest command's `--help`", "≤ 0.2 s", figure, python, slowest <= 0.2)
