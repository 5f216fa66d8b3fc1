"""The input: its target, its history, its attachments and its draft."""

import asyncio
import contextlib
from collections.abc import Sequence
from pathlib import Path

from rich.text import Text
from textual import events
from textual.timer import Timer

from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.routing import parse_input, targets_of
from dual_bridge.i18n import _
from dual_bridge.tui.draft import DraftFile
from dual_bridge.tui.outbox import Outbox, as_typed
from dual_bridge.tui.session import Session
from dual_bridge.tui.signals import Say
from dual_bridge.tui.widgets.editing import MessageArea
from dual_bridge.tui.widgets.mentions import MENTION, Mentions
from dual_bridge.tui.words import one_line

KEPT_EARLIER = 200
_DRAFT_DELAY_S = 0.5
_LONGEST_MENTION = 200


class Composer(MessageArea):
    DRAFT = "draft"

    def __init__(self, session: Session, files: Sequence[Path] = ()) -> None:
        self.outbox = Outbox(self, session)
        super().__init__(session.keys, self.outbox.send)
        self.files = list(files)
        self.mentions = Mentions(session.presets.exclude)
        self._session = session
        self.windows = tuple(session.sites)
        self._draft = DraftFile(session.config, self.DRAFT)
        self._saving: Timer | None = None
        self._earlier: list[str] = []
        self._recalled: int | None = None
        self._edits: dict[int, str] = {}  # what was typed at each place in the history
        self._labels = ("", "")
        self._suggested = ""

    def on_mount(self) -> None:
        try:
            draft = self._draft.load()
            self.insert(draft.text)
            self.files = list(dict.fromkeys([*map(Path, draft.files), *self.files]))
        except BridgeError as error:
            self.post_message(Say.problem(error.problem))
        self.label()
        self.load_earlier()

    def keep_draft(self) -> None:
        """Blocks. For when the program ends."""
        self._draft.note(self.text, self.files)
        self._draft.save()

    def on_text_area_changed(self) -> None:
        self.changed()

    def on_text_area_selection_changed(self) -> None:
        self.mentions.offer(self._mention)

    def on_blur(self) -> None:
        self.mentions.offer(None)

    @property
    def _mention(self) -> str | None:
        """What follows an `@` up to the cursor, at the end of a word."""
        row, column = self.cursor_location
        line = self.document.get_line(row)
        found = MENTION.search(line, max(0, column - _LONGEST_MENTION), column)
        return found[1] if found and not line[column : column + 1].strip() else None

    @property
    def completing(self) -> bool:
        return self.has_focus and self._mention is not None

    async def _pick_mention(self) -> bool:
        typed = self._mention
        self.mentions.offer(typed)
        await self.mentions.update_matches()
        if typed is None or (name := self.mentions.highlighted) is None:
            return False
        row, column = self.cursor_location
        self.replace(f"{name} ", (row, column - len(typed) - 1), (row, column))
        self.files = list(dict.fromkeys([*self.files, Path(name)]))
        self.mentions.offer(None)
        self.changed()
        return True

    def changed(self) -> None:
        self.label()
        self._saving = self._saving or self.set_timer(_DRAFT_DELAY_S, self._save_draft)

    def _save_draft(self) -> None:
        async def save() -> None:
            try:
                await asyncio.to_thread(self._draft.save)
            except BridgeError as error:
                self.post_message(Say.problem(error.problem))

        self._saving = None
        self._draft.note(self.text, self.files)
        self.run_worker(save)  # type: ignore[arg-type]

    def prompt_of(self, text: str) -> tuple[Prompt, str]:
        """The text with the attached files, and what the person must be told about them.

        It blocks, so that a Stop pressed meanwhile still comes after the send.
        """
        if not self.files:
            return Prompt(text=text), ""
        from dual_bridge.config.context import Context

        presets = self._session.presets
        context = Context(presets.exclude, presets.encoding).add(self.files)
        return context.prompt(text), " ".join(note.message for note in context.notes)

    def words(self) -> tuple[str, str]:
        """The title of a message to every window, and the placeholder."""
        if len(self.windows) > 2:
            return self.words_for_many()
        return _("to both"), _("Write to both, or start with -1 or -2 for one window")

    def words_for_many(self) -> tuple[str, str]:
        placeholder = _("Write to all, or start with -1 … -{last} for one")
        return _("to all"), placeholder.format(last=self.windows[-1])

    def suggest(self, keys: Sequence[str]) -> None:
        """Name keys on the bottom edge, while no attached file needs it."""
        self._suggested = " · ".join(keys)
        self.label()

    def label(self) -> None:
        targets = targets_of(self.document.get_line(0)[:100], self.windows)
        title, self.placeholder = self.words()
        if targets != self.windows:
            site = one_line(self._session.title_of(self._session.sites[targets[0]]))
            title = _("to {number} {site}").format(number=targets[0], site=site)
        files = "  ".join(f"+ {one_line(file.name or str(file))}" for file in self.files)
        labels = (title, files or self._suggested)
        if labels != self._labels:
            self._labels = labels
            self.border_title, self.border_subtitle = Text(labels[0]), Text(labels[1])
            self.set_class(targets != self.windows, "-one")

    async def take_key(self, event: events.Key) -> bool:
        match self._session.keys.action_for(event.key, "input") or event.key:
            case "tab":
                if not await self._pick_mention():
                    self.screen.focus_next()
            case "send" if self.mentions.moved:
                await self._pick_mention()
            case "up" | "down" if self.mentions.highlighted and self._recalled is None:
                self.mentions.move(-1 if event.key == "up" else 1)
            case "note":
                self.action_note()
            case "up" if self.navigator.is_first_wrapped_line(self.cursor_location):
                self._recall(-1)
            case "down" if self.navigator.is_last_wrapped_line(self.cursor_location):
                self._recall(1)
            case _:
                return await super().take_key(event)
        return True

    def action_note(self) -> None:
        self.outbox.send(note=True)

    def load_earlier(self) -> None:
        async def load() -> None:
            try:
                stored = await asyncio.to_thread(self._session.history.recent_prompts)
            except BridgeError:
                return  # the panels, which read the same file, say why
            self._earlier[:0] = [as_typed(self.windows, prompt, self.windows) for prompt in stored]
            self._recalled = None

        self._earlier, self._recalled = [], None
        self.run_worker(load)  # type: ignore[arg-type]

    def _recall(self, by: int) -> None:
        newest = len(self._earlier)
        at = newest if self._recalled is None else self._recalled
        if 0 <= at + by <= newest:
            self._edits[newest - at] = self.text
            self._recalled = at = at + by
            self.set_text(self._edits.get(newest - at, self._earlier[at] if at < newest else ""))

    def set_text(self, text: str) -> None:
        """Unlike assigning `text`, this can be undone."""
        self.replace(text, (0, 0), self.document.end, maintain_selection_offset=False)

    def take_off(self, sent: str, files: Sequence[Path]) -> None:
        """Remove what the engine has accepted, and leave whatever was typed since."""
        if sent and self.text.startswith(sent):
            *above, last = sent.split("\n")
            self.delete((0, 0), (len(above), len(last)))
        self.files = [file for file in self.files if file not in files]
        set_aside = (
            self._edits.get(0, "") if self._recalled not in (None, len(self._earlier)) else ""
        )
        self._earlier = [*(text for text in self._earlier if text != sent), sent][-KEPT_EARLIER:]
        self._recalled, self._edits = None, {}
        if set_aside:
            self.give_back(set_aside)
        self.changed()

    def give_back(self, text: str) -> None:
        """Add it below what is there. Only the input's first prefix routes."""
        if self.text:
            targets = targets_of(text, self.windows)
            if targets != targets_of(self.text, self.windows):
                mixed = _(
                    "The input now holds messages for different windows. Send them one at a time."
                )
                self.post_message(Say("warning", mixed))
            else:
                with contextlib.suppress(BridgeError):  # a prefix alone
                    text = parse_input(text, self.windows).text
            text = f"\n{text}"
        self.insert(text, self.document.end)
        self.move_cursor(self.document.end)

    def action_attach(self) -> None:
        from dual_bridge.tui.screens.files import attach_dialog

        def toggle(file: Path) -> None:
            if file in self.files:
                self.files.remove(file)
            else:
                self.files.append(file)
            self.changed()

        self.app.push_screen(attach_dialog(self.files, toggle, self._session.presets))

    def action_editor(self) -> None:
        from dual_bridge.tui.desktop import edited

        failure = None
        with self.app.suspend():  # which would not resume after an exception
            try:
                text = edited(self.text)
            except BridgeError as error:
                failure = error.problem
        if failure:
            self.post_message(Say.problem(failure))
        else:
            self.set_text(text)
        self.focus()
