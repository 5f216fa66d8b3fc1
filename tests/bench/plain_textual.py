"""The screen's baselines: an empty input, or with TEXT a `Markdown` widget that streams it.

python plain_textual.py [TEXT CHARACTERS_PER_UPDATE]
"""

import asyncio
import sys

from textual.app import App
from textual.containers import VerticalScroll
from textual.widgets import Input


class Empty(App):
    AUTO_FOCUS = "Input"

    def compose(self):
        yield Input(placeholder=" ready")  # the cursor stands on the space


class Streaming(Empty):
    CSS = "VerticalScroll { width: 50%; }"

    def compose(self):
        from textual.widgets import Markdown

        self.answer = Markdown()
        yield VerticalScroll(self.answer)
        yield from super().compose()

    def on_input_submitted(self):
        self.query_one(VerticalScroll).anchor()
        self.run_worker(self.stream(sys.argv[1], int(sys.argv[2])))

    async def stream(self, text, step):
        stream = self.answer.get_stream(self.answer)  # Textual's own fast way to append
        for start in range(0, len(text), step):
            await stream.write(text[start : start + step])
            await asyncio.sleep(0.1)


if __name__ == "__main__":
    (Streaming if sys.argv[1:] else Empty)().run()
