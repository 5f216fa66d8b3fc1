"""One `ask` or `run`, and the session that it works in. Both outlive the call that began them."""

import math
from collections.abc import Awaitable, Callable, Iterable

import trio

from dual_bridge import engine
from dual_bridge.client.bridge import BridgeClient
from dual_bridge.client.session import SessionClient
from dual_bridge.core import events
from dual_bridge.core.phrase import Note
from dual_bridge.mcp.report import Report

Started = list[engine.TurnHandle] | engine.Run
Start = Callable[[SessionClient], Awaitable[Started]]

IDLE_S = 600


class HeldSession:
    """Its tabs stay open for a while: for a follow-up, and for the person to log in."""

    session: SessionClient

    def __init__(self) -> None:
        self.notes: list[Note] = []  # of the present job
        self.in_place = False  # its tabs are known to show the conversation
        self._scope = trio.CancelScope()

    async def hold(
        self,
        bridge: BridgeClient,
        options: engine.SessionOptions,
        task_status: trio.TaskStatus[None],
    ) -> None:
        with self._scope:
            async with bridge.open(options, self._on_event) as self.session:
                task_status.started()
                await trio.sleep_forever()

    @property
    def is_open(self) -> bool:
        return not self._scope.cancel_called

    def close_in(self, seconds: float) -> None:
        self._scope.deadline = trio.current_time() + seconds

    def _on_event(self, event: events.Event) -> None:
        match event:
            case events.Notice(note=note) | events.Error(problem=note):
                self.notes.append(note)
            case events.ChatSwitched():
                self.in_place = False


class Job:
    def __init__(self, id_: str, held: HeldSession, notes: Iterable[Note]) -> None:
        self.id, self.held = id_, held
        self.answered = trio.Event()
        self.ended = trio.Event()  # later: the chats have their addresses, and Stop is pressed
        self._notes = held.notes = list(notes)
        self._started: Started | None = None
        self._refused: Report | None = None
        self._starting = trio.CancelScope()
        held.close_in(math.inf)

    async def work(self, start: Start) -> None:
        session = self.held.session
        try:
            with self._starting:
                self._started = await start(session)
        except Exception as error:  # a fault of one job must not end the server
            turns = error.turns if isinstance(error, engine.NotSent) else ()
            self._refused = Report(self.id, "failed", turns, notes=[engine.problem_of(error)])
        if isinstance(self._started, engine.Run):
            await self._started.wait()
        elif self._started:
            self.held.in_place = True
            for handle in self._started:
                await handle.wait()
        self.answered.set()
        await session.addresses()  # or the conversation could not be continued later
        await session.engine.stopped()
        self.held.close_in(IDLE_S)
        self.ended.set()

    def stop(self) -> None:
        if not self.ended.is_set():
            self._starting.cancel()
            self.held.session.stop_now()

    def report(self) -> Report:
        """As of now: a site may still withdraw an answer after its end."""
        started = self._started
        if isinstance(started, engine.Run):
            turns = [handle.turn for handle in started.handles]
            state = started.state if self.answered.is_set() else "running"
            notes = [*self._notes, *filter(None, [started.reason])]
            return Report(self.id, state, turns, started.result, notes)
        if started:
            return Report.of_turns(self.id, [handle.turn for handle in started], self._notes)
        return self._refused or Report(self.id, "stopped" if self.answered.is_set() else "running")
