"""The server as a process of its own."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from dual_bridge.chats.chat import Placement
from dual_bridge.engine import SessionOptions
from dual_bridge.store.history import History
from tests.engine.driver import connected
from tests.engine.fake import make_config
from tests.mcp.agent import over_stdio
from tests.rig import aside

REPOSITORY = Path(__file__).parents[2]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_sdks_client_asks_over_stdio(tmp_path, mode):
    (tmp_path / "a.txt").write_text("Привет", "utf-8")
    flags = ["--root", tmp_path, "--sites", "qwen"]
    async with over_stdio("tests.mcp.scripted", *flags, cwd=REPOSITORY, mode=mode) as agent:
        result = await agent("ask", prompt="🙂", files=["a.txt"])
    assert result.text == "Heard: 🙂\n\na.txt:\n```txt\nПривет\n```"


@pytest.mark.parametrize("ending", ["end of input", "signal"])
def test_output_is_only_protocol_and_the_end_stops_the_site(home, ending):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    ask = {"name": "ask", "arguments": {"prompt": "Hang"}, "_meta": {"progressToken": 1}}
    messages = [
        {
            "id": 1,
            "method": "initialize",
            "params": hello | {"clientInfo": {"name": "", "version": ""}},
        },
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": ask},
    ]
    command = [sys.executable, "-m", "tests.mcp.scripted", "mcp", "--sites", "qwen"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=REPOSITORY, encoding="utf-8", **pipes) as server:
        try:
            lines = ["not JSON", *(json.dumps({"jsonrpc": "2.0", **each}) for each in messages)]
            print(*lines, sep="\n", file=server.stdin, flush=True)
            while "generating" not in str(json.loads(server.stdout.readline())):
                pass
            server.send_signal(signal.SIGINT) if ending == "signal" else server.stdin.close()
            assert server.wait(60) == (130 if ending == "signal" else 0)
        finally:
            server.kill()
        assert all(json.loads(line)["jsonrpc"] for line in server.stdout)
        said = server.stderr.read()
    assert ("stray" in said, "stops: 1" in said, "Traceback" in said) == (True, True, False), said
    with History.of(make_config(home)) as history:
        assert [turn.state for turn in history.transcript("last").turns] == ["stopped"]


def test_no_other_command_loads_the_sdk():
    program = "import sys, dual_bridge.cli.app as a; a.build_app(); assert 'mcp' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


async def test_beside_a_held_tab_it_works_in_its_own_and_goes_on_after_a_restart(rig, tmp_path):
    site = rig.open("qwen").site
    rig.site("chatgpt", access="logged-out")
    options = SessionOptions(["qwen"], placement=Placement())
    async with connected(rig.config(), options) as person:
        await person.ask("Mine")
        async with over_stdio("dual_bridge", cwd=tmp_path) as agent:
            first = await agent("ask", prompt="One", sites=["qwen"])
            second = await agent("ask", prompt="Two", conversation=first.id)
            assert "Ask the person" in await agent.refusal("ask", prompt="Hi", sites=["chatgpt"])
        async with over_stdio("dual_bridge", cwd=tmp_path) as agent:
            third = await agent("ask", prompt="Three", conversation=first.id)
        assert (await person.ask("Mine again")).answer.text == "qwen answer 5"
    assert [each.text for each in (first, second, third)] == [f"qwen answer {n}" for n in (2, 3, 4)]
    mine, *agents, again = [prompt.conversation for prompt in site.records.prompts]
    assert (len(set(agents)), mine in agents, again) == (1, False, mine)
    await aside(rig.browser.wait_for_pages, 2)
