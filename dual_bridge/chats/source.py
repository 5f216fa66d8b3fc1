"""Makes chats by name: a site's tab, or an API endpoint."""

import contextlib
import weakref
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING

import trio

from dual_bridge.chats.browser.chat import BrowserChat
from dual_bridge.chats.chat import Chat, Placement
from dual_bridge.chats.slots import slot
from dual_bridge.chrome.browser import Browser
from dual_bridge.chrome.dedicated import start_dedicated
from dual_bridge.config.config import Config
from dual_bridge.config.endpoints import endpoint_names
from dual_bridge.core.errors import browser as errors
from dual_bridge.core.phrase import UsageError

if TYPE_CHECKING:
    from dual_bridge.chats.api.chat import ApiChat


class ChatSource:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.browser = Browser(config.settings)
        self._made: weakref.WeakSet[BrowserChat | ApiChat] = weakref.WeakSet()

    def create(self, name: str, placement: Placement = Placement()) -> Chat:  # noqa: B008
        config = self._config
        chat: BrowserChat | ApiChat
        if name in config.profiles:
            chat = BrowserChat(config.profiles[name], config, self.browser, placement)
        elif name in (endpoints := endpoint_names(config.settings)):
            from dual_bridge.chats.api import chat as api

            chat = api.ApiChat(name, config)
        else:
            known = ", ".join([*config.profiles, *endpoints])
            raise UsageError(errors.UNKNOWN_CHAT(name=name, known=known))
        self._made.add(chat)
        return chat

    def slot(
        self, name: str, on_wait: Callable[[int], None] | None
    ) -> contextlib.AbstractAsyncContextManager[None]:
        """Held while a turn is sent and answered. An API has limits of its own."""
        if profile := self._config.profiles.get(name):
            limit = self._config.settings.browser.turns_per_site
            return slot(f"answer on {profile.origins[0]}", limit, on_wait)
        return contextlib.nullcontext()

    def reconfigure(self, config: Config) -> None:
        self._config = config
        for chat in self._made:
            chat.reconfigure(config)

    async def start_browser(self) -> None:
        self.browser.link.ask_again()
        await trio.to_thread.run_sync(start_dedicated, self._config, abandon_on_cancel=True)


@contextlib.asynccontextmanager
async def open_chats(config: Config) -> AsyncIterator[ChatSource]:
    source = ChatSource(config)
    # Shielded, so that cancelled chats can still put drafts back and close their tabs.
    linked = trio.CancelScope(shield=True)

    async def keep_linked() -> None:
        with linked:
            await source.browser.run()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(keep_linked)
        try:
            yield source
        finally:
            linked.cancel()
