"""One API endpoint: its address, its model and its key. The key goes to no command or setting."""

import asyncio

import trio

from dual_bridge import engine
from dual_bridge.config.endpoints import PRESETS, Endpoint, find_endpoint
from dual_bridge.config.keys import describe_key, remove_key, set_key
from dual_bridge.config.settings import ApiSettings
from dual_bridge.core.errors import terminal as errors
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.engine import Command
from dual_bridge.i18n import _
from dual_bridge.tui.screens.dialog import Ask, Field
from dual_bridge.tui.screens.menu import Item, Menu
from dual_bridge.tui.screens.picker import Choice, Picker
from dual_bridge.tui.session import Session


class EndpointScreen(Menu):
    def __init__(self, name: str, session: Session) -> None:
        super().__init__(session.title_of(name), session)
        self._api = name
        self._has_key = False

    def _endpoint(self) -> Endpoint:
        return find_endpoint(self._api, self.session.config.settings)

    def items(self) -> list[Item]:
        own = self.session.config.settings.apis.get(self._api, ApiSettings())
        try:
            endpoint = self._endpoint()
            address, model = endpoint.base_url, endpoint.model
        except BridgeError:  # reported with the key's state
            address, model = own.base_url or "", own.model
        section = f"apis.{self._api}"
        items = [
            Item(_("Key"), "••••••••" if self._has_key else "—", self._ask_key),
            Item(_("Model"), model or "—", lambda: self.attempt(self._pick_model, "models")),
            self.typed(_("Address"), f"{section}.base_url", address),
        ]
        if self._api in PRESETS and (regions := list(PRESETS[self._api].regions)):
            region = own.region or regions[0]
            choices = [Choice(name, name) for name in regions]
            items += [
                Item(
                    _("Region"), region, lambda: self._pick("region", _("Region"), choices, region)
                ),
                self.typed(_("Workspace"), f"{section}.workspace", own.workspace or ""),
            ]
        return [*items, Item(_("Remove the key"), "", lambda: self.attempt(self._remove_key))]

    def on_mount(self) -> None:
        self.attempt(self._describe_key, "key")

    async def save(self, key: str, value: bool | int | str) -> None:
        await super().save(key, value)
        self.attempt(self._describe_key, "key")

    def _refuse_in_demo(self) -> None:
        if self.session.config.demo:  # the keyring is the person's own
            raise BridgeError(errors.NO_KEYS_IN_DEMO())

    async def _describe_key(self) -> None:
        self._refuse_in_demo()
        info = await asyncio.to_thread(describe_key, self._endpoint(), self.session.config.paths)
        self._has_key = info.place is not None
        self.remark.say("error" if isinstance(info.note, Problem) else "quiet", info.note.message)
        self.show()

    def _ask_key(self) -> None:
        async def take(key: str) -> None:
            self._refuse_in_demo()
            await asyncio.to_thread(set_key, self._endpoint(), key, self.session.config.paths)
            self._key_changed()

        words = _("Paste the key. It is sent only to this endpoint's address.")
        self.app.push_screen(Ask(_("Key"), words, Field(secret=True), take))

    async def _remove_key(self) -> None:
        self._refuse_in_demo()
        await asyncio.to_thread(remove_key, self._api, self.session.config.paths)
        self._key_changed()

    def _key_changed(self) -> None:
        self.session.send(Command(engine.Session.announce))
        self.attempt(self._describe_key, "key")

    def _list_models(self) -> tuple[str, ...]:
        from dual_bridge.chats.api.models import list_models

        return trio.run(list_models, self._api, self.session.config)

    async def _pick_model(self) -> None:
        current = self._endpoint().model
        self.remark.say("quiet", _("Asking the endpoint for its models…"))
        try:
            models = await asyncio.to_thread(self._list_models)
            self.remark.show()
        except BridgeError as error:
            models = ()
            self.remark.say("error", error.problem.message)
        if self.is_active:
            title = _("Model") if models else _("Model: none is listed, so type its name")
            self._pick("model", title, [Choice(model, model) for model in models], current)

    def _pick(self, key: str, title: str, choices: list[Choice], current: str | None) -> None:
        def chosen(value: str | None) -> None:
            if value:
                self.attempt(lambda: self.save(f"apis.{self._api}.{key}", value))

        self.app.push_screen(Picker(title, choices, start=current, free=key == "model"), chosen)
