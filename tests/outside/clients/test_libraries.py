"""Client libraries and `llm`: a tool round trip, structured output and a cut answer."""

import json
from pathlib import Path

import pytest

from dual_bridge.mocks import Cut, Reply, Think
from tests.provider.toolbox import call
from tests.server.serving import TOKEN

pytestmark = [pytest.mark.outside, pytest.mark.timeout(600)]

LLM_MODELS = """\
- model_id: chatgpt-web
  model_name: chatgpt-web/auto
  api_base: {url}
  api_key_name: dual-bridge
  supports_tools: true
  supports_schema: true
"""
WEATHER = 'def weather(city: str):\n    return f"Sleet in {city}"'


def model(prompt):
    if "Sleet in Tromsø" in prompt.text:
        return "Sleet."
    if "Weather?" in prompt.text:
        return Reply(Think("Hm."), call("weather", city="Tromsø"))
    if "## final_result" in prompt.text:
        return call("final_result", city="Tromsø")
    if "Where?" in prompt.text:
        return '```json\n{"city": "Tromsø"}\n```'
    return Reply("Half", Cut()) if prompt.text == "Cut" else "Hello."


def assert_each_line_took_one_conversation(site, lines):
    prompts = site.records.prompts
    assert len({prompt.conversation for prompt in prompts}) == len(lines)
    assert len(prompts) == len(lines) + lines.count("Sleet.")


@pytest.mark.parametrize(
    ("library", "lines"),
    [
        ("openai", ["Sleet.", "Sleet.", "Tromsø", "Tromsø", "STREAM_CUT"]),
        ("anthropic", ["Sleet.", "Sleet.", "Tromsø", "STREAM_CUT"]),
        ("pydantic_ai", ["Sleet.", "Tromsø"] * 3),
    ],
)
def test_a_library(library, lines, workplace, site, url):
    site.answer_with(model)
    env = {"OPENAI_BASE_URL": url, "ANTHROPIC_BASE_URL": url.removesuffix("/v1")}
    env |= {"OPENAI_API_KEY": TOKEN, "ANTHROPIC_API_KEY": TOKEN}
    script = Path(__file__).with_name("libraries.py")
    done = workplace.run("clients", "python", script, library, env=env)
    assert (done.returncode, done.stdout.splitlines()) == (0, lines)
    assert_each_line_took_one_conversation(site, lines)


def test_llm(workplace, site, url):
    def llm(*arguments):
        return workplace.run(
            "clients", "llm", *arguments, env={"LLM_USER_PATH": str(workplace.home)}
        )

    site.answer_with(model)
    workplace.configure("extra-openai-models.yaml", LLM_MODELS.format(url=url))
    workplace.configure("keys.json", json.dumps({"dual-bridge": TOKEN}))
    assert llm("-m", "chatgpt-web", "--functions", WEATHER, "Weather?").stdout.strip() == "Sleet."
    assert (
        json.loads(llm("-m", "chatgpt-web", "--schema", "city str", "Where?").stdout)["city"]
        == "Tromsø"
    )
    assert llm("-m", "chatgpt-web", "-s", "Be brief.", "One").stdout == "Hello.\n"
    assert llm("-c", "--no-stream", "Two").stdout == "Hello.\n"
    assert site.records.texts[-1] == "Two"
    assert len({prompt.conversation for prompt in site.records.prompts}) == 3

    for count, flags in enumerate([("-c",), ("-m", "chatgpt-web", "--no-stream")], start=6):
        cut = llm(*flags, "Cut")
        assert (cut.returncode, "Half" in cut.stdout) == (1, False)
        assert "cut off" in cut.stderr
        assert len(site.records.prompts) == count
