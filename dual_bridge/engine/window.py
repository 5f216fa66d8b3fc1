"""A window: one chat, and the turns that are under way in it."""

import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

import trio

from dual_bridge.chats import chat as updates
from dual_bridge.chats.chat import Chat, ConversationRef, TabChat
from dual_bridge.core import events
from dual_bridge.core.errors import history as history_errors
from dual_bridge.core.errors import window as errors
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.status import ChatState, ChatStatus
from dual_bridge.core.turn import Answer, Source, Turn, TurnState
from dual_bridge.engine import interrupted
from dual_bridge.engine.hub import Hub, problem_of
from dual_bridge.engine.lane import Lane
from dual_bridge.engine.memory import Memory, exchanges_of
from dual_bridge.engine.readiness import PASSING, why_too_long, why_unusable
from dual_bridge.engine.ticket import Ticket

STOP_DEADLINE_S = 5
LAST_STOP_S = 2
LASTING_URL_S = 3  # a new conversation has a temporary address at first

_CUT_BY_CLOSING = {
    TurnState.SENT: history_errors.CUT_AFTER_SEND,
    TurnState.GENERATING: history_errors.CUT_IN_ANSWER,
}


class Window:
    def __init__(self, number: int, site: str, chat: Chat, hub: Hub) -> None:
        self.number = number
        self.site = site
        self.chat = chat
        self.memory = Memory()
        self.last_change = trio.current_time()  # the chat's last sign of life
        self.interrupted: Turn | None = None  # by the end of the last bridge
        self._rejoined_as: str | None = None
        self._owes_fresh = False  # a new chat was asked for, and could not be started then
        self._hub = hub
        self._tickets: dict[str, Ticket] = {}
        self.lane = Lane(hub, self._press_stop)
        self._without_url: deque[Turn] = deque(maxlen=50)
        self._url_due = 0.0  # a temporary chat never gets one
        self._scope = trio.CancelScope()
        self._closed = trio.Event()

    @property
    def status(self) -> ChatStatus:
        if self.lane.closed:
            title = self.chat.status.title
            return ChatStatus(title=title, state=ChatState.ERROR, problem=self.lane.closed)
        return self.chat.status

    @property
    def tickets(self) -> list[Ticket]:
        """The turns that have not ended, oldest first."""
        return list(self._tickets.values())

    @property
    def busy(self) -> bool:
        return self.lane.busy or self._answering()

    @property
    def tab(self) -> TabChat:
        if not isinstance(self.chat, TabChat):
            raise BridgeError(errors.NOT_A_TAB(window=self.number))
        return self.chat

    def refusal(self, prompt: str) -> Problem | None:
        """Why a message cannot even be queued. A page that we ourselves load is no reason."""
        status = self.status
        passing = self.lane.busy and status.state in PASSING
        return (None if passing else why_unusable(status)) or why_too_long(prompt, status)

    def submit(
        self,
        prompt: str,
        *,
        typed_as: str | None = None,
        replaces: str | None = None,
        refused: Problem | None = None,
        **fields: Any,
    ) -> Ticket:
        """Queue a prompt: the way in for every send. With `refused` it fails at once."""
        ticket = self._begin(prompt, fields, typed_as, replaces)
        if problem := refused or self.lane.closed:
            ticket.cut(problem)
        else:
            self.lane.add(lambda: self._deliver(ticket))
        return ticket

    async def ask(self, prompt: str, **fields: Any) -> Turn:
        """Send and wait for the end. Cancelling stops this turn, and no other."""
        ticket = self.submit(prompt, **fields)
        try:
            return await ticket.wait()
        finally:
            if not ticket.ended:
                if ticket.sent:
                    self.lane.stop_first()
                ticket.stop()

    def stop(self) -> None:
        """End every turn at once. The site's own stop is pressed before anything else is done."""
        self.lane.stop_first()
        for ticket in self.tickets:
            ticket.stop()

    def start_opening(self, conversation: ConversationRef | None) -> Callable[[], Awaitable[None]]:
        """Queue the move to a conversation now; the result waits for it."""

        async def move() -> None:
            try:
                if isinstance(self.chat, TabChat) and (problem := await self.settled()):
                    raise BridgeError(problem)
                self._without_url.clear()
                self.interrupted = None
                await self.chat.open(conversation)
            except BridgeError as error:
                self._owes_fresh = conversation is None
                self._fail_unsent(error.problem)
                raise
            self._owes_fresh = False
            if conversation is None or conversation.exchanges:
                self.memory = Memory(conversation.exchanges if conversation else ())

        return self.lane.call(move)

    async def open(self, conversation: ConversationRef | None) -> None:
        await self.start_opening(conversation)()

    def use_tab(self, tab_id: str) -> Callable[[], Awaitable[None]]:
        """Queue the move to a tab now; the result waits for it."""
        tab, current = self.tab, self.status.tab
        if current is None or current.id != tab_id:
            self._switched()
        return self.lane.call(lambda: tab.use_tab(tab_id))

    async def settled(self) -> Problem | None:
        """Wait while the chat is loading; then say why it cannot be used, if so."""
        seconds = self._hub.config.settings.timeouts.connect_s
        with trio.move_on_after(seconds):
            await self._hub.until(lambda: self.status.state not in PASSING)
            return why_unusable(self.status)
        return self.status.problem or errors.NEVER_READY(
            site=self.status.title, seconds=round(seconds)
        )

    def patience(self, since: float) -> float:
        """Until when someone who began to wait at `since` puts up with a busy chat."""
        timeouts = self._hub.config.settings.timeouts
        return min(max(since, self.last_change) + timeouts.generation_s, since + timeouts.turn_s)

    async def lasting_url(self) -> str | None:
        """The conversation's address, waiting a little for one that the site is about to give."""
        profile = self._hub.config.profiles.get(self.site)
        if self._owed_a_url and profile and profile.conversation_path and not self.status.guest:
            with trio.move_on_at(self._url_due):
                await self._hub.until(lambda: not self._without_url)
        return self.status.url

    @property
    def _owed_a_url(self) -> bool:
        return any(turn.state is TurnState.COMPLETED for turn in self._without_url)

    def announce(self) -> None:
        self._announce(self.status)

    async def run(self) -> None:
        """Until `close`. A fault in here ends this window's turns, and touches no other."""
        try:
            with self._scope:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self.chat.run)
                    nursery.start_soon(self._listen)
                    nursery.start_soon(self.lane.run, self._scope)
        except Exception as error:
            was_closed, problem = self.lane.closed, problem_of(error)
            self.lane.close(problem)
            for ticket in self.tickets:
                ticket.cut(problem)
            if not was_closed:
                self.announce()
        finally:
            self._closed.set()

    def close(self) -> None:
        """End its turns now. A Stop that is on its way to the site gets a moment to arrive."""
        for ticket in self.tickets:
            ticket.cut(_CUT_BY_CLOSING.get(ticket.turn.state, history_errors.CUT_BEFORE_SEND)())
        self.lane.close(history_errors.CUT_BEFORE_SEND())
        self._scope.deadline = trio.current_time() + (LAST_STOP_S if self.lane.stopping else 0)

    async def closed(self) -> None:
        await self._closed.wait()

    async def _deliver(self, ticket: Ticket) -> None:
        if ticket.ended:
            return
        with ticket.scope:
            try:
                problem = await self._ready() or why_too_long(ticket.turn.prompt.text, self.status)
                if self._owes_fresh and not problem:
                    await self._start_owed_chat()
                await trio.lowlevel.checkpoint_if_cancelled()
                if problem:
                    ticket.cut(problem)
                else:
                    await ticket.send()
            except Exception as error:
                ticket.cut(problem_of(error))

    async def _start_owed_chat(self) -> None:
        self._without_url.clear()
        await self.chat.open(None)
        self._owes_fresh, self.memory = False, Memory()

    async def _ready(self) -> Problem | None:
        since = trio.current_time()
        while not (problem := await self.settled()) and self._answering():
            if trio.current_time() >= self.patience(since):
                return errors.STILL_BUSY(site=self.status.title)
            with trio.move_on_at(self.patience(since)):
                await self._hub.changed()
        return problem

    def _answering(self) -> bool:
        return self.status.state is ChatState.GENERATING or any(t.sent for t in self.tickets)

    async def _press_stop(self) -> None:
        with trio.move_on_after(STOP_DEADLINE_S):
            try:
                await self.chat.stop()
            except Exception as error:
                self._hub.report(problem_of(error), window=self.number, site=self.site)

    def _begin(
        self,
        prompt: str,
        fields: dict[str, Any],
        typed_as: str | None = None,
        replaces: str | None = None,
    ) -> Ticket:
        hub = self._hub
        turn = Turn(
            **{"source": Source.USER_UI, "run_id": hub.run_id, **fields},
            conversation_id=hub.conversation_id,
            window=self.number,
            site=self.site,
            prompt=Prompt(text=prompt),
            answer=Answer(capture=self.status.capture),
            created_at=time.time(),
        )
        ticket = self._tickets[turn.id] = Ticket(turn, hub, self.chat, self._ended, typed_as)
        hub.publish(events.PromptObserved, turn)
        for watcher in hub.watchers:
            watcher.turn_began(turn, replaces)
        return ticket

    def _ended(self, turn: Turn) -> None:
        ticket = self._tickets.pop(turn.id)
        if ticket.sent and not ticket.left_behind and turn.url is None:
            if not self._owed_a_url:
                self._url_due = trio.current_time() + LASTING_URL_S
            self._without_url.append(turn)
        self._conclude(turn)

    def amend(self, turn: Turn) -> None:
        """Replace an ended turn by what was accepted, or read again."""
        amended = (turn if old.id == turn.id else old for old in self._without_url)
        self._without_url = deque(amended, self._without_url.maxlen)
        self._hub.publish(events.TurnChanged, turn)
        self._conclude(turn)

    def _conclude(self, turn: Turn) -> None:
        if turn.sent_at is not None:
            self.interrupted = None
        self.memory.extend(exchanges_of([turn]))
        for watcher in self._hub.watchers:
            watcher.turn_ended(turn)

    async def _listen(self) -> None:
        async for update in self.chat.updates:
            self.last_change = trio.current_time()
            if not self.lane.closed:
                self._take(update)

    def _take(self, update: updates.ChatUpdate) -> None:
        match update:
            case updates.StatusChanged(status):
                self._announce(status)
                if status.url:
                    self._place(status.url)
            case updates.Preview(turn_id, answer) if turn_id in self._tickets:
                self._tickets[turn_id].preview(answer)
            case updates.TypedInTab():
                cut = self.interrupted
                if cut and interrupted.is_joined(cut, update, self.status.url):
                    self._rejoined_as = update.turn_id
                else:
                    self._mirror(update)
            case updates.TabTurnEnded(turn_id, outcome) if turn_id == self._rejoined_as:
                cut, self.interrupted = self.interrupted, None
                if cut and (whole := interrupted.finished(cut, outcome, self.status.url)):
                    self.amend(whole)
            case updates.TabTurnEnded(turn_id, outcome) if turn_id in self._tickets:
                self._tickets[turn_id].end(outcome)
            case updates.Switched():
                self._switched()
            case updates.Transcript(url, exchanges):
                # A page may hold only the last few turns, so what we saw ourselves counts first.
                if not self.memory:
                    self.memory.extend(exchanges)
                self._hub.emit(
                    events.TabTranscript(
                        window=self.number, site=self.site, url=url, exchanges=exchanges
                    )
                )

    def _place(self, url: str) -> None:
        """Give the conversation's address to the turns that were made before it had one."""
        for ticket in self.tickets:
            if ticket.sent and not ticket.left_behind and ticket.turn.url is None:
                ticket.turn = ticket.turn.model_copy(update={"url": url})
                self._hub.record.save(ticket.turn)
        while self._without_url:
            turn = self._without_url.popleft().model_copy(update={"url": url})
            self._hub.publish(events.TurnChanged, turn)
            for watcher in self._hub.watchers:
                watcher.turn_placed(turn)

    def _mirror(self, typed: updates.TypedInTab) -> None:
        self._owes_fresh = False  # the person goes on in this one
        fields = {
            "id": typed.turn_id,
            "source": Source.USER_CHAT_TAB,
            "state": TurnState.GENERATING,
            "sent_at": time.time(),
            "url": self.status.url,
            "run_id": None if typed.joined else self._hub.run_id,
        }
        self._begin(typed.prompt, fields)

    def _switched(self) -> None:
        self.memory, self.interrupted, self._owes_fresh = Memory(), None, False
        self._without_url.clear()
        for ticket in self.tickets:
            ticket.left_behind = True
        for watcher in self._hub.watchers:
            watcher.chat_switched(self.number)
        self._fail_unsent(errors.CHAT_SWITCHED(window=self.number))

    def _fail_unsent(self, problem: Problem) -> None:
        """They were meant for a conversation that is not the open one."""
        for ticket in self.tickets:
            if not ticket.sent:
                ticket.cut(problem)

    def _announce(self, status: ChatStatus) -> None:
        self._hub.emit(events.TabStatus(window=self.number, site=self.site, status=status))
