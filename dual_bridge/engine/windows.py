"""The windows of an engine, and which chat each one has."""

from collections.abc import Iterable, Iterator, Mapping

import trio

from dual_bridge.chats.chat import ConversationRef, Placement
from dual_bridge.core.errors import prompt as prompt_errors
from dual_bridge.core.errors import window as errors
from dual_bridge.core.events import InputReturned
from dual_bridge.core.notes import window as notes
from dual_bridge.core.phrase import BridgeError, Problem, UsageError
from dual_bridge.core.plain import well_formed
from dual_bridge.core.routing import check_prompt
from dual_bridge.core.turn import Exchange
from dual_bridge.engine.hub import Hub
from dual_bridge.engine.memory import Memory
from dual_bridge.engine.options import Chats, EngineOptions
from dual_bridge.engine.ticket import Ticket
from dual_bridge.engine.window import Window

RESTART_AFTER_S = 5


class Windows(Mapping[int, Window]):
    def __init__(
        self, hub: Hub, chats: Chats, options: EngineOptions, nursery: trio.Nursery
    ) -> None:
        self._hub = hub
        self._chats = chats
        self._options = options
        self._nursery = nursery
        self._windows: dict[int, Window] = {}
        self._closing = False

    def __getitem__(self, number: int) -> Window:
        return self._windows[number]

    def __iter__(self) -> Iterator[int]:
        return iter(self._windows)

    def __len__(self) -> int:
        return len(self._windows)

    def named(self, numbers: Iterable[int]) -> list[Window]:
        wanted = list(dict.fromkeys(numbers))
        for number in wanted or [0]:
            if number not in self._windows:
                raise UsageError(prompt_errors.NO_SUCH_WINDOW(window=number))
        return [self._windows[number] for number in wanted]

    def is_api(self, site: str) -> bool:
        return site not in self._hub.config.profiles

    @property
    def tickets(self) -> list[Ticket]:
        return [ticket for window in self.values() for ticket in window.tickets]

    def start(self) -> None:
        for number, site in enumerate(self._hub.config.settings.windows, 1):
            if not self._options.only or number in self._options.only:
                self.place(number, site, ())

    def send(self, targets: Iterable[int], text: str, typed_as: str | None = None) -> list[Ticket]:
        """A message of the person's: to all of its targets, or to none."""
        text = well_formed(text)
        check_prompt(text)
        windows = self.named(targets)
        if not self._options.independent:
            for window in windows:
                if problem := window.refusal(text):
                    raise RefusedBy(window, problem)
        return [window.submit(text, typed_as=typed_as) for window in windows]

    def stop(self) -> None:
        """Stop every turn, and give back what was typed but not sent."""
        unsent: dict[str, list[Ticket]] = {}
        for ticket in sorted(self.tickets, key=lambda each: each.turn.created_at):
            if ticket.typed_as and not ticket.sent:
                unsent.setdefault(ticket.typed_as, []).append(ticket)
        for window in self.values():
            window.stop()
        for tickets in unsent.values():
            targets = tuple(ticket.turn.window for ticket in tickets)
            self._hub.emit(InputReturned(targets=targets, text=tickets[0].turn.prompt.text))

    def check_free(self, number: int) -> Window:
        [window] = self.named([number])
        if window.tickets:
            raise BridgeError(errors.IN_A_TURN(window=number))
        return window

    def assign(self, number: int, site: str) -> None:
        """Give a window another site or API. The conversation goes with it into an API."""
        old = self.check_free(number)
        carried = old.site == site or self.is_api(old.site) or self.is_api(site)
        new = self.place(number, site, old.memory.exchanges if carried else ())
        if self.is_api(site) and not self.is_api(old.site):
            note = notes.CARRIED_TO_API(window=number, api=site, site=old.chat.status.title)
            self._hub.remark(note, window=number, site=site)
        elif self.is_api(old.site) and not self.is_api(site):
            note = notes.BACK_FROM_API(window=number, site=new.status.title)
            self._hub.remark(note, window=number, site=site)

    def reconfigure(self, renewed: Mapping[int, str]) -> None:
        self._chats.reconfigure(self._hub.config)
        for number, site in renewed.items():
            self.assign(number, site)

    def close(self) -> None:
        self._closing = True
        for window in self.values():
            window.close()

    def place(
        self, number: int, site: str, exchanges: tuple[Exchange, ...], at: Placement | None = None
    ) -> Window:
        chat = self._chats.create(site, at or self._options.placements.get(number, Placement()))
        if old := self._windows.get(number):
            old.close()
        window = self._windows[number] = Window(number, site, chat, self._hub)
        window.memory = Memory(exchanges)
        if exchanges and self.is_api(site):
            window.start_opening(ConversationRef(exchanges=exchanges))
        window.announce()
        self._nursery.start_soon(self._keep, window, old)
        return window

    async def _keep(self, window: Window, old: Window | None) -> None:
        if old:
            await old.closed()  # it may hold the very tab that the new one wants
            del old
        await window.run()
        await trio.sleep(RESTART_AFTER_S)
        if self._windows[window.number] is window and not self._closing:
            self.place(window.number, window.site, window.memory.exchanges)


class RefusedBy(BridgeError):
    """A problem that is one window's."""

    def __init__(self, window: Window, problem: Problem) -> None:
        super().__init__(problem)
        self.window = window
