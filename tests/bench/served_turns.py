"""What `serve` adds to the site's own time, in an agent's loop of a call and its result."""

import time
from statistics import median

import httpx

from tests.provider.toolbox import call
from tests.server.serving import TOKEN, start_serve

from .row import Row
from .stage import PAIR, markdown, staged

ROUNDS = 10
_SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}
_TOOLS = [{"type": "function", "function": {"name": "read", "parameters": _SCHEMA}}]


def _timed(http, name, site, messages):
    """The answer, and the milliseconds that were the bridge's and the site's."""
    request = {"model": f"{name}-web/auto", "messages": messages, "tools": _TOOLS}
    began = time.time()
    response = http.post("/chat/completions", json=request).raise_for_status()
    whole = time.time() - began
    prompt = site.records().prompts[-1]
    own = prompt.last_byte_at - prompt.at
    return response.json()["choices"][0]["message"], (1000 * (whole - own), 1000 * own)


def _rounds(http, name, site):
    new, continued = [], []
    for number in range(ROUNDS + 1):
        site.script(call("read", path="notes.md"), "Done.")
        messages = [{"role": "user", "content": f"Read my notes, take {number}."}]
        made, first = _timed(http, name, site, messages)
        result = {"role": "tool", "tool_call_id": made["tool_calls"][0]["id"]}
        messages += [made, {**result, "content": markdown(2000)}]
        new.append(first)
        continued.append(_timed(http, name, site, messages)[1])
    assert len({prompt.conversation for prompt in site.records().prompts}) == ROUNDS + 1
    return continued[1:], new[1:]  # the first request also opens the tab


def _row(measure, limit, times):
    added = {name: median(ours for ours, _ in each) for name, each in times.items()}
    figure = ", ".join(f"{name} {ms:.0f} ms" for name, ms in added.items())
    own = median(theirs for each in times.values() for _, theirs in each)
    baseline = f"the site's own time: {own:.0f} ms"
    return Row(measure, f"≤ {limit} ms", figure, baseline, max(added.values()) <= limit)


def rows(browser):
    continued, new = {}, {}
    with staged(browser) as stage:
        headers = {"authorization": f"Bearer {TOKEN}"}
        url = start_serve(stage)[1]
        with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as http:
            for name in PAIR:
                continued[name], new[name] = _rounds(http, name, stage.sites[name])
    yield _row("Added by `serve` to a continued turn", 150, continued)
    yield _row("Added by `serve` to a new conversation", 500, new)
