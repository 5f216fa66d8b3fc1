"""Replies that others recorded, in the folder that DUAL_BRIDGE_SAMPLES names."""

import json
import os
import re
from pathlib import Path

import pytest

from dual_bridge.sites.decoder import Began
from dual_bridge.sites.registry import site_names
from tests.sites import wires
from tests.sites.tab import Tab, decoded, note_codes

FOLDER = os.environ.get("DUAL_BRIDGE_SAMPLES")
INDEXES = [Path(FOLDER, name, "index.json") for name in ("streams", "new-sites")] if FOLDER else []
LINKED_NUMBER = re.compile(r"\[(\[\d+\])\]\(https?://[^)]+\)")
REPLIES = [
    pytest.param(index.parent, entry, id=entry["file"])
    for index in INDEXES
    for entry in json.loads(index.read_text("utf-8"))
    if entry["kind"] == "response" and entry["site"] in site_names()
]


@pytest.mark.skipif(not FOLDER, reason="DUAL_BRIDGE_SAMPLES is not set")
@pytest.mark.parametrize(("folder", "entry"), REPLIES)
def test_a_recorded_reply_gives_its_expected_result(folder, entry):
    saved = (folder / entry["file"]).read_bytes()
    outcome = decoded(entry["site"], saved, entry.get("http_status"))
    code, text = outcome.error and outcome.error.code, outcome.text
    assert outcome.state in entry.get("any_state", [entry["state"]])
    assert set(entry.get("notes", ())) <= set(note_codes(outcome))
    if "DOCUMENT" in entry.get("notes", ()):
        text = text.partition("\n\n`")[0]  # the index gives the words without the file after them
    if entry.get("same_text", True):
        assert LINKED_NUMBER.sub(r"\1", text) == entry["text"]  # the index has `[n]` as sent
    assert [part for part in entry.get("must_contain", ()) if part not in outcome.text] == []
    assert [part for part in entry.get("must_not_contain", ()) if part in outcome.text] == []
    assert code == entry.get("error", code)
    assert "not_error" not in entry or code != entry["not_error"]
    if "message_contains" in entry:
        assert entry["message_contains"] in outcome.error.message


@pytest.mark.skipif(not FOLDER, reason="DUAL_BRIDGE_SAMPLES is not set")
@pytest.mark.parametrize(
    ("site", "target"),
    [("kimi", wires.KIMI), ("zai", wires.ZAI), ("mistral", "POST /api/trpc/message.newChat")],
)
def test_a_recorded_request_gives_its_prompt(site, target):
    index, tab = INDEXES[-1], Tab(site)
    entries = json.loads(index.read_text("utf-8"))
    [entry] = [each for each in entries if (each["site"], each["kind"]) == (site, "request")]
    tab.request(target, (index.parent / entry["file"]).read_bytes())
    assert [(began.prompt, began.action) for began in tab.of(Began)] == [(entry["text"], "send")]
