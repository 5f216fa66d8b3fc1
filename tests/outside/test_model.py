"""A relay between a browser tab and a real model on `transformers serve`."""

import os
import socket
import subprocess
import time

import httpx
import pytest

from dual_bridge.store.history import History
from tests.outside.programs import TOOLS, installed

pytestmark = [pytest.mark.outside, pytest.mark.timeout(1200)]

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def base_url(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [installed("model", "transformers"), "serve", MODEL, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    command += ["--default-seed", "1"]
    env = {"HF_HOME": str(TOOLS / "hf"), **os.environ, "OMP_NUM_THREADS": "1"}
    log = tmp_path_factory.mktemp("model") / "server.log"
    with (
        log.open("wb") as output,
        subprocess.Popen(command, env=env, stdout=output, stderr=output) as server,
    ):
        try:
            while not _answers(f"http://127.0.0.1:{port}/health"):
                assert server.poll() is None, log.read_text("utf-8", "replace")
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _answers(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


def test_a_relay_between_the_model_and_a_tab(base_url, rig):
    site = rig.open("qwen").site
    site.script("What is the capital of France? Answer in one word.", "And of Italy? One word.")
    rig.configure({"apis.smol": {"base_url": base_url, "model": MODEL, "max_tokens": 200}})

    flags = ["--sites", "qwen,smol", "--max-iterations", 3, "--debounce-ms", 0, "--yes", "--json"]
    result = rig.start("relay", *flags, "Ask me something.").wait(600)

    print(result.stdout, result.stderr)
    assert result.status == 0
    assert [(turn["site"], turn["capture"], turn["state"]) for turn in result.turns] == [
        ("qwen", "network", "completed"),
        ("smol", "api", "completed"),
    ] * 2
    assert "Paris" in result.turns[1]["text"]
    assert site.records.texts == ["Ask me something.", result.turns[1]["text"]]
    with History.of(rig.config()) as history:
        first, second = (t.usage for t in history.turns(history.latest().id) if t.site == "smol")
    assert second.input_tokens > first.input_tokens + first.output_tokens > 0


def test_an_answer_cut_at_the_length_limit_is_incomplete(base_url, rig):
    rig.configure({"apis.smol": {"base_url": base_url, "max_tokens": 5}})
    result = rig.start("ask", "--sites", "smol", "--json", "Tell a long story.").wait(600)
    (turn,) = result.turns
    assert (result.status, turn["state"], turn["error"]["code"]) == (1, "incomplete", "STREAM_CUT")
    assert turn["text"]
