"""Make the README's picture from the real program, on the demo: python -m tests.docs.picture"""

import asyncio
import re
from pathlib import Path

from dual_bridge.config.load import with_changes
from dual_bridge.demo import demo_config
from dual_bridge.mocks import RemoteSite, Reply, Think
from tests.tui.driver import using

PICTURE = Path(__file__).parents[2] / "docs" / "tui.svg"
QUESTION = "-1 Drop duplicates from a list, keeping the order."
FIRST = "A dict keeps its keys in order:\n\n```python\nunique = list(dict.fromkeys(items))\n```"
REVIEW = (
    "Right for **hashable** items, but a list of lists raises `TypeError`.\n\n"
    "| items | use | time |\n|---|---|---|\n| hashable | dict | O(n) |\n| others | a key | O(n) |"
)
SECOND = (
    "Agreed. With a key:\n\n```python\ndef unique(items, key=repr):\n    first = {}\n"
    "    for item in items:\n        first.setdefault(key(item), item)\n"
    "    return list(first.values())\n```"
)


async def draw(config):
    async with using(config, size=(112, 38)) as person:
        await person.until(lambda: person.lines[0].count("ready") == 2)
        person.press("f2")
        await person.sees("relay on")
        person.type(f"{QUESTION}\r")
        await person.sees("That covers both")
        await person.until(lambda: person.lines[0].count("ready") == 2)
        person.type("-2 Now write a test for it")
        await person.sees("Now write a test for it")
        svg = person.app.export_screenshot(title="dual-bridge tui --demo", simplify=True)
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)  # it would fetch a font
    return svg.replace("Fira Code,", "DejaVu Sans Mono, Menlo, Consolas,")


def main():
    with demo_config(("qwen", "chatgpt"), headless=True) as config:
        qwen, chatgpt = (RemoteSite(config.profiles[name].url) for name in config.settings.windows)
        qwen.script(Reply(Think("Sets lose the order; dicts keep it."), FIRST), SECOND)
        chatgpt.script(REVIEW, "That covers both cases.")
        relay = {"relay.consent": True, "relay.debounce_ms": 0, "relay.max_iterations": 3}
        PICTURE.write_text(asyncio.run(draw(with_changes(config, relay))), "utf-8")


if __name__ == "__main__":
    main()
