"""A text area that takes its keys strictly in order, and never draws a control character."""

from collections.abc import Callable

from rich.text import Text
from textual import events
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import TextArea

from dual_bridge.core.plain import printable
from dual_bridge.tui.keymap import Keymap


async def run_own_binding(widget: Widget, event: events.Key) -> bool:
    """Textual would run it once the key has bubbled up to the app, after letters typed later."""
    active = None if event.is_printable else widget.screen.active_bindings.get(event.key)
    if active is None or active.node is not widget:
        return False
    return await widget.app.run_action(active.binding.action, widget)


class PlainArea(TextArea):
    def __init__(self, text: str = "") -> None:
        super().__init__(text, compact=True)
        self.cursor_blink = False  # an idle screen draws nothing
        self.highlight_cursor_line = False

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        line.plain = printable(line.plain)
        return line

    def render_line(self, y: int) -> Strip:
        # Textual fails to wrap the placeholder into no room.
        return super().render_line(y) if self.content_size.width > 0 else Strip([])

    async def on_key(self, event: events.Key) -> None:
        if await self.take_key(event):
            event.stop()
            event.prevent_default()

    async def take_key(self, event: events.Key) -> bool:
        return await run_own_binding(self, event)

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.text = event.text.replace("\r\n", "\n").replace("\r", "\n")


class MessageArea(PlainArea):
    """The keys of the input: one sends, another adds a line."""

    def __init__(self, keys: Keymap, send: Callable[[], object], text: str = "") -> None:
        super().__init__(text)
        self._keys, self.action_send = keys, send

    async def take_key(self, event: events.Key) -> bool:
        match self._keys.action_for(event.key, "input"):
            case "send":
                self.action_send()
            case "newline":
                self.action_newline()
            case _:
                return await super().take_key(event)
        return True

    def action_newline(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)
