"""Traffic recorded from the real sites, in the folder that DUAL_BRIDGE_CAPTURES names."""

import json
import os
from pathlib import Path

import pytest

from dual_bridge.sites.decoder import Opened, RequestHead
from dual_bridge.sites.registry import new_decoder
from dual_bridge.sites.replay import replay

FOLDER = os.environ.get("DUAL_BRIDGE_CAPTURES")
INDEX = json.loads((Path(FOLDER) / "index.json").read_text("utf-8")) if FOLDER else []
TURN_PATHS = {"qwen": "/api/v2/chat/completions", "chatgpt": "/backend-api/f/conversation"}


@pytest.mark.skipif(not FOLDER, reason="DUAL_BRIDGE_CAPTURES is not set")
@pytest.mark.parametrize("entry", INDEX, ids=[entry["file"] for entry in INDEX])
def test_a_recording_gives_its_expected_result(entry):
    saved, decoder = (Path(FOLDER) / entry["file"]).read_bytes(), new_decoder(entry["site"])
    if entry["kind"] == "request":
        [began] = decoder.feed("1", Opened(RequestHead("POST", TURN_PATHS[entry["site"]]), saved))
        assert began.prompt == entry["text"]
        return
    outcome = replay(decoder, saved, entry.get("http_status"))
    assert outcome.text == entry["text"]
    if "state" in entry:
        assert outcome.state == entry["state"]
    if "error" in entry:
        assert outcome.error.code == entry["error"]
