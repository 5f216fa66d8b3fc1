"""The transcript widget, on Textual's line API."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.segment import Segment
from textual import events
from textual.geometry import Region, Size
from textual.message import Message as Signal
from textual.scroll_view import ScrollView
from textual.selection import Selection
from textual.strip import Strip

from dual_bridge.tui.actions import bindings
from dual_bridge.tui.look import look_named, look_of
from dual_bridge.tui.transcript.layout import Anchor, Layout, Row
from dual_bridge.tui.transcript.message import Content, Message
from dual_bridge.tui.transcript.painter import Painter
from dual_bridge.tui.transcript.search import Match, Query

_GUTTER = 1
_ABOVE_A_MATCH = 2  # lines


class Transcript(ScrollView, can_focus=True, inherit_bindings=False):
    """Messages by key. It follows the end until the reader scrolls away from it."""

    BINDINGS = bindings("transcript")

    class NearTop(Signal):
        """Older messages would soon be seen, if there are any."""

    def __init__(self) -> None:
        super().__init__()
        self.selected: Message | None = None
        self.sought: Query | None = None
        self._match: Match | None = None
        self._lines = Layout(look_named("dark"))
        self._by_key: dict[str, Message] = {}
        self._rows: list[Row] = []
        self._painter = Painter(self)
        self._top_changing = self._due = False
        self._thumb: tuple[int, int] | None = None

    @property
    def messages(self) -> Sequence[Message]:
        return self._lines.messages

    @property
    def following(self) -> bool:
        return self._lines.anchor is None

    def put(
        self, key: str, content: Content, *, before: str | None = None, after: str | None = None
    ) -> None:
        """Change the message with this key, or add it: next to another, or else at the end."""
        if message := self._by_key.get(key):
            message.change(content)
        else:
            messages, other = self._lines.messages, self._by_key.get(before or after or "")
            message = self._by_key[key] = Message(key, content)
            at = messages.index(other) + (before is None) if other else len(messages)
            messages.insert(at, message)
        self._arrange_soon()

    def put_older(self, contents: Iterable[tuple[str, Content]]) -> None:
        older = {key: Message(key, content) for key, content in contents if key not in self._by_key}
        self._by_key.update(older)
        self._lines.messages[:0] = older.values()
        self._arrange()

    def drop(self, keys: Iterable[str]) -> None:
        gone = {self._by_key.pop(key) for key in list(keys) if key in self._by_key}
        if gone:
            self._lines.messages = [m for m in self._lines.messages if m not in gone]
            self.selected = None if self.selected in gone else self.selected
            self._arrange()

    def clear(self) -> None:
        self.drop(self._by_key)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _theme: self._arrange())

    def on_resize(self) -> None:
        self._arrange()

    def _arrange_soon(self) -> None:
        if not self._due:
            self._due = True
            self.app.call_next(self._arrange)  # all that change together, for the same frame

    def _arrange(self) -> None:
        self._due = False
        width, height = self.scrollable_content_region.size
        if width <= 0 or height <= 0:
            self._rows = []
            return
        lines, old_rows, old_top = self._lines, self._rows, self._lines.top
        lines.restyle(max(4, width - _GUTTER), look_of(self.app))
        self._rows = lines.arrange(height)
        # Assigning virtual_size would lay the whole screen out again, for every line streamed.
        self.set_reactive(ScrollView.virtual_size, Size(width, lines.height))
        self._move_thumb(height)
        self._top_changing = True
        self.scroll_target_y = self.scroll_y = lines.top
        self._top_changing = False
        if lines.top != old_top or len(self._rows) < len(old_rows) or self.has_focus:
            self.refresh()
        else:
            rows = enumerate(zip_longest(self._rows, old_rows))
            if changed := [y for y, (new, old) in rows if not old or new.line is not old.line]:
                self.refresh(Region(0, changed[0], width, changed[-1] - changed[0] + 1))
        if lines.top < 2 * height:
            self.post_message(self.NearTop())

    def _move_thumb(self, height: int) -> None:
        """Drawing the scrollbar costs more than the text, so at the end it moves by whole cells."""
        lines, bar = self._lines, self.vertical_scrollbar
        thumb = (height, height * height // max(height, lines.height)) if self.following else None
        if thumb is None or thumb != self._thumb or bar.position < bar.window_virtual_size - height:
            bar.window_virtual_size, bar.position = lines.height, lines.top
        self._thumb = thumb

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        # Textual pulls the position back when the view grows, which is not the reader's doing.
        still_at_the_end = self.following and new_value >= self.max_scroll_y
        if not (self._top_changing or still_at_the_end):
            self.scroll_lines(round(new_value) - self._lines.top)

    def scroll_lines(self, lines: int) -> None:
        self._lines.scroll(lines)
        self._arrange()

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual's own would style every line anew each time that the text moves up by one.
        lines = self._painter.paint(self._rows, self._lines.top, crop.line_range)
        if crop.column_span == (0, self.outer_size.width):
            return lines
        return [line.crop(*crop.column_span) for line in lines]

    def render_line(self, y: int) -> Strip:
        """Only the mouse asks for this, to learn where in the text it is."""
        if y >= len(self._rows):
            return Strip.blank(self.size.width)
        line = self._lines.top + y
        # An empty row would carry no offset, which Textual takes for the edge of the widget.
        strip = Strip(self._rows[y].line)
        strip = strip if strip.cell_length else Strip([Segment(" ")])
        return Strip([Segment(" "), *strip.apply_offsets(0, line)])

    def get_selection(self, selection: Selection) -> tuple[str, str] | None:
        # A drag that leaves the widget has an open end, which means the edge of the view.
        first = selection.start.y if selection.start else self._lines.top
        last = selection.end.y if selection.end else self._lines.top + len(self._rows) - 1
        lines = []
        for y, line in enumerate(self._lines.text(first, last), first):
            start, end = selection.get_span(y) or (0, 0)
            lines.append(line[start : None if end < 0 else end].rstrip())
        return "\n".join(lines), "\n"

    @property
    def current(self) -> Message | None:
        """The selected message; until one is picked, the last in view."""
        in_view = [row.message for row in self._rows[-1:]] or self.messages
        return self.selected or (in_view[-1] if in_view else None)

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        if self.screen.focused is not self and self.screen.is_active:
            self.selected = self.sought = None
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        if event.style.link:
            self.app.open_url(event.style.link)
        elif (offset := event.get_content_offset(self)) and offset.y < len(self._rows):
            self.selected, block, _line = self._rows[offset.y]
            if block < len(self.selected.blocks) and self.selected.is_fold(block):
                self.action_reasoning()
            self.refresh()

    def select(self, message: Message) -> None:
        self.selected = message
        self._arrange()
        seen = sum(row.message is message for row in self._rows)
        if not seen or seen < len(self._lines.span(message)):
            self._lines.anchor = Anchor(message)
        self._arrange()
        self.refresh()

    def select_key(self, key: str) -> bool:
        if message := self._by_key.get(key):
            self.select(message)
        return bool(message)

    def _step(self, by: int) -> None:
        if current := self.current:
            messages = self.messages
            at = messages.index(current) + by
            if at < len(messages):
                self.select(messages[max(0, at)])
            else:
                self.action_last_message()

    def action_previous_message(self) -> None:
        self._step(-1)

    def action_next_message(self) -> None:
        self._step(1)

    def action_first_message(self) -> None:
        if self.messages:
            self.select(self.messages[0])

    def action_last_message(self) -> None:
        self.selected = None
        self.follow()
        self.refresh()

    def follow(self) -> None:
        self._lines.anchor = None
        self._arrange()

    def action_line_up(self) -> None:
        self.scroll_lines(-1)

    def action_line_down(self) -> None:
        self.scroll_lines(1)

    def turn_page(self, by: int) -> None:
        self.scroll_lines(by * max(1, self.size.height - 1))

    def action_reasoning(self) -> None:
        """An answer with nothing to unfold passes the key to its prompt."""
        message = self.current
        if message and not message.foldable and (turn := message.content.turn):
            message = self._by_key.get(f"{turn.id}:prompt")
        if message and message.foldable:
            self.selected = message
            message.toggle_fold()
            if not (self.following and message.content.live):
                self._lines.anchor = Anchor(message)
            self._arrange()

    def show_answer_start(self) -> None:
        """Of the answer that is selected or last in view; for a prompt, of the one before it."""
        if current := self.current:
            before = self.messages[: self.messages.index(current) + 1]
            answer = next((m for m in reversed(before) if m.content.role == "model"), current)
            self._lines.anchor = Anchor(answer)
            self.selected = answer if self.has_focus else None
            self._arrange()

    def search(self, text: str) -> bool:
        """Go to the newest match, and mark all that are in view. No text ends the search."""
        self.sought, self._match = Query(text) if text.strip() else None, None
        self.refresh()
        return self.next_match(-1)

    def next_match(self, step: int) -> bool:
        if not self.sought:
            return False
        matches = self.sought.matches(self.messages, self._match, step, *self._lines.style)
        if match := next(matches, None):
            self._match, self.selected = match, match.message
            if (block := match.message.blocks[match.block]).lines is None:
                block.render(*self._lines.style)  # its guessed height may end above the match
                match.message.remeasure()
            self._lines.anchor = Anchor(match.message, match.block, match.line - _ABOVE_A_MATCH)
        self._arrange()
        self.refresh()
        return bool(match)
