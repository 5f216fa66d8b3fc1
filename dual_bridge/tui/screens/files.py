"""Naming a file, with completion: to attach it, or to save to it."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from dual_bridge.config.atomic import write_private
from dual_bridge.config.context import Context
from dual_bridge.core.errors import terminal as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.plain import printable
from dual_bridge.i18n import _
from dual_bridge.tui.presets import Presets
from dual_bridge.tui.screens.dialog import Ask, Field
from dual_bridge.tui.screens.picker import LIST_KEYS, Rows
from dual_bridge.tui.signals import Say
from dual_bridge.tui.widgets.bars import Hint
from dual_bridge.tui.words import one_line, plain

_MOST_SHOWN = 200


def path_of(typed: str) -> Path:
    """Dropping a file on a terminal types its name in quotes, or with its spaces escaped."""
    name = typed.strip()
    if len(name) > 1 and name[0] == name[-1] and name[0] in "'\"":
        name = name[1:-1]
    elif os.sep == "/":
        name = name.replace("\\ ", " ")
    # Path's own expanduser raises for "~no-such-user".
    return Path(os.path.expanduser(name))  # noqa: PTH111


def completions(typed: str) -> list[str]:
    cut = max(typed.rfind("/"), typed.rfind(os.sep)) + 1
    folder, start = typed[:cut], typed[cut:]
    try:
        with os.scandir(path_of(folder)) as entries:
            names = [
                entry.name + (os.sep if entry.is_dir() else "")
                for entry in entries
                if entry.name.casefold().startswith(start.casefold())
                and printable(entry.name) == entry.name
                and (start or not entry.name.startswith("."))
            ]
    except (OSError, ValueError):
        return []
    return [folder + name for name in sorted(names, key=str.casefold)]


class AskPath(Ask):
    BINDINGS: ClassVar[list[BindingType]] = [*LIST_KEYS, Binding("tab", "complete", priority=True)]

    def __init__(
        self,
        title: str,
        words: str,
        name: str,
        take: Callable[[Path], Awaitable[None]],
        *,
        folders: bool = False,
    ) -> None:
        """With `folders`, a second Enter on a folder chooses it; the first only goes in."""
        super().__init__(title, words, Field(name), lambda typed: take(path_of(typed)))
        self._rows, self._folders = Rows(), folders
        self._names: list[str] = []

    def body(self) -> ComposeResult:
        yield from super().body()
        yield self._rows

    def hints(self) -> list[Hint]:
        return [Hint("Tab", _("complete"), "complete"), Hint("Enter", _("choose"), "submit")]

    def on_mount(self) -> None:
        self.attempt(self._list, "list")

    def on_input_changed(self) -> None:
        self._rows.highlighted = None
        self.attempt(self._list, "list")

    async def _list(self) -> None:
        self._names = (await asyncio.to_thread(completions, self.field.value))[:_MOST_SHOWN]
        self._rows.fill([plain(one_line(name)) for name in self._names], None)

    def action_move(self, action: str) -> None:
        self._rows.move(action)

    def _put(self, name: str) -> None:
        self.field.value, self._rows.highlighted = name, None
        self.field.cursor_position = len(name)

    def action_complete(self) -> None:
        self.in_turn(self._complete)

    async def _complete(self) -> None:
        if self._rows.highlighted is not None:
            self._put(self._names[self._rows.highlighted])
        elif names := await asyncio.to_thread(completions, self.field.value):
            shared = os.path.commonprefix(names)  # noqa: RUF071  (letter by letter is meant)
            self._put(max(shared, self.field.value, key=len))

    def on_option_list_option_selected(self) -> None:
        self.action_submit()

    async def submit(self) -> None:
        picked = self._rows.highlighted
        if picked is not None:
            self._put(self._names[picked])
        folder = self.field.value.endswith(("/", os.sep))
        if self.field.value.strip() and (not folder or (self._folders and picked is None)):
            await super().submit()


def attach_dialog(
    attached: Sequence[Path], toggle: Callable[[Path], None], presets: Presets
) -> AskPath:
    async def take(path: Path) -> None:
        twin = next((file for file in attached if Path.cwd() / file == Path.cwd() / path), None)
        if twin is None:
            context = Context(presets.exclude, presets.encoding)
            await asyncio.to_thread(context.add, [path])  # or is refused
            dialog.app.post_message(Say("warning", " ".join(n.message for n in context.notes)))
        toggle(twin or path)

    if attached:
        words = _("Attached: {files}. Choose one of them again to remove it.")
        words = words.format(files=", ".join(map(str, attached)))
    else:
        words = _(
            "A file, folder or glob for your next message. Images and documents are uploaded."
        )
    start = str(attached[-1]) if attached else ""
    dialog = AskPath(_("Attach a file"), words, start, take, folders=True)
    return dialog


def save_dialog(title: str, words: str, name: str, content: Callable[[Path], str]) -> AskPath:
    def write(path: Path) -> None:
        if os.path.lexists(path):
            raise BridgeError(errors.FILE_EXISTS(file=str(path)))
        write_private(path, content(path))

    async def take(path: Path) -> None:
        await asyncio.to_thread(write, path)
        dialog.app.post_message(Say("quiet", _("Saved to {file}.").format(file=Path.cwd() / path)))

    dialog = AskPath(title, words, name, take)
    return dialog
