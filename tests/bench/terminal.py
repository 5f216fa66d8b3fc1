"""The terminal's speed, measured from outside through a pseudo-terminal.

    python -m tests.bench.terminal

Each figure is a line of JSON, with its baseline. The chats are scripted, so no browser takes part.
"""

import fcntl
import gc
import json
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

SECTION = (
    "## A heading\n\nSome **bold** words and `code` in a paragraph that is long enough to wrap "
    "around in a panel.\n\n- one item\n- another item\n\n```python\ndef add(a, b):\n"
    "    return a + b  # the sum\n```\n\n"
)
STEP = 30  # characters per update, ten updates a second
F4 = b"\x1bOS"


def text_at(update):
    size = STEP * update
    return (SECTION * (size // len(SECTION) + 1))[:size]


def run_bridge(home):
    gc.set_threshold(20_000)  # as the tui command does

    import trio

    from dual_bridge.chats.chat import Preview
    from dual_bridge.core.turn import Answer
    from dual_bridge.engine.options import EngineOptions
    from dual_bridge.engine.thread import EngineThread
    from dual_bridge.tui.link import Link
    from dual_bridge.tui.run import run
    from tests.engine.fake import FakeChat, FakeChats, make_config

    class Endless(FakeChat):
        async def send(self, turn, commit):
            await commit()
            for update in range(1, 10**6):
                self._put.send_nowait(Preview(turn.id, Answer(text=text_at(update))))
                await trio.sleep(0.1)

    chats, config = FakeChats(), make_config(Path(home), relay__consent=True)
    chats.chats = {name: Endless(name) for name in config.settings.windows}
    options = EngineOptions(reopen=True, chats=chats.open)
    link = Link(lambda on_event: EngineThread(config, on_event, options))
    link.engine.start()
    run(config, link, ())


def run_baseline(streams):
    import asyncio

    from textual.app import App
    from textual.containers import VerticalScroll
    from textual.widgets import Input, Markdown

    class Baseline(App):
        AUTO_FOCUS = "Input"
        CSS = "VerticalScroll { width: 50%; }"

        def compose(self):
            if streams:
                yield VerticalScroll(Markdown())
            yield Input(placeholder="ready")

        async def on_input_submitted(self):
            self.query_one(VerticalScroll).anchor()
            self.run_worker(self.stream())

        async def stream(self):
            stream = Markdown.get_stream(self.query_one(Markdown))
            for update in range(10**6):
                await stream.write(text_at(update + 1)[STEP * update :])
                await asyncio.sleep(0.1)

    Baseline().run()


class Terminal:
    def __init__(self, fd, process, started):
        self.fd, self.process, self.started = fd, process, started

    def wait_for(self, text):
        seen, end = b"", time.monotonic() + 30
        while text.encode() not in seen:
            if time.monotonic() > end or not select.select([self.fd], [], [], 30)[0]:
                raise TimeoutError(text)
            seen = seen[-100:] + os.read(self.fd, 1 << 16)

    def drain(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            if select.select([self.fd], [], [], left)[0]:
                os.read(self.fd, 1 << 16)

    def ms_until(self, keys, text):
        start = time.monotonic()
        os.write(self.fd, keys)
        self.wait_for(text)
        return 1000 * (time.monotonic() - start)

    def cpu_percent(self, seconds):
        before = sum(self.process.cpu_times()[:2])
        self.drain(seconds)
        return round(100 * (sum(self.process.cpu_times()[:2]) - before) / seconds, 1)

    def echoes(self):
        times = []
        for number in range(200):
            letter = chr(0x4E00 + number)  # found nowhere else on the screen
            times.append(self.ms_until(letter.encode(), letter))
            if number % 20 == 19:
                os.write(self.fd, b"\x15")
            self.drain(0.037)
        return spread(times)


@contextmanager
def terminal(*arguments, ready="ready"):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 48, 160, 0, 0))
    env = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANGUAGE": "en"}
    command = [sys.executable, "-m", "tests.bench.terminal", *arguments]
    started = time.monotonic()
    child = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    try:
        screen = Terminal(ours, psutil.Process(child.pid), started)
        screen.wait_for(ready)
        yield screen
    finally:
        child.kill()
        child.wait()
        os.close(ours)


def spread(times):
    p99 = statistics.quantiles(times, n=100, method="inclusive")[98]
    return {"median": round(statistics.median(times), 1), "p99": round(p99, 1)}


def report(measure, **figures):
    print(json.dumps({"measure": measure, **figures}), flush=True)


def fill_history(home, messages):
    from dual_bridge.core.turn import Source, Turn, TurnState
    from dual_bridge.store.history import History

    turns = [
        Turn(
            conversation_id="bench",
            window=number % 2 + 1,
            site=("qwen", "chatgpt")[number % 2],
            source=Source.USER_UI,
            prompt=f"Question {number}",
            text=text_at(100) + "\n```\n```\n\nFinis",
            state=TurnState.COMPLETED,
            created_at=number,
            sent_at=number,
        )
        for number in range(messages // 2)
    ]
    with History(Path(home, "transcripts.db")) as history:
        history.save(*turns)


def opening(*arguments, ready):
    runs = []
    for _run in range(5):
        with terminal(*arguments, ready=ready) as screen:
            seconds = time.monotonic() - screen.started
            runs.append(
                (seconds, sum(screen.process.cpu_times()[:2]), screen.process.memory_info().rss)
            )
    seconds, cpu, memory = map(statistics.median, zip(*runs, strict=True))
    return {"s": round(seconds, 2), "cpu_s": round(cpu, 2), "mb": round(memory / 1e6)}


def main():
    with terminal("empty") as screen:
        empty_echo = screen.echoes()
    with terminal("markdown") as screen:
        os.write(screen.fd, b"\r")
        markdown_cpu = screen.cpu_percent(10)

    with tempfile.TemporaryDirectory() as home, terminal("bridge", home) as screen:
        screen.drain(2)
        report("idle, % of a core", bridge=screen.cpu_percent(5))
        os.write(screen.fd, b"-1 go\r")
        report(
            "one answer streams, % of a core", bridge=screen.cpu_percent(10), markdown=markdown_cpu
        )
        os.write(screen.fd, b"-2 go\r")
        screen.drain(3)
        report("key to echo while both stream, ms", bridge=screen.echoes(), empty=empty_echo)
        stops = []
        for number in range(50):
            stops.append(screen.ms_until(F4, "stopped"))
            screen.drain(0.1)
            screen.ms_until(b"\x1bOQgo\r", "writing")
            screen.drain(0.3 + number % 10 / 100)
        report("Stop to `stopped` while both stream, ms", bridge=spread(stops))

    report("start of an empty Textual app", **opening("empty", ready="ready"))
    for messages in (10, 10_000):
        with tempfile.TemporaryDirectory() as home:
            fill_history(home, messages)
            report(f"opening {messages} messages", **opening("bridge", home, ready="Finis"))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["bridge", home]:
            run_bridge(home)
        case [kind]:
            run_baseline(streams=kind == "markdown")
        case _:
            main()
