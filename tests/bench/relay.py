"""From a site's last byte to the completed turn, and to the other site's request."""

import itertools
import random
import subprocess
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median

from dual_bridge.mocks import Pause, Reply

from .bare import BareScript
from .release import CURRENT, RELEASE
from .row import Row
from .stage import PAIR, markdown, staged

ROUNDS = 3
FORWARDS = 20
PEER_FORWARDS = 6
QUIET_MS = 1000
PAUSE_S = 1.5
TITLES = ("Qwen", "ChatGPT")
_PEER = [
    Path(__file__).parents[2] / ".tools/bench/bin/python",
    Path(__file__).with_name("quiet_page.py"),
]
_RELAY = ("relay", "Begin", "--yes", "--debounce-ms", 0, "--max-iterations")
_LAST_WORD = "Finis"


def _script(stage, forwards, *, pausing=False):
    chance, half = random.Random(forwards), markdown(1000)
    for turn in range(forwards + 1):
        # The random start keeps the last byte from falling in step with the browser's frames.
        steps = [Pause(chance.uniform(0, 0.05)), f"Answer {turn}.\n\n{half}"]
        steps += [Pause(PAUSE_S)] if pausing else []
        reply = Reply(*steps, half + _LAST_WORD, chunk=200, pace=0.03)
        stage.sites[PAIR[turn % 2]].script(reply)


def _by_bridge(stage, forwards):
    """Each of these relays, and gives the times at which it knew the turns to have ended."""
    CURRENT.run(stage, *_RELAY, forwards)
    return [turn.ended_at for turn in stage.stored_turns()]


def _by_release(stage, forwards):
    RELEASE.run(stage, *_RELAY, forwards)
    return [turn.ended_at for turn in stage.stored_turns(RELEASE.home(stage))]


def _by_bare_script(stage, forwards):
    with closing(BareScript(stage.browser.port)) as script:
        sessions = {name: script.attach(tab) for name, tab in stage.tabs.items()}
        text, ends = "Begin", []
        for name in itertools.islice(itertools.cycle(PAIR), forwards + 1):
            text, ended_at = script.ask(sessions[name], name, text)
            ends.append(ended_at)
    return ends


def _by_playwright(stage, forwards):
    urls = [stage.sites[name].url for name in PAIR]
    arguments = [stage.browser.port, forwards + 1, QUIET_MS, *urls]
    subprocess.run([*_PEER, *map(str, arguments)], check=True, timeout=120)
    return []


def _relayed(browser, relay, forwards, *, pausing=False):
    """The sites' own records of every turn, in order, and the relay's times."""
    with staged(browser) as stage:
        _script(stage, forwards, pausing=pausing)
        ends = relay(stage, forwards)
        prompts = [one for name in PAIR for one in stage.sites[name].records().prompts]
    assert len(prompts) == forwards + 1
    return sorted(prompts, key=lambda prompt: prompt.at), ends


def _hops(prompts):
    return [1000 * (new.at - old.last_byte_at) for old, new in itertools.pairwise(prompts)]


def _cut(prompts):
    return sum(_LAST_WORD not in prompt.text for prompt in prompts[1:])


def _ratio_row(measure, limit, times, baseline):
    bare, ours, release = map(median, times)
    baseline = f"{baseline}: {bare:.1f} ms; the release: {release:.1f} ms"
    figure = f"{ours:.1f} ms ({ours / bare:.1f}×)"
    return Row(measure, f"≤ {limit}×", figure, baseline, ours <= limit * bare)


def against_a_bare_script(browser):
    ended, hops = defaultdict(list), defaultdict(list)
    relays = (_by_bare_script, _by_bridge, _by_release)
    for _, relay in itertools.product(range(ROUNDS), relays):
        prompts, ends = _relayed(browser, relay, FORWARDS)
        assert all(old.answer == new.text for old, new in itertools.pairwise(prompts))
        for turn, hop in enumerate(_hops(prompts)):
            hops[relay, turn % 2].append(hop)
            ended[relay, turn % 2].append(1000 * (ends[turn] - prompts[turn].last_byte_at))
    for side, title in enumerate(TITLES):
        times = [ended[relay, side] for relay in relays]
        yield _ratio_row(f"Last byte → turn completed, {title}", 3, times, "bare CDP listener")
    for side, title in enumerate(TITLES):
        times = [hops[relay, side] for relay in relays]
        yield _ratio_row(f"Relay hop, {title} → {TITLES[1 - side]}", 2, times, "bare CDP script")


def against_playwright(browser):
    relays = (_by_bridge, _by_playwright)
    ours, theirs = (median(_hops(_relayed(browser, each, PEER_FORWARDS)[0])) for each in relays)
    peer = f"Playwright, quiet for {QUIET_MS / 1000:g} s"
    yield Row("Relay hop, either way", "", f"{ours:.0f} ms", f"{peer}: {theirs:,.0f} ms", None)
    ours, theirs = (
        _cut(_relayed(browser, each, PEER_FORWARDS, pausing=True)[0]) for each in relays
    )
    yield Row(
        f"Cut answers forwarded when each stream pauses for {PAUSE_S} s",
        "0",
        f"{ours} of {PEER_FORWARDS}",
        f"{peer}: {theirs} of {PEER_FORWARDS}",
        ours == 0,
    )
