"""The engine: takes commands, and answers each with an event."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

import trio

from dual_bridge.config.config import Config
from dual_bridge.core import commands
from dual_bridge.core.errors import window as errors
from dual_bridge.core.events import Accepted, ConsentRequired, Event
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.recipe_course import Order
from dual_bridge.engine import conversation
from dual_bridge.engine.compare import Comparison
from dual_bridge.engine.compare_handover import adopt
from dual_bridge.engine.conversation import Conversations, Move, Stored
from dual_bridge.engine.hub import Hub, problem_of
from dual_bridge.engine.options import Chats, EngineOptions, OpenChats
from dual_bridge.engine.recipes.runner import Runner
from dual_bridge.engine.record import Record
from dual_bridge.engine.relay import Relay
from dual_bridge.engine.repair import Repair
from dual_bridge.engine.settings import LiveSettings
from dual_bridge.engine.windows import RefusedBy, Windows
from dual_bridge.store.history import History

invalid_log = logging.getLogger("bridge.invalid")

Later = Callable[[], Awaitable[None]]  # the part of a command that takes time


class Engine:
    """`send` does at once all that need not wait, so commands act in order and none delays Stop."""

    def __init__(
        self, hub: Hub, chats: Chats, options: EngineOptions, nursery: trio.Nursery
    ) -> None:
        self.hub = hub
        self.windows = Windows(hub, chats, options, nursery)
        self.conversations = Conversations(hub, self.windows)
        self.settings = LiveSettings(hub, self.windows, nursery)
        self._repair = Repair(hub, self.windows)
        self.relay = Relay(hub, self.windows, self._repair)
        self.recipes = Runner(hub, self.windows, self._repair, nursery)
        self.comparison = Comparison(hub, self.windows)
        hub.watchers += [self._repair, self.relay, self.comparison]
        self._chats = chats
        self._options = options
        self._nursery = nursery
        self._may_send: set[trio.CancelScope] = set()  # commands under way that Stop must end
        self._stored: Stored | None = None

    def send(self, command: commands.Command) -> None:
        try:
            if self._needs_consent(command) and not self.hub.config.settings.relay.consent:
                self.hub.emit(ConsentRequired(command_id=command.id))
            elif later := self._obey(command):
                scope = trio.CancelScope()
                if isinstance(command, commands.ActOnTurn | commands.CarryOn | commands.RunRecipe):
                    self._may_send.add(scope)
                self._nursery.start_soon(self._finish, command, later, scope)
            else:
                self.hub.emit(Accepted(command_id=command.id))
        except Exception as error:
            self._refuse(error, getattr(command, "id", None))

    def reopen(self, stored: Stored) -> None:
        """Go on in a stored conversation, and offer to carry on whatever halted in it."""
        self.conversations.reopen(stored)
        self._restore(stored)

    def _needs_consent(self, command: commands.Command) -> bool:
        starts = isinstance(command, commands.SetRelay) and bool(command.on)
        passing = commands.RunRecipe | commands.CarryOn | commands.MergeAnswers
        return starts or isinstance(command, passing)

    def _obey(self, command: commands.Command) -> Later | None:
        match command:
            case commands.StopGeneration():
                self._halt()
                self.recipes.stop()
                self.relay.finish("stopped")
                self.windows.stop()
            case commands.SendPrompt(targets=targets, text=text):
                self.windows.send(targets, text, command.id)
            case commands.RequestStatus():
                self._announce()
            case commands.SetRelay():
                self._steer(command)
            case commands.RunRecipe():
                return self._run_recipe(command)
            case commands.ResolveForward():
                self.relay.resolve(command)
            case commands.AddRelayNote(targets=targets, text=text):
                self.relay.add_note(targets, text)
            case commands.CarryOn():
                return self._carry_on
            case commands.ActOnTurn():
                return partial(self._act, command)
            case commands.OpenConversation(conversation_id=None):
                self._leave()
                move = self.conversations.fresh(self.windows.values(), self._options.kind)
                return partial(self._arrive, move)
            case commands.OpenConversation():
                return partial(self._resume, command.conversation_id)
            case commands.ChangeSettings(changes=changes):
                self._change(dict(changes))
            case commands.AssignWindow():
                return self._assign(command)
            case commands.MergeAnswers(window=number):
                self.comparison.merge(number)
            case commands.RetryWindow(window=number):
                self.comparison.retry(number)
            case commands.KeepTabs(windows=numbers):
                self.comparison.keep(numbers)
            case commands.AdoptChats(chats=handed):
                self._leave()
                adopt(self.hub, self.windows, handed)
            case commands.StartBrowser():
                return self._chats.start_browser
            case commands.ShowTab(window=number):
                return self.windows.named([number])[0].tab.show
            case commands.ReloadTab(window=number):
                return self.windows.named([number])[0].tab.reload
            case _:
                invalid_log.warning("dropped a %s", type(command).__name__)
                raise BridgeError(errors.BAD_COMMAND())
        return None

    async def _finish(
        self, command: commands.Command, later: Later, scope: trio.CancelScope
    ) -> None:
        try:
            with scope:
                await trio.lowlevel.checkpoint_if_cancelled()
                await later()
        except Exception as error:
            self._refuse(error, command.id)
        else:
            self.hub.emit(Accepted(command_id=command.id))
        self._may_send.discard(scope)

    def _refuse(self, error: Exception, command_id: str | None = None) -> None:
        window = error.window if isinstance(error, RefusedBy) else None
        where = {"window": window.number, "site": window.site} if window else {}
        self.hub.report(problem_of(error), command_id=command_id, **where)

    def _halt(self) -> None:
        self._stored = None
        for scope in self._may_send:
            scope.cancel()

    def _leave(self) -> None:
        """End all that belongs to the open conversation."""
        self._halt()
        self.recipes.stop()
        self.relay.finish("off")
        for number in self.windows:
            self.relay.policy.forget(number)
        if self.windows.tickets:
            self.windows.stop()

    async def _arrive(self, move: Move) -> None:
        failures = await move.failures()
        for failure in failures[:-1]:
            self._refuse(failure)
        if failures:
            raise failures[-1]

    async def _resume(self, conversation_id: str | None) -> None:
        stored = await self._load(conversation_id)
        if stored:
            self._leave()
            move = self.conversations.resume(stored)
            self._restore(stored)
            await self._arrive(move)

    async def _load(self, conversation_id: str | None) -> Stored | None:
        return await self.hub.record.read(lambda past: conversation.load(past, conversation_id))

    def _restore(self, stored: Stored) -> None:
        self.relay.restore(stored.in_order, stored.backlog)
        self.recipes.restore(stored)
        if self.relay.policy.can_carry_on or self.recipes.current:
            self._stored = stored

    async def _carry_on(self) -> None:
        if self._stored and (self.recipes.current or self.relay.policy.can_carry_on):
            await self.conversations.return_to(self._stored)
            await trio.lowlevel.checkpoint_if_cancelled()
        self._stored = None
        await (self.recipes.current or self.relay).carry_on()

    def _steer(self, command: commands.SetRelay) -> None:
        if command.on:
            self.recipes.check_idle()
            self.recipes.stop()
            self._halt()
        if (run := self.recipes.current) and command.paused is not None:
            run.pause() if command.paused else run.resume()
        else:
            self.relay.steer(command)

    def _run_recipe(self, command: commands.RunRecipe) -> Later:
        order = self.recipes.order(command)
        self._leave()
        windows = self.windows.named(order.recipe.windows)
        move = self.conversations.fresh(windows, "recipe") if command.fresh else Move()
        return partial(self._start_recipe, order, move)

    async def _start_recipe(self, order: Order, move: Move) -> None:
        await move.wait()
        await trio.lowlevel.checkpoint_if_cancelled()
        self.recipes.start(order)

    async def _act(self, command: commands.ActOnTurn) -> None:
        turn = await self._repair.find(command.turn_id)
        await trio.lowlevel.checkpoint_if_cancelled()
        if command.action == "retry":
            self._repair.retry(turn)
        elif command.action == "accept":
            self._repair.accept(turn)
        else:
            await self._repair.reread(turn)

    def _assign(self, command: commands.AssignWindow) -> Later | None:
        window = self.windows.check_free(command.window)
        if command.site is not None:
            sites = [each.site for each in self.windows.values()]
            sites[window.number - 1] = command.site
            self._change({"windows": sites})
        if command.tab_id is None:
            return None
        return self.windows[window.number].use_tab(command.tab_id)

    def _change(self, changes: dict[str, object]) -> None:
        self.settings.change(changes)
        self.relay.reconfigure()
        if not self.hub.config.settings.relay.consent:
            self.recipes.stop()

    def _announce(self) -> None:
        self.conversations.announce()
        for window in self.windows.values():
            window.announce()
        self.relay.announce()
        if self.recipes.current:
            self.recipes.current.announce()

    async def _start(self) -> None:
        stored = None
        try:
            if self._options.reopen and self.hub.config.settings.history.enabled:
                stored = await self._load(None)
        except BridgeError as error:
            self._refuse(error)
        if stored:
            self.hub.conversation_id = stored.conversation.id
        self.conversations.announce()
        self.windows.start()
        self.relay.announce()
        if stored:
            self.reopen(stored)
        self.hub.record.prepare()
        self._nursery.start_soon(self.relay.run)

    async def _close(self) -> None:
        self._halt()
        if (run := self.recipes.current) and run.state == "running":
            run.pause()  # stored as halted, so that it can be carried on
        self.hub.watchers.clear()
        self.relay.close()
        self.windows.close()
        for window in self.windows.values():
            await window.closed()
        await self.settings.saved()


def _default_chats() -> OpenChats:
    from dual_bridge.chats.source import open_chats  # slow to import, and tests bring their own

    return open_chats


@asynccontextmanager
async def open_engine(
    config: Config, emit: Callable[[Event], None], options: EngineOptions | None = None
) -> AsyncIterator[Engine]:
    """`emit` is called for every event, in order, and must not block."""
    options = options or EngineOptions()
    record = Record(History.of(config), options.kind)
    hub = Hub(config, emit, record)
    record.on_problem = hub.report
    failure: Exception | None = None  # kept out of the nurseries, which would wrap it in groups
    async with (
        record.running(),
        (options.chats or _default_chats())(config) as chats,
        trio.open_nursery() as nursery,
    ):
        engine = Engine(hub, chats, options, nursery)
        try:
            await engine._start()
            yield engine
        except Exception as error:
            failure = error
        finally:
            await engine._close()
        nursery.cancel_scope.cancel()
    if failure:
        raise failure
