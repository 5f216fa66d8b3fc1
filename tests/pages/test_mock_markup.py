"""The mocks draw an answer as each real page does, and the reader gives its Markdown back."""

import pytest

from dual_bridge.mocks import Cite, Reply, Think
from tests.chats.browser.test_page_reading import RICH
from tests.pages.static import last_turn, script_in

URL = "https://example.org/source"
PAGES = {
    "qwen": ("qwen", {"language": "ru", "strict_csp": True}, ""),
    "classic": ("chatgpt", {"layout": "classic"}, f"[Source]({URL})"),
    "shell": ("chatgpt", {"layout": "shell", "language": "zh"}, f"[Source]({URL})"),
    "claude": ("claude", {}, f"[Source]({URL})"),
    "deepseek": ("deepseek", {}, f"[1]({URL})"),
    "gemini": ("gemini", {"language": "zh"}, f"[Source]({URL})"),
    "grok": ("grok", {}, f"[example.org]({URL})"),
}


@pytest.mark.parametrize(("name", "options", "citation"), PAGES.values(), ids=PAGES)
async def test_an_answer_comes_back_without_its_pages_labels(rig, name, options, citation):
    tab = rig.open(name, **options)
    tab.site.script(Reply(Think("Hm."), f"{RICH}\n\nSo it is", Cite("Source", URL), "."))
    tab.ask("Is it?")
    async with script_in(rig, name, tab) as script:
        reading, text = await last_turn(script)
    assert (reading.prompt, text) == ("Is it?", f"{RICH}\n\nSo it is{citation}.")
    assert reading.done == bool(rig.config().profiles[name].done)
    assert reading.doubtful == (name == "qwen")


async def test_components_come_back_as_markdown(rig):
    tab = rig.open("chatgpt", layout="shell")
    tab.site.script(
        "Use `<CodeBlock>`:\n\n"
        '<CodeBlock language="python" editable>\na = 1\n\n\nb = 2\n</CodeBlock>'
        '\n\n<WritingBlock id="1" variant="email">Dear **all**,\n\nHello.</WritingBlock>'
        "\n\n\\[\nx^2\n\\]"
    )
    tab.ask("Hi")
    assert tab.texts(".cm-line") == ["a = 1", "", "", "b = 2"]
    async with script_in(rig, "chatgpt", tab) as script:
        reading, text = await last_turn(script)
    assert text == (
        "Use `<CodeBlock>`:\n\n```python\na = 1\n\n\nb = 2\n```\n\nDear **all**,\n\nHello."
        "\n\n$$\nx^2\n$$"
    )
    assert (reading.done, reading.doubtful) == (True, False)
