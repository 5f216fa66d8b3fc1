"""A session: some windows, one conversation at a time, and its own Stop and consent."""

from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import trio

from dual_bridge.chats.conversation_lock import check_free, is_held_elsewhere
from dual_bridge.config.config import Config
from dual_bridge.config.recipes import find_recipe
from dual_bridge.config.saving import usable_folder
from dual_bridge.core import events
from dual_bridge.core.choices import Choices
from dual_bridge.core.compare import MERGE_STEP, MergePolicy, last_round
from dual_bridge.core.discussion import DiscussionPolicy, SingleDiscussion
from dual_bridge.core.errors import compare as compare_errors
from dual_bridge.core.errors import relay as errors
from dual_bridge.core.errors import window as window_errors
from dual_bridge.core.model import new_id
from dual_bridge.core.phrase import BridgeError, Problem, UsageError
from dual_bridge.core.plain import well_formed
from dual_bridge.core.prompt import Options, Prompt
from dual_bridge.core.recipe_course import Order
from dual_bridge.core.recipe_policy import policy_for
from dual_bridge.core.relay import SingleRelay
from dual_bridge.core.routing import PAIR, Direction, check_prompt
from dual_bridge.core.turn import Send, Turn
from dual_bridge.engine import repair
from dual_bridge.engine.bridge import Bridge, OnEvent
from dual_bridge.engine.conversation import Conversation
from dual_bridge.engine.options import SessionOptions
from dual_bridge.engine.queues import CallQueue
from dual_bridge.engine.run import Run
from dual_bridge.engine.runs import Runs
from dual_bridge.engine.settings import SessionSettings
from dual_bridge.engine.turn import TurnHandle, raise_if_not_sent
from dual_bridge.engine.window import Window
from dual_bridge.engine.windows import Moves, Windows
from dual_bridge.store.history import History, Stored
from dual_bridge.store.records import Kind


class Session:
    """Calls act in the order in which they are made, and raise BridgeError. Stop overtakes them."""

    def __init__(self, bridge: Bridge, options: SessionOptions, on_event: OnEvent | None) -> None:
        self.bridge = bridge
        self.options = options
        self._on_event = on_event
        self.settings = SessionSettings(bridge, options)
        self.windows = Windows(bridge, options, self.settings, self.emit)
        self._calls = CallQueue(lambda: check_free(self.conversation.id))
        self._runs = Runs(self.windows)

    @property
    def config(self) -> Config:
        return self.settings.config

    @property
    def conversation(self) -> Conversation:
        return self.windows.conversation

    @property
    def busy(self) -> bool:
        return bool(self.windows.handles) or self._runs.current.state == "running"

    @property
    def last_run(self) -> Run | None:
        """The last one started or restored, other than the relay of `set_relay`."""
        return self._runs.last

    async def until(self, condition: Callable[[], object]) -> None:
        await self.bridge.changes.until(condition)

    async def ready(self) -> dict[int, Problem]:
        """Wait until every window has loaded. Returns why each unusable one is so."""
        return await self.windows.problems(list(self.windows.values()), Prompt(text=""))

    async def choices(self, window: int) -> Choices:
        """What the window's chat offers for `Prompt.options`. It waits for an answer under way."""
        async with self._calls.call():
            target = self.windows.one(window)
        if problem := await target.settled():
            raise BridgeError(problem)
        return await target.queue.add(lambda: target.chat.choices()).wait()

    # Sending

    async def ask(
        self, prompt: Prompt, to: Collection[int] | None = None, *, fresh: bool = False
    ) -> list[TurnHandle]:
        """Send once the windows have loaded. If one is not ready, each gets a failed turn."""
        async with self._calls.call(may_send=True, leaves=fresh):
            prompt, targets = _checked(prompt), self.windows.named(to)
            if not self.options.independent:
                failed = await self._prepare(prompt, targets, targets if fresh else [])
                return failed or self._runs.submit(prompt, targets)
            if fresh:
                self._begin(self.options.kind, dict.fromkeys(each.number for each in targets))
            return self._runs.submit(prompt, targets)

    async def send(self, prompt: Prompt, to: Collection[int] | None = None) -> list[TurnHandle]:
        """Queue a prompt for all of its targets, or refuse it at once.

        In a discussion, one for every window reaches each in its turn, and gives no handle.
        """
        async with self._calls.call(may_send=True):
            prompt, targets = _checked(prompt), self.windows.named(to)
            if not self.options.independent:
                self.windows.check_ready(targets, prompt)
            relay, to_all = self._runs.relaying, len(targets) == len(self.windows)
            if isinstance(relay, DiscussionPolicy) and relay.active and to_all:
                relay.say(prompt)
                self._runs.sync()
                return []
            return self._runs.submit(prompt, targets)

    async def forward(self, sends: Sequence[Send]) -> list[TurnHandle]:
        """Send prompts that carry one chat's answers to another: all of them, or none."""
        async with self._calls.call(may_send=True):
            self._runs.check_consent()
            sends = [send.model_copy(update={"prompt": _checked(send.prompt)}) for send in sends]
            for send in sends:
                self.windows.check_ready([self.windows.one(send.window)], send.prompt)
                self.conversation.check_standing(send.based_on)
            relay = self._runs.relay  # which passes their answers on, if it is on
            run_id = relay.run_id if relay.active else None
            return [self.windows[send.window].submit(send, run_id=run_id) for send in sends]

    def stop(self) -> None:
        """End every turn and run now. The sites' own Stop is pressed afterwards."""
        self._calls.cancel_sends(waiting_too=True)
        self._runs.end("stopped")
        self.windows.stop()

    async def stopped(self) -> list[int]:
        """Wait for the sites' Stop. Returns the windows where it was needed and not pressed."""
        return [n for n, window in list(self.windows.items()) if not await window.stopped()]

    # Runs

    async def relay(
        self,
        prompt: Prompt,
        to: Collection[int] = (1,),
        *,
        direction: Direction = "both",
        roles: Mapping[int, str] | None = None,
        fresh: bool = False,
    ) -> Run:
        """Send a prompt, and forward each answer until none is left to forward."""
        async with self._calls.call(may_send=True, leaves=fresh):
            prompt, targets = _checked(prompt), self.windows.named(to)
            roles = self._runs.checked_roles(roles or {})
            self._runs.check_start()
            if tuple(self.windows) != PAIR:
                raise UsageError(errors.NEEDS_TWO_WINDOWS())
            moving = self.windows.named(None) if fresh else []
            raise_if_not_sent(await self._prepare(prompt, targets, moving))
            policy = SingleRelay(self._runs.rules)
            policy.start()
            policy.set_direction(direction)
            policy.set_roles(roles)
            run = self._runs.start(policy)
            self._runs.submit(prompt, targets)
            return run

    async def discuss(
        self, prompt: Prompt, *, roles: Mapping[int, str] | None = None, fresh: bool = False
    ) -> Run:
        """Have the windows discuss a prompt in turn. Each also gets what it missed before."""
        async with self._calls.call(may_send=True, leaves=fresh):
            prompt, targets = _checked(prompt), self.windows.named(None)
            roles = self._runs.checked_roles(roles or {})
            self._runs.check_start(speakers=True)
            raise_if_not_sent(await self._prepare(prompt, targets, targets if fresh else []))
            policy = SingleDiscussion(self._runs.rules, self.windows.titles)
            policy.start()
            policy.set_roles(roles)
            policy.start_from(self.conversation.turns, trio.current_time())
            policy.say(prompt)
            return self._runs.start(policy)

    async def run_recipe(
        self,
        name: str,
        prompt: Prompt,
        variables: Mapping[str, str] | None = None,
        *,
        fresh: bool = True,
        wait: bool = True,
    ) -> Run:
        """Without `wait`, a window that is not ready refuses at once, as in `send`."""
        async with self._calls.call(may_send=True, leaves=fresh):
            self._runs.check_start()
            name, recipe = find_recipe(name, self.config.paths, len(self.settings.sites))
            prompt = _checked(prompt)
            values = {key: well_formed(value) for key, value in (variables or {}).items()}
            extras = {"extras": prompt.model_copy(update={"text": ""})}
            order = Order.of(name, recipe, prompt.text, values, len(self.settings.sites))
            targets = [self.windows.one(number, free=not wait) for number in order.windows]
            absent = await self.windows.absent(prompt, targets, wait=wait) if order.members else {}
            present = [each for each in targets if each.number not in absent]
            if wait:
                raise_if_not_sent(await self._prepare(prompt, present, []))
            self.windows.check_ready(present, Prompt(text=""))
            self._leave()
            moves = self._begin("recipe", dict.fromkeys(order.windows)) if fresh else {}
            if moves and not order.members:  # a member's failed move fails its own turn
                self._calls.release()
                await self.windows.arrive(moves)
                await trio.lowlevel.checkpoint_if_cancelled()
            run = self._runs.start(policy_for(order.model_copy(update=extras), self._runs.rules))
            for handle in run.handles:
                if handle.turn.window in absent:
                    handle.cut(absent[handle.turn.window])
            return run

    async def merge(self, window: int) -> Run:
        """Have a window merge the answers to the last shared prompt."""
        async with self._calls.call(may_send=True):
            self._runs.check_consent()
            if any(each.turn.step == MERGE_STEP for each in self.windows.one(window).handles):
                raise BridgeError(compare_errors.ALREADY_MERGING(window=window))
            turns = last_round(self.conversation.turns)
            policy = MergePolicy(window, turns, self.windows.titles(), self._runs.rules)
            if isinstance(policy.reason, Problem):
                raise BridgeError(policy.reason)
            self._runs.check_start()
            return self._runs.start(policy)

    async def carry_on(self) -> Run:
        """Go on from where a run halted; at the limit, grant more forwards."""
        async with self._calls.call(may_send=True):
            self._runs.check_consent()
            self._calls.release()
            return await self._runs.carry_on()

    async def relay_from_answers(self, conversation_id: str | None = None) -> None:
        """Turn the relay on and forward the last answers, here or in a stored conversation."""
        async with self._calls.call(may_send=True, leaves=bool(conversation_id)):
            self._runs.check_start(speakers=True)
            if conversation_id:
                moves = await self._resume(conversation_id)
                self._calls.release()
                await self.windows.arrive(moves)
                await trio.lowlevel.checkpoint_if_cancelled()
            await self._runs.relay_from_answers(resumed=bool(conversation_id))

    async def set_relay(
        self,
        *,
        on: bool | None = None,
        paused: bool | None = None,
        step_mode: bool | None = None,
        direction: Direction | None = None,
        roles: Mapping[int, str] | None = None,
        in_turn: bool = False,
    ) -> None:
        """What is None stays as it is. `paused` applies to whichever run is going on."""
        async with self._calls.call(may_send=bool(on) or paused is False):
            if on:
                self._runs.check_start(speakers=True)
                self._calls.cancel_sends(waiting_too=False)
                self._runs.start_relay(in_turn=in_turn)
            elif on is False:
                self._runs.end_relay("off")
            self._runs.steer(paused, step_mode, direction, roles)

    async def resolve_forward(
        self, forward_id: str, *, skip: bool = False, text: str | None = None
    ) -> None:
        """In step mode: send the held forward (as `text`, if edited), or skip it."""
        async with self._calls.call(may_send=True):
            text = None if text is None or skip else _checked(Prompt(text=text)).text
            self._runs.relay.resolve(forward_id, skip=skip, text=text, now=trio.current_time())
            self._runs.sync()

    async def add_note(self, text: str, to: Collection[int] | None = None) -> None:
        """Join the relay's next forward to each target, marked as the person's."""
        async with self._calls.call(may_send=True):
            text = _checked(Prompt(text=text)).text
            targets = tuple(each.number for each in self.windows.named(to))
            self._runs.relaying.add_note(targets, text)
            self._runs.sync()

    # Turns that ended badly

    async def retry(self, turn_id: str) -> TurnHandle:
        async with self._calls.call(may_send=True):
            turn = await repair.find(self.windows, turn_id)
            await trio.lowlevel.checkpoint_if_cancelled()
            return repair.retry(self.windows.one(turn.window), turn)

    async def retry_window(self, window: int) -> TurnHandle:
        """Send a window's last prompt again; an opening prompt in a fresh chat."""
        async with self._calls.call(may_send=True):
            return repair.retry_last(self.windows.one(window, free=True))

    async def reread(self, turn_id: str) -> None:
        async with self._calls.call(may_send=True):
            turn = await repair.find(self.windows, turn_id)
            self._calls.release()
            await repair.reread(self.windows, turn)

    async def accept(self, turn_id: str) -> None:
        async with self._calls.call(may_send=True):
            turn = await repair.find(self.windows, turn_id)
            await trio.lowlevel.checkpoint_if_cancelled()
            repair.accept(self.windows.one(turn.window), turn)

    async def save_files(self, turn_id: str, folder: Path) -> Turn:
        """Save what the model made in an ended turn. Its notes say what became of each file."""
        async with self._calls.call():
            turn = await repair.find(self.windows, turn_id)
            window = self.windows.one(turn.window)
        return await repair.save_files(window, turn, usable_folder(folder))

    # Conversations

    async def new_conversation(
        self, conversation_id: str | None = None, addresses: Mapping[int, str | None] | None = None
    ) -> None:
        """Every chat starts afresh; or only those in `addresses` move, None meaning afresh."""
        async with self._calls.call():
            urls = dict.fromkeys(self.windows) if addresses is None else addresses
            moves = self._begin(self.options.kind, urls, conversation_id)
        await self.windows.arrive(moves)

    async def resume(self, conversation_id: str | None = None) -> None:
        """Take every chat back to a stored conversation: by its id or a prefix, else the last."""
        async with self._calls.call():
            moves = await self._resume(conversation_id)
        await self.windows.arrive(moves)

    async def _resume(self, conversation_id: str | None) -> Moves:
        stored = await self.bridge.read(lambda past: Stored.load(past, conversation_id))
        await trio.lowlevel.checkpoint_if_cancelled()
        if stored is None:
            raise BridgeError(window_errors.NOTHING_STORED())
        check_free(stored.conversation.id)
        self._leave()
        moves = self.windows.resume(stored)
        self._runs.restore(stored)
        return moves

    async def adopt(self, other: "Session", windows: Sequence[int]) -> None:
        """Go on, in a new conversation, with windows of another session. Their tabs stay open."""
        async with self._calls.call(), other._calls.call():
            sites = tuple(other.windows.one(number, free=True).site for number in windows)
            other._leave()
            self._leave()
            self.settings.sites = sites
            self._settings_changed()
            self.windows.adopt(other.windows, windows)

    # Windows and settings

    async def use_tab(self, window: int, tab_id: str) -> None:
        async with self._calls.call():
            move = self.windows.one(window, free=True).use_tab(tab_id)
        await move.wait()

    async def change_settings(self, changes: Mapping[str, object]) -> None:
        """Apply and remember settings by dotted key, all or none, for every session."""
        async with self._calls.call():
            self.windows.change_settings(changes)

    async def set_options(self, window: int, options: Options) -> None:
        """The defaults for this window's prompts. They are not saved."""
        async with self._calls.call():
            self.windows.one(window).options = options

    async def start_browser(self) -> None:
        await self.bridge.chats.start_browser()

    async def show_tab(self, window: int) -> None:
        async with self._calls.call():
            tab = self.windows.one(window).tab
        await tab.show()

    async def reload_tab(self, window: int) -> None:
        async with self._calls.call():
            tab = self.windows.one(window).tab
        await tab.reload()

    async def keep_tabs(self, windows: Collection[int]) -> None:
        """The session's own tabs of these windows, and of no others, stay open at the end."""
        async with self._calls.call():
            for number, window in self.windows.items():
                window.placement = replace(window.placement, keep=number in windows)
                if window.is_tab:
                    window.tab.keep_tab(number in windows)

    def announce(self) -> None:
        """Emit how everything stands."""
        self.emit(events.ConversationOpened(conversation_id=self.conversation.id))
        for window in self.windows.values():
            window.announce()
        self._runs.sync(again=True)

    def emit(self, event: events.Event) -> None:
        """The front end hears of it first, and the runs react before anything else can happen."""
        self.bridge.deliver(self._on_event, event)
        self._runs.react(event)

    async def _prepare(
        self, prompt: Prompt, targets: Sequence[Window], fresh: Sequence[Window]
    ) -> list[TurnHandle]:
        """Wait until the targets can take the prompt. If one cannot, return their failed turns."""
        problems = await self.windows.problems(targets, prompt)
        if fresh and not problems:
            await trio.lowlevel.checkpoint_if_cancelled()
            moves = self._begin(self.options.kind, dict.fromkeys(each.number for each in fresh))
            problems = await self.windows.failures(moves)
            problems = problems or await self.windows.problems(targets, prompt)
        await trio.lowlevel.checkpoint_if_cancelled()
        return self.windows.refuse(prompt, targets, problems) if problems else []

    def _leave(self) -> None:
        """End all that belongs to the open conversation."""
        self._calls.cancel_sends(waiting_too=False)
        self._runs.end("off")
        for number in self.windows:
            self._runs.relay.forget(number)
        if self.windows.handles:
            self.windows.stop()

    def _begin(self, kind: Kind, urls: Mapping[int, str | None], id_: str | None = None) -> Moves:
        """The id that the caller chose goes to the first conversation with turns."""
        for number in urls:
            self.windows.one(number)
        self._leave()
        unused = (
            not self.conversation.turns and self.conversation.id == self.options.conversation_id
        )
        return self.windows.begin(id_ or (self.conversation.id if unused else new_id()), kind, urls)

    def _settings_changed(self) -> None:
        self.settings.refresh()
        self.emit(events.SettingsChanged(settings=self.config.settings.model_dump()))
        self._runs.settings_changed()

    async def _open(self) -> None:
        options, stored = self.options, None
        self.bridge.on_settings.append(self._settings_changed)
        self.bridge.nursery.start_soon(self._runs.drive)
        if options.reopen and (options.conversation_id or self.settings.stores):
            try:
                stored = await self.bridge.read(lambda h: Stored.load(h, options.conversation_id))
            except BridgeError as error:
                if options.conversation_id:
                    raise
                self.emit(events.Error(problem=error.problem))
        if stored and not options.conversation_id and is_held_elsewhere(stored.conversation.id):
            stored = None
        self.windows.open(stored)
        self.announce()
        if stored:
            self._runs.restore(stored)
        if self.settings.stores:
            self.bridge.history.write("", History.check)  # or the first send waits for the file

    async def _close(self) -> None:
        self.bridge.on_settings.remove(self._settings_changed)
        self._calls.cancel_sends(waiting_too=True)
        self._runs.close()
        await self.windows.close()


@asynccontextmanager
async def open_session(
    bridge: Bridge, options: SessionOptions | None = None, on_event: OnEvent | None = None
) -> AsyncIterator[Session]:
    """At the end, open turns are cut and stored, and the session's own tabs are closed."""
    session = Session(bridge, options or SessionOptions(), on_event)
    try:
        await session._open()
        yield session
    finally:
        await session._close()


def _checked(prompt: Prompt) -> Prompt:
    check_prompt(prompt.text)
    return prompt.model_copy(update={"text": well_formed(prompt.text)})
