"""A session's windows, and taking them from one conversation to another."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import trio

from dual_bridge.chats.chat import ConversationRef, Placement
from dual_bridge.core.errors import prompt as prompt_errors
from dual_bridge.core.errors import window as errors
from dual_bridge.core.events import ConversationOpened, Error, Event, InputReturned, TurnChanged
from dual_bridge.core.model import new_id
from dual_bridge.core.notes import window as notes
from dual_bridge.core.phrase import BridgeError, Problem, UsageError
from dual_bridge.core.prompt import Prompt
from dual_bridge.engine.bridge import Bridge
from dual_bridge.engine.conversation import Conversation, TurnEntry
from dual_bridge.engine.queues import ChatJob
from dual_bridge.engine.turn import TurnHandle
from dual_bridge.engine.window import Window
from dual_bridge.store.history import Stored
from dual_bridge.store.records import Kind

Moves = Mapping[int, ChatJob[None]]  # by window; whatever is sent later queues behind them


class Windows(dict[int, Window]):
    def __init__(self, bridge: Bridge, id_: str, kind: Kind, emit: Callable[[Event], None]) -> None:
        self.bridge = bridge
        self.conversation = Conversation(id_, kind, bridge.history, emit)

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

    def assign(self, number: int, site: str, placement: Placement) -> None:
        """Give a window another site or API. The conversation goes with it into an API."""
        window, to_tab = self[number], site in self.bridge.config.profiles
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

    def reopen(self, stored: Stored) -> None:
        """Go on in a stored conversation, leaving the tabs where they are."""
        self._enter(stored.conversation.id, stored.conversation.kind, stored)
        for window in self.values():
            if window.is_tab:
                window.context.reset()
                window.context.find_interrupted()
            elif window.context.exchanges():
                window.give_context()

    def resume(self, stored: Stored, placement: Callable[[int], Placement]) -> Moves:
        """Go on in a stored conversation, and take every chat back to it."""
        was = {then.number: then for then in stored.conversation.windows}
        urls = {
            number: then.url
            for number, then in was.items()
            if number in self and then.url and then.site in self.bridge.config.profiles
        }
        for number in urls:
            if self[number].is_tab and self[number].site != was[number].site:
                self.assign(number, was[number].site, placement(number))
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

    def adopt(self, other: "Windows", numbers: Collection[int], kind: Kind) -> None:
        """Replace the windows by another session's, with their chats and a copy of their turns."""
        taken = [other.pop(number) for number in numbers]
        for window in self.values():
            window.close()
        self.clear()
        self._enter(new_id(), kind)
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

    def _enter(self, id_: str, kind: Kind, stored: Stored | None = None) -> None:
        old = self.conversation
        self.conversation = new = Conversation(id_, kind, self.bridge.history, old.emit)
        new.stores, new.save_files = old.stores, old.save_files
        new.relays_images = old.relays_images
        for number, window in self.items():
            window.conversation = new
            window.context.load(stored.turns_of(number) if stored else [])
        new.emit(ConversationOpened(conversation_id=id_))
