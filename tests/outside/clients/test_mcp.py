"""Real agents call the MCP server, set up as docs/serve.md says.

The agent's own model is one mock site behind `serve`; it asks another for a second opinion.
"""

import json
import sys

import pytest

from tests.outside.clients.agents import Codex, Opencode
from tests.outside.clients.test_agents import play, with_tools
from tests.provider.toolbox import call

pytestmark = [pytest.mark.outside, pytest.mark.timeout(600)]

ARGUMENTS = ["-m", "dual_bridge", "mcp"]


def codex(workplace, url, home):
    more = f"""
[mcp_servers.chats]
command = {json.dumps(sys.executable)}
args = {json.dumps(ARGUMENTS)}
env = {{DUAL_BRIDGE_HOME = {json.dumps(str(home))}}}
startup_timeout_sec = 60
required = true
default_tools_approval_mode = "approve"
"""
    return Codex(workplace, url, more), "mcp__chats.ask"


def opencode(workplace, url, home):
    server = {
        "type": "local",
        "command": [sys.executable, *ARGUMENTS],
        "environment": {"DUAL_BRIDGE_HOME": str(home)},
        "timeout": 60_000,
    }
    return Opencode(workplace, url, {"mcp": {"chats": server}}), "chats_ask"


@pytest.mark.parametrize("set_up", [codex, opencode])
def test_an_agent_gets_a_second_opinion_on_a_file(set_up, rig, workplace, site, url):
    (workplace.folder / "calc.py").write_text("def add(a, b):\n    return a - b\n")
    (qwen := rig.site("qwen")).script("It subtracts.")
    agent, tool = set_up(workplace, url, rig.home)
    play(site, call(tool, prompt="Any bug?", sites=["qwen"], files=["calc.py"]), "Qwen found it.")

    done = agent.say("Ask Qwen about calc.py")
    assert (done.returncode, "Qwen found it." in done.stdout) == (0, True)
    assert "It subtracts." in with_tools(site)[1].text
    [asked] = qwen.records.texts
    assert (asked.startswith("Any bug?"), "return a - b" in asked) == (True, True)
