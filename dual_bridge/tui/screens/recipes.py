"""Picking a recipe, and giving it its text and variables."""

from collections.abc import Mapping
from typing import Any

from textual.app import App, ComposeResult
from textual.widgets import Static

from dual_bridge import engine
from dual_bridge.config.recipes import list_recipes
from dual_bridge.engine import Command
from dual_bridge.i18n import _
from dual_bridge.tui.screens.dialog import Dialog, Field
from dual_bridge.tui.screens.picker import Choice, Picker
from dual_bridge.tui.session import Session
from dual_bridge.tui.signals import Say
from dual_bridge.tui.widgets.bars import Hint
from dual_bridge.tui.widgets.composer import Composer
from dual_bridge.tui.widgets.editing import MessageArea
from dual_bridge.tui.words import plain


def pick_recipe(app: App[Any], session: Session, composer: Composer) -> None:
    entries = {entry.name: entry for entry in list_recipes(session.config.paths)}
    choices = [
        Choice(name, name, _(entry.recipe.description) if entry.recipe else _("has an error"))
        for name, entry in entries.items()
    ]

    def chosen(name: str | None) -> None:
        entry = entries.get(name or "")
        if entry and entry.problem:
            app.post_message(Say.problem(entry.problem))
        elif entry and entry.recipe:
            variables = {
                key: (_(variable.description) if variable.description else "", variable.default)
                for key, variable in entry.recipe.variables.items()
            }
            app.push_screen(StartRecipe(entry.name, variables, session, composer))

    app.push_screen(Picker(_("Run a recipe"), choices), chosen)


class StartRecipe(Dialog[None]):
    """It starts from what is in the input, and puts its text back there if it is closed."""

    def __init__(
        self,
        recipe: str,
        variables: Mapping[str, tuple[str, object]],
        session: Session,
        composer: Composer,
    ) -> None:
        super().__init__(recipe)
        self._recipe, self._session, self._composer = recipe, session, composer
        self._area = MessageArea(session.keys, self.action_run, composer.text)
        self._fields = {
            name: (words, Field("" if default is None else str(default)))
            for name, (words, default) in variables.items()
        }
        self._starting = False

    def body(self) -> ComposeResult:
        yield Static(plain(_("The question or task. Its windows start fresh chats.")))
        yield self._area
        if files := self._composer.files:
            yield Static(plain("  ".join(f"+ {file.name}" for file in files)))
        for name, (words, field) in self._fields.items():
            yield Static(plain(f"{name}: {words}" if words else name), classes="label")
            yield field

    def hints(self) -> list[Hint]:
        keys = self._session.keys
        return [
            Hint(keys.label("send", short=True), _("run"), "run"),
            Hint(keys.label("newline", short=True), _("line")),
            *([Hint("Tab", _("next field"))] if self._fields else []),
        ]

    def on_mount(self) -> None:
        self._area.move_cursor(self._area.document.end)

    def on_text_area_changed(self) -> None:
        self._composer.set_text(self._area.text)

    def on_input_submitted(self) -> None:
        self.action_run()

    def action_run(self) -> None:
        async def run() -> None:
            typed, files = self._area.text, list(self._composer.files)
            given = {name: field.value for name, (_, field) in self._fields.items() if field.value}
            try:
                prompt, remarks = self._composer.prompt_of(typed)
                run = engine.Session.run_recipe
                await self._session.ask(Command(run, self._recipe, prompt, given, wait=False))
            finally:
                self._starting = False
            self._composer.take_off(typed, files)
            self._composer.post_message(Say("warning", remarks))
            self.close()

        if not self._starting:
            self._starting = True
            self.attempt(run)
