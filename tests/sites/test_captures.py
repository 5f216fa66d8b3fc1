"""Traffic recorded from the real sites, in the folder that DUAL_BRIDGE_CAPTURES names."""

import json
import os
import re
from pathlib import Path

import pytest

from dual_bridge.sites.decoder import Opened, RequestHead
from dual_bridge.sites.registry import new_decoder
from dual_bridge.sites.replay import replay

FOLDER = os.environ.get("DUAL_BRIDGE_CAPTURES")
INDEX = json.loads((Path(FOLDER) / "index.json").read_text("utf-8")) if FOLDER else []
TURN_PATHS = {"qwen": "/api/v2/chat/completions", "chatgpt": "/backend-api/f/conversation"}
MARK = re.compile(r"\[reference:\d+\]")
LINK = re.compile(r"\[\[\d+\]\]\(https?://[^)]+\)")


@pytest.mark.skipif(not FOLDER, reason="DUAL_BRIDGE_CAPTURES is not set")
@pytest.mark.parametrize("entry", INDEX, ids=[entry["file"] for entry in INDEX])
def test_a_recording_gives_its_expected_result(entry):
    saved, decoder = (Path(FOLDER) / entry["file"]).read_bytes(), new_decoder(entry["site"])
    if entry["kind"] == "request":
        [began] = decoder.feed("1", Opened(RequestHead("POST", TURN_PATHS[entry["site"]]), saved))
        assert began.prompt == entry["text"]
        return
    outcome = replay(decoder, saved, entry.get("http_status"))
    if MARK.search(entry["text"]):  # the index has the marks as sent, and we make them links
        assert LINK.search(outcome.text)
        assert LINK.sub("", outcome.text) == MARK.sub("", entry["text"])
    else:
        assert outcome.text == entry["text"]
    if "state" in entry:
        assert outcome.state == entry["state"]
    if "error" in entry:
        assert outcome.error.code == entry["error"]
