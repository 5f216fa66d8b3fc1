"""A relay between Qwen and ChatGPT, whose answers are recorded streams with links and code."""

import json
import os
from pathlib import Path

import pytest

from dual_bridge.mocks import Cite, Raw, Reply, Search

SAMPLES = os.environ.get("DUAL_BRIDGE_SAMPLES")


def relay(rig, searched, coded):
    """Qwen's answer and ChatGPT's, as each reached the other site."""
    qwen, chatgpt = rig.open("qwen"), rig.open("chatgpt", layout="shell")
    qwen.site.script(searched, "Thanks.")
    chatgpt.site.script(coded)
    result = rig.run("relay", "--yes", "--json", "--debounce-ms", 0, "--max-iterations", 2, "Go")
    assert result.status == 0
    assert {(each["state"], each["capture"], each["confirmed"]) for each in result.turns} == {
        ("completed", "network", True)
    }
    carried = [*chatgpt.site.records.texts, *qwen.site.records.texts[1:]]
    assert [turn["text"] for turn in result.turns] == [*carried, "Thanks."]
    return carried


def recorded(name):
    """A recording to replay in small writes, and the text that its index gives."""
    folder = Path(SAMPLES) / "streams"
    index = json.loads((folder / "index.json").read_text("utf-8"))
    [text] = [entry["text"] for entry in index if entry["file"] == name]
    return Raw((folder / name).read_bytes(), text, chunk=211), text


@pytest.mark.skipif(not SAMPLES, reason="DUAL_BRIDGE_SAMPLES is not set")
def test_recorded_searches_and_code_are_carried_exactly(rig):
    searches, cited = recorded("qwen/three-searches-2026-10-03.sse")
    code, fenced = recorded("chatgpt/codeblock-gpt6-rewrapped.sse")
    # The marks name the first two results of the third search.
    docs = next(
        frame["choices"][0]["delta"]["extra"]["tool_result"]["docs"]
        for line in reversed(searches.data.decode().splitlines())
        if '"docs"' in line and (frame := json.loads(line.removeprefix("data:")))
    )
    for number, doc in zip((37, 38), docs, strict=False):
        cited = cited.replace(f"[[{number}]]", f"[[{number}]]({doc['url']})")
    assert relay(rig, searches, code) == [cited, fenced]


def test_scripted_searches_and_code_are_carried_exactly(rig):
    url = "https://example.org/a"
    searched = Reply(Search(), "It is **so** ", Cite("A", url), ".")
    coded = 'Then:\n\n<CodeBlock language="python" editable>\na = 1\n\n\nb = 2\n</CodeBlock>'
    assert relay(rig, searched, coded) == [
        f"It is **so** [[1]]({url}).",
        "Then:\n\n```python\na = 1\n\n\nb = 2\n```",
    ]
