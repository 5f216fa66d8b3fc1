import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from dual_bridge.cli.commands.decode import app
from dual_bridge.core.phrase import UsageError
from tests.sites import wires
from tests.sites.tab import ndjson

ANSWER = "Да 🙂\nbye"
FRAMES = wires.topic_frames(wires.chatgpt_events([ANSWER]))
SAVED = {
    "body": wires.chatgpt([ANSWER]),
    "curl": b"HTTP/2 200\ncontent-type: text/event-stream\n\n" + wires.chatgpt([ANSWER]),
    "frames": ndjson(*FRAMES),
    "array": json.dumps(FRAMES, indent=1).encode(),
    "log": ndjson(*({"direction": "received", "payloadData": json.dumps(f)} for f in FRAMES)),
    "har": json.dumps(
        [{"type": "receive", "data": json.dumps(f)} for f in FRAMES], indent=1
    ).encode(),
}


def run(*arguments, saved):
    return CliRunner().invoke(app, [*arguments, "-"], input=saved)


@pytest.mark.parametrize("kind", SAVED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_is_read_as_people_save_it(kind, encoding):
    saved = SAVED[kind].decode().replace("\n", "\r\n").encode(encoding)
    named = ["--encoding", encoding] if encoding == "utf-16-be" else []  # it has no mark
    result = run("--site", "ChatGPT", *named, saved=saved)
    assert (result.exit_code, result.stdout) == (0, f"{ANSWER}\n")


def test_a_binary_body_is_not_taken_for_text():
    assert run("--site", "claude", saved=wires.timeline(["a\r\nb"])).stdout_bytes == b"a\r\nb\n"


def test_a_turn_that_did_not_complete_exits_1_and_says_why():
    result = run("--site", "chatgpt", "--status", "401", saved=b'{"detail": "Unauthorized"}')
    assert (result.exit_code, result.stdout) == (1, "")
    assert "failed: LOGIN_REQUIRED" in result.stderr


@pytest.mark.parametrize("saved", [b"", b"\x89PNG\0\0", SAVED["body"]])
def test_a_file_that_is_not_the_sites_is_a_parse_error(saved):
    result = run("--site", "qwen", "--json", saved=saved)
    assert (result.exit_code, json.loads(result.stdout)["error"]["code"]) == (
        1,
        "STREAM_PARSE_ERROR",
    )


@pytest.mark.parametrize(
    ("site", "words"), [("nowhere", "chatgpt, claude"), ("qwen", "missing.sse")]
)
def test_a_wrong_site_or_file_is_wrong_usage(site, words):
    error = CliRunner().invoke(app, ["--site", site, "missing.sse"]).exception
    assert isinstance(error, UsageError)
    assert words in str(error)


def test_the_program_prints_the_contracts_line_without_loading_trio_or_textual(tmp_path):
    file = tmp_path / "reply.sse"
    file.write_bytes(wires.qwen([ANSWER]))
    command = [sys.executable, "-X", "importtime", "-m", "dual_bridge", "decode", "--json"]
    done = subprocess.run([*command, "--site", "qwen", file], capture_output=True, check=True)
    assert json.loads(done.stdout) == {
        "window": 1,
        "site": "qwen",
        "state": "completed",
        "text": ANSWER,
        "reasoning": "hm",
        "capture": "network",
        "confirmed": True,
        "iteration": 0,
        "model": None,
        "notes": [],
        "error": None,
    }
    assert not {b"trio", b"textual"} & set(done.stderr.split())
