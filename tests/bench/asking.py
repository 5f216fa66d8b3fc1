"""All of `ask --new`, from the process's start to its exit, less the site's own time."""

import json
import time
from statistics import median

from .release import CURRENT, RELEASE
from .row import Row
from .stage import PAIR, staged

RUNS = 5
TARGET = 0.5
ANSWER = "A short answer."


def _seconds(stage, version, names):
    sites = [stage.sites[name] for name in names]
    for site in sites:
        site.script(ANSWER)
    began = time.monotonic()
    printed = version.run(stage, "ask", "--new", "--json", "--to", _to(names), "Hello")
    whole = time.monotonic() - began
    assert [json.loads(line)["text"] for line in printed.splitlines()] == [ANSWER] * len(sites)
    prompts = [site.records().prompts[-1] for site in sites]
    return whole - max(prompt.last_byte_at - prompt.at for prompt in prompts)


def _to(names):
    return "both" if names == PAIR else 1


def rows(browser):
    versions = (CURRENT, RELEASE)
    with staged(browser) as stage:
        for version in versions:  # makes its history, and leaves a conversation in each tab
            _seconds(stage, version, PAIR)
        for title, names in (("one window", PAIR[:1]), ("both windows", PAIR)):
            runs = [[_seconds(stage, version, names) for version in versions] for _ in range(RUNS)]
            ours, theirs = map(median, zip(*runs, strict=True))
            yield Row(
                f"`ask --new` less the site's own time, {title}",
                f"≤ {TARGET}×",
                f"{ours:.2f} s ({ours / theirs:.2f}×)",
                f"the release: {theirs:.2f} s",
                ours <= TARGET * theirs,
            )
