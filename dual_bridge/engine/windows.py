"""A session's windows, and taking them from one conversation to another."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import trio

from dual_bridge.chats.chat import ConversationRef, Placement
from dual_bridge.config.load import with_changes
from dual_bridge.config.windows import check_windows
from dual_bridge.core.errors import prompt as prompt_errors
from dual_bridge.core.errors import window as errors
from dual_bridge.core.events import ConversationOpened, Error, InputReturned, TurnChanged
from dual_bridge.core.limits import FEWEST_MEMBERS
from dual_bridge.core.model import new_id
from dual_bridge.core.notes import window as notes
from dual_bridge.core.phrase import BridgeError, Problem, UsageError
from dual_bridge.core.prompt import Options, Prompt
from dual_bridge.core.turn import Send, Source
from dual_bridge.engine.bridge import Bridge, OnEvent
from dual_bridge.engine.conversation import Conversation, TurnEntry
from dual_bridge.engine.options import SessionOptions
from dual_bridge.engine.queues import ChatJob
from dual_bridge.engine.settings import SessionSettings
from dual_bridge.engine.turn import TurnHandle
from dual_bridge.engine.window import LAST_STOP_S, Window
from dual_bridge.store.history import Stored
from dual_bridge.store.records import Kind

_CLOSING_S = LAST_STOP_S + 5

Moves = Mapping[int, ChatJob[None]]  # by window; whatever is sent later queues behind them


class Windows(dict[int, Window]):
    def __init__(
        self, bridge: Bridge, options: SessionOptions, settings: SessionSettings, emit: OnEvent
    ) -> None:
        self.bridge, self.settings, self._options = bridge, settings, options
        id_ = options.conversation_id or new_id()
        self.conversation = Conversation(id_, options.kind, bridge.history, settings, emit)

    def open(self, stored: Stored | None) -> None:
        """Start the chats. In a stored conversation, the tabs stay where they are."""
        options = self._options
        for number, site in enumerate(self.settings.sites, 1):
            if options.only is None or number in options.only:
                placement = options.placement_of(number)
                self[number] = Window(number, site, placement, self.conversation, self.bridge)
                self[number].options = options.options.get(number, Options())
        if stored:
            self._enter(stored.conversation.id, stored.conversation.kind, stored)
            for window in self.values():
                if window.is_tab:
                    window.context.reset()
                    window.context.find_interrupted()
                elif window.context.exchanges():
                    window.give_context()

    async def close(self) -> None:
        for window in self.values():
            window.close()
        with trio.move_on_after(_CLOSING_S, shield=True):
            for window in self.values():
                await window.closed.wait()

    @property
    def handles(self) -> list[TurnHandle]:
        return [handle for window in self.values() for handle in window.handles]

    def titles(self) -> dict[int, str]:
        return {number: window.status.title for number, window in self.items()}

    def built_on(self, turn_id: str) -> list[TurnHandle]:
        """The turns that carry its answer, and are not sent yet."""
        return [each for each in self.handles if turn_id in each.entry.based_on and not each.sent]

    def named(self, numbers: Iterable[int] | None) -> list[Window]:
        """None stands for all."""
        wanted = list(self if numbers is None else dict.fromkeys(numbers))
        for number in wanted or [0]:
            if number not in self:
                raise UsageError(prompt_errors.NO_SUCH_WINDOW(window=number))
        return [self[number] for number in wanted]

    def one(self, number: int, *, free: bool = False) -> Window:
        [window] = self.named([number])
        if free and window.handles:
            raise window.error(errors.IN_A_TURN(window=number))
        return window

    async def problems(self, windows: Sequence[Window], prompt: Prompt) -> dict[int, Problem]:
        """Wait until these have loaded. Which cannot take the prompt, and why."""
        found = {}

        async def look(window: Window) -> None:
            if problem := await window.settled() or window.refusal(prompt):
                found[window.number] = problem

        async with trio.open_nursery() as nursery:
            for window in windows:
                nursery.start_soon(look, window)
        return found

    async def absent(
        self, prompt: Prompt, members: Sequence[Window], *, wait: bool
    ) -> dict[int, Problem]:
        """The members that a council starts without; none if too few would be left."""
        found = {each.number: problem for each in members if (problem := each.refusal(prompt))}
        found = await self.problems(members, prompt) if wait else found
        return found if len(members) - len(found) >= FEWEST_MEMBERS else {}

    def check_ready(self, windows: Sequence[Window], prompt: Prompt) -> None:
        for window in windows:
            if problem := window.refusal(prompt):
                raise window.error(problem)

    def refuse(
        self, prompt: Prompt, targets: Sequence[Window], problems: Mapping[int, Problem]
    ) -> list[TurnHandle]:
        """A failed turn for each target, and for each window with a problem."""
        other = prompt_errors.OTHER_NOT_READY(window=min(problems))
        return [
            self[n].submit(
                Send(window=n, prompt=prompt, source=Source.USER_UI), refused=problems.get(n, other)
            )
            for n in sorted({*problems, *(window.number for window in targets)})
        ]

    def stop(self) -> None:
        """Stop every turn, and give back what was typed but not sent."""
        unsent: dict[int, list[TurnHandle]] = {}
        for handle in sorted(self.handles, key=lambda each: each.turn.created_at):
            if handle.message and not handle.sent:
                unsent.setdefault(id(handle.message), []).append(handle)
        for window in self.values():
            window.stop()
        for handles in unsent.values():
            targets, typed = tuple(each.turn.window for each in handles), handles[0].message
            assert typed is not None
            self.conversation.emit(InputReturned(targets=targets, text=typed.text, prompt=typed))

    def change_settings(self, changes: Mapping[str, object]) -> None:
        """A window whose site, profile or endpoint changes gets a new chat."""
        old, new = self.settings.config, with_changes(self.settings.config, changes)
        check_windows(new, "windows", (len(self.settings.sites),) * 2)
        renewed = {}
        for number, window in self.items():
            # A resumed conversation may have put another site there than the setting names.
            site = new.settings.windows[number - 1] if "windows" in changes else window.site
            if (
                site != window.site
                or new.settings.apis.get(site) != old.settings.apis.get(site)
                or new.profiles.get(site) != old.profiles.get(site)
            ):
                renewed[self.one(number, free=True).number] = site
        self.settings.change(changes, new.settings.windows)
        for number, site in renewed.items():
            self._assign(number, site)

    def _assign(self, number: int, site: str) -> None:
        """Give a window another site or API. The conversation goes with it into an API."""
        window, to_tab = self[number], site in self.bridge.config.profiles
        placement = window.placement if site == window.site else self._options.placement_of(number)
        from_tab, title = window.is_tab, window.chat.status.title
        window.queue.drop(errors.CHAT_SWITCHED(window=number))
        lost = from_tab and to_tab and site != window.site
        window.context.reset(() if lost else window.context.exchanges())
        window.replace_chat(site, placement)
        if from_tab and not to_tab:
            window.remark(notes.CARRIED_TO_API(window=number, api=site, site=title))
        elif to_tab and not from_tab:
            window.remark(notes.BACK_FROM_API(window=number, site=window.status.title))

    def begin(self, id_: str, kind: Kind, urls: Mapping[int, str | None]) -> Moves:
        """Go on under another id. The windows in `urls` move there, None meaning a fresh chat."""
        old = self.conversation
        if id_ != old.id:
            self._enter(id_, kind)
        for number, window in self.items():
            if number in urls:
                window.context.reset()
            elif self.conversation is not old:
                window.context.reset(old.contexts[number].exchanges())
        self.conversation.kind = kind
        return {n: self[n].open(ConversationRef(url) if url else None) for n, url in urls.items()}

    def resume(self, stored: Stored) -> Moves:
        """Go on in a stored conversation, and take every chat back to it."""
        was = {then.number: then for then in stored.conversation.windows}
        urls = {
            number: then.url
            for number, then in was.items()
            if number in self and then.url and then.site in self.bridge.config.profiles
        }
        for number in urls:
            if self[number].is_tab and self[number].site != was[number].site:
                self._assign(number, was[number].site)
        self._enter(stored.conversation.id, stored.conversation.kind, stored)
        moves = {}
        for number, window in self.items():
            exchanges = window.context.exchanges()
            if not window.is_tab or number in urls:
                url = urls[number] if window.is_tab else None
                moves[number] = window.open(ConversationRef(url, exchanges))
            else:
                moves[number] = window.open(None)
                if exchanges:
                    window.remark(notes.NO_ADDRESS(window=number, site=window.status.title))
        return moves

    async def go_back(self) -> None:
        """Bring back any tab that has left the conversation."""
        moves = {}
        for number, window in self.items():
            if url := window.context.address(window.site):
                await window.settled()
                if window.status.url != url:
                    moves[number] = window.open(ConversationRef(url))
        await self.arrive(moves)

    async def failures(self, moves: Moves) -> dict[int, Problem]:
        found = {}
        for number, move in moves.items():
            try:
                await move.wait()
            except BridgeError as error:
                found[number] = error.problem
        return found

    async def arrive(self, moves: Moves) -> None:
        """Wait for the moves. The first failure is raised, and any other reported."""
        failures = [self[n].error(problem) for n, problem in (await self.failures(moves)).items()]
        for each in failures[1:]:
            self.conversation.emit(Error(problem=each.problem, window=each.window, site=each.site))
        if failures:
            raise failures[0]

    def adopt(self, other: "Windows", numbers: Collection[int]) -> None:
        """Replace the windows by another session's, with their chats and a copy of their turns."""
        taken = [other.pop(number) for number in numbers]
        for window in self.values():
            window.close()
        self.clear()
        self._enter(new_id(), self._options.kind)
        for number, window in enumerate(taken, 1):
            context, self[number] = window.context, window
            window.number, window.conversation = number, self.conversation
            window.announce()
            seen = [entry for entry in context.entries.values() if entry.seen]
            window.context.reset(context.exchanges(before=seen[0].turn.id if seen else None))
            for old in seen:
                moved = {"id": new_id(), "conversation_id": self.conversation.id, "window": number}
                turn = old.turn.model_copy(update=moved)
                entry = window.context.entries[turn.id] = TurnEntry(turn, True, old.wants_url)
                self.conversation.publish(entry, turn, TurnChanged)
            if window.is_tab and (tab := window.status.tab):
                window.placement = Placement(tab_id=tab.id)
                window.queue.add(window.tab.give_tab, urgent=True)

    def _enter(self, id_: str, kind: Kind, stored: Stored | None = None) -> None:
        emit = self.conversation.emit
        self.conversation = new = Conversation(id_, kind, self.bridge.history, self.settings, emit)
        for number, window in self.items():
            window.conversation = new
            window.context.load(stored.turns_of(number) if stored else [])
        new.emit(ConversationOpened(conversation_id=id_))
