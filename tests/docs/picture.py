"""Make the README's picture from the real program, on the demo: python -m tests.docs.picture"""

import asyncio
import re
from pathlib import Path

from dual_bridge.config.load import with_changes
from dual_bridge.demo import demo_config
from tests.tui.driver import using

PICTURE = Path(__file__).parents[2] / "docs" / "tui.svg"


async def draw(config):
    async with using(config, size=(124, 45)) as person:
        await person.until(lambda: person.lines[0].count("ready") == 2)
        for next_step in ("check the other", "merge it all", "That was all"):
            person.press("enter")
            await person.sees(next_step)
        await person.until(lambda: person.lines[0].count("ready") == 2)
        await person.until(lambda: person.screen.count("Our app runs on") == 2)
        svg = person.app.export_screenshot(title="dual-bridge tui --demo", simplify=True)
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)  # it would fetch a font
    return svg.replace("Fira Code,", "DejaVu Sans Mono, Menlo, Consolas,")


def main():
    with demo_config(("qwen", "chatgpt"), headless=True) as config:
        agreed = with_changes(config, {"relay.consent": True})
        PICTURE.write_text(asyncio.run(draw(agreed)), "utf-8")


if __name__ == "__main__":
    main()
