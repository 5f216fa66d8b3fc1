"""`dual-bridge tui` on a real browser: keys and CPU while answers stream, and CPU at rest."""

import random
import re
import time
from statistics import median

import psutil

from dual_bridge.mocks import Reply

from .row import Row, p99
from .stage import PAIR, markdown, staged
from .terminal import bridge, cpu_percents, plain_textual

STEP = 30  # characters in an update, of which there are ten a second
KEYS = 300
STOPS = 100
STREAM_S = 10
IDLE_S = 20
_STOP, _CLEAR_LINE, _TIMELINE = "\x1bOS", "\x15", "\x1d"


def _spread(times):
    return f"{p99(times):.0f} ms (median {median(times):.0f})"


def _echoes(screen):
    chance, times = random.Random(1), []
    for number in range(KEYS):
        letter = chr(0x4E00 + number)  # found nowhere else on the screen
        times.append(screen.ms_until(letter, letter))
        if number % 20 == 19:
            screen.press(_CLEAR_LINE)
        screen.drain(chance.uniform(0.02, 0.06))
    return times


def _long_answer():
    return Reply(markdown(30_000), chunk=STEP, pace=0.1)


def _views():
    """The words for a row, and what puts the screen into that view."""
    yield "", lambda screen: None
    yield ", in the timeline", lambda screen: screen.ms_until(_TIMELINE, "Timeline")


def echo(browser):
    with plain_textual() as screen:
        theirs = _echoes(screen)
    for view, show in _views():
        with staged(browser) as stage, bridge(stage) as screen:
            show(screen)
            for site in stage.sites.values():
                site.script(_long_answer())
            screen.ms_until("Go\r", "heading")
            screen.drain(2)
            ours = _echoes(screen)
            outcomes = [site.records().prompts[0].outcome for site in stage.sites.values()]
            assert outcomes == ["generating"] * 2
        yield Row(
            f"Key → echo, both streaming{view}, p99",
            "≤ 50 ms",
            _spread(ours),
            f"empty Textual input: {_spread(theirs)}",
            p99(ours) <= 50,
        )


def _stops(stage, screen):
    chance, times = random.Random(1), []
    tall = "line\n\n" * 30
    # In each answer's own heading, with no move of the cursor since its name.
    marks = [re.compile(rb"m%b\x1b[^H]*mstopped" % name) for name in (b"Qwen", b"ChatGPT")]
    for number in range(STOPS):
        # A tall answer pushes the last "stopped" off the screen, where it could be redrawn.
        # They come one at a time, since in the timeline the second hides the first.
        for window, (name, site) in enumerate(stage.sites.items(), 1):
            site.script(f"{tall}{name}{number}z")
            screen.ms_until(f"-{window} Go\r", f"{name}{number}z")
        openings = [f"{name}{number}x" for name in PAIR]
        for site, opening in zip(stage.sites.values(), openings, strict=True):
            site.script(Reply(f"{opening}\n\n{markdown(3000)}", chunk=STEP, pace=0.1))
        screen.ms_until("Go on\r", *openings)
        screen.drain(chance.uniform(0.1, 0.3))
        times.append(screen.ms_until(_STOP, *marks))
        screen.drain(0.05)
    return times


def stop(browser):
    for view, show in _views():
        with staged(browser, keep_turns=4) as stage, bridge(stage) as screen:
            show(screen)
            times = _stops(stage, screen)
        measure = f"Stop → `stopped` for both answers{view}, p99"
        yield Row(measure, "≤ 100 ms", _spread(times), "", p99(times) <= 100)


def streaming(browser):
    def percent(screen, keys):
        screen.ms_until(keys, "heading")
        return cpu_percents([screen.process], STREAM_S, screen.drain)[0]

    with plain_textual(markdown(30_000), STEP) as screen:
        screen.drain(1)
        theirs = percent(screen, "\r")
    for view, show in _views():
        with staged(browser) as stage, bridge(stage) as screen:
            show(screen)
            stage.sites[PAIR[0]].script(_long_answer())
            screen.drain(2)
            ours = percent(screen, "-1 Go\r")
        yield Row(
            f"CPU while an answer streams{view}",
            "≤ 0.33×",
            f"{ours:.1f}% of a core ({ours / theirs:.2f}×)",
            f"Textual's `Markdown`: {theirs:.1f}%",
            ours <= theirs / 3,
        )


def idle(browser):
    chrome = psutil.Process(browser.pid)
    with staged(browser) as stage:
        with bridge(stage) as screen:
            for site in stage.sites.values():
                site.script(markdown(2000) + "Finis")
            screen.ms_until("Go\r", "Finis", "Finis")
            screen.drain(5)
            ours, attached = cpu_percents([screen.process, chrome], IDLE_S, screen.drain)
        time.sleep(2)
        (alone,) = cpu_percents([chrome], IDLE_S)
    yield Row("Idle, the bridge", "≤ 1% of a core", f"{ours:.2f}%", "", ours <= 1)
    yield Row(
        "Idle, added to Chrome",
        "≤ 1% of a core",
        f"{attached - alone:+.2f}% ({attached:.2f}% in all)",
        f"Chrome unattached: {alone:.2f}%",
        attached - alone <= 1,
    )
