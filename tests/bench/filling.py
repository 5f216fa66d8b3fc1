"""Putting 20,000 characters into each real editor, against typing them by `Input.insertText`."""

import time
from contextlib import closing
from statistics import median

from .bare import EDITOR, BareScript
from .row import Row
from .stage import staged

TARGET_S = 0.5
RUNS = 3
# Lines cost more than characters, so these are as short as code's: 2,000 of them.
TEXT = ("def total(row):\n\treturn row.sum\n\n# Итог 合计\nprint(1)\n" * 400)[:19_997] + "end"
EDITORS = {
    "React textarea": ("qwen", "react"),
    "ProseMirror": ("chatgpt", "prosemirror"),
    "Quill": ("gemini", "quill"),
    "Lexical": ("chatgpt", "lexical"),
}


def _by_bridge(stage, name):
    """From the queued turn until it is filled in, read back, and Send is enabled."""
    stage.sites[name].script("OK")
    result = stage.run("ask", "--sites", name, "--to", 1, "--new", "-", stdin=TEXT)
    assert result.status == 0, result.stderr
    assert stage.sites[name].records().texts[-1] == TEXT
    turn = stage.stored_turns()[-1]
    return turn.sent_at - turn.created_at


def _by_insert_text(stage, name):
    tab = stage.tabs[name]
    tab.go(stage.sites[name].url + "/")
    with closing(BareScript(stage.browser.port)) as script:
        session = script.attach(tab)
        script.call("Runtime.evaluate", session, expression=f"{EDITOR}.focus()")
        began = time.monotonic()
        script.call("Input.insertText", session, text=TEXT)
        return time.monotonic() - began


def rows(browser):
    for title, (name, editor) in EDITORS.items():
        with staged(browser, [name], editor=editor) as stage:
            ours = median(_by_bridge(stage, name) for _ in range(RUNS))
            theirs = _by_insert_text(stage, name)
        yield Row(
            f"Filling {len(TEXT):,} characters, {title}",
            f"≤ {TARGET_S} s",
            f"{ours:.2f} s",
            f"`Input.insertText`: {theirs:.2f} s",
            ours <= TARGET_S,
        )
