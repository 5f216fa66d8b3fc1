"""A window: one chat at a time, and the turns that are under way in it."""

import math
import re
import time
from dataclasses import replace
from functools import partial
from typing import Any

import trio

from dual_bridge.chats import chat as updates
from dual_bridge.chats.chat import Chat, ConversationRef, Placement, TabChat, until_loaded
from dual_bridge.chats.conversation_lock import check_free
from dual_bridge.config.fitting import fitted
from dual_bridge.core import events
from dual_bridge.core.errors import history as history_errors
from dual_bridge.core.errors import window as errors
from dual_bridge.core.notes import window as notes
from dual_bridge.core.phrase import BridgeError, Note, Problem
from dual_bridge.core.prompt import Options, Prompt
from dual_bridge.core.status import ChatState, ChatStatus
from dual_bridge.core.turn import Answer, Outcome, Send, Source, Turn, TurnState
from dual_bridge.engine.bridge import Bridge
from dual_bridge.engine.conversation import Conversation, TurnEntry, WindowContext
from dual_bridge.engine.errors import WindowError, problem_of
from dual_bridge.engine.queues import ChatJob, ChatQueue
from dual_bridge.engine.turn import TurnHandle

STOP_DEADLINE_S = 5
LAST_STOP_S = 2
LASTING_URL_S = 3  # a new conversation has a temporary address at first
RESTART_AFTER_S = 5

_NO_FREE_TAB = ("TAB_IN_USE", "TAB_NOT_FOUND", "SECOND_TAB_NEEDED")
_CUT_BY_CLOSING = {
    TurnState.SENT: history_errors.CUT_AFTER_SEND,
    TurnState.GENERATING: history_errors.CUT_IN_ANSWER,
}


class Window:
    """It outlives its chats. Setting `conversation` and `number` moves it to another session."""

    def __init__(
        self,
        number: int,
        site: str,
        placement: Placement,
        conversation: Conversation,
        bridge: Bridge,
    ) -> None:
        self.number, self.site, self.placement = number, site, placement
        self.conversation = conversation
        self.options = Options()  # for what a prompt leaves unset; the settings' come after
        self.chat = bridge.chats.create(site, placement)
        self.queue = ChatQueue(bridge.changes)
        self.last_change = trio.current_time()  # the chat's last sign of life
        self.closed = trio.Event()
        self._bridge = bridge
        self._handles: list[TurnHandle] = []
        self._rejoined_as: str | None = None
        self._owes_fresh = False  # a new chat was asked for, and could not be started then
        self._stopping: ChatJob[bool] | None = None
        self._to_stop: list[tuple[Conversation, TurnEntry]] | None = None  # until the press begins
        self._url_due = math.inf  # a temporary chat never gets one
        self._scope, self._chat_scope = trio.CancelScope(), trio.CancelScope()
        bridge.nursery.start_soon(self._run)

    @property
    def context(self) -> WindowContext:
        return self.conversation.contexts[self.number]

    @property
    def status(self) -> ChatStatus:
        status = self.chat.status
        if self.queue.problem:
            return ChatStatus(title=status.title, state=ChatState.ERROR, problem=self.queue.problem)
        if self._needs_own_tab(status):
            return ChatStatus(title=status.title, state=ChatState.LOADING)
        return status

    @property
    def handles(self) -> list[TurnHandle]:
        """The turns that have not ended, oldest first."""
        self._handles = [handle for handle in self._handles if not handle.ended]
        return list(self._handles)

    @property
    def busy(self) -> bool:
        return self.queue.busy or self._answering()

    @property
    def is_tab(self) -> bool:
        return isinstance(self.chat, TabChat)

    @property
    def tab(self) -> TabChat:
        if not isinstance(self.chat, TabChat):
            raise BridgeError(errors.NOT_A_TAB(window=self.number))
        return self.chat

    def error(self, problem: Problem) -> WindowError:
        return WindowError(problem, self.number, self.site)

    def refusal(self, prompt: Prompt) -> Problem | None:
        """Why a prompt cannot even be queued. A page that we ourselves load is no reason."""
        status = self.status
        if self.queue.busy and status.passing:
            return None
        found = status.obstacle or fitted(prompt, status)
        return found if isinstance(found, Problem) else None

    def submit(
        self,
        send: Send,
        *,
        replaces: str | None = None,
        refused: Problem | None = None,
        **more: Any,
    ) -> TurnHandle:
        """Queue a prompt: the way in for every send. With `refused` it fails at once."""
        fields = {name: value for name, value in send if name not in ("window", "based_on")}
        defaults = self._bridge.config.settings.options.get(self.site, Options())
        fields["prompt"] = send.prompt.with_defaults(self.options.over(defaults))
        fields["forwarded_from"] = self.conversation.authors(send.based_on)
        handle = self._begin(fields | more, replaces)
        handle.entry.based_on = send.based_on
        if problem := refused or self.queue.problem:
            handle.cut(problem)
        else:
            self.queue.add(partial(self._deliver, handle))
        return handle

    def stop(self) -> None:
        """End every turn at once. The site's own Stop is pressed before anything else is done."""
        self._press_stop()
        for handle in self.handles:
            handle.stop()

    async def stopped(self) -> bool:
        """Wait for the last Stop. False if the site had a turn, and its Stop was not pressed."""
        try:
            return not self._stopping or await self._stopping.wait()
        except BridgeError:
            return False

    def open(self, to: ConversationRef | None, *, insist: bool = False) -> ChatJob[None]:
        """Queue the move to a conversation. `insist` loads it in an unusable tab too."""

        async def move() -> None:
            try:
                if self.is_tab and not insist and (problem := await self.settled()):
                    raise BridgeError(problem)
                await self._open(to)
            except BridgeError as error:
                self._owes_fresh = to is None
                self._fail_unsent(error.problem)
                raise

        return self.queue.add(move)

    def give_context(self) -> None:
        """An API remembers nothing, so it is told what its window has seen."""
        if not self.is_tab:
            self.queue.add(lambda: self._open(ConversationRef(exchanges=self.context.exchanges())))

    def use_tab(self, tab_id: str) -> ChatJob[None]:
        tab, current = self.tab, self.status.tab
        if current is None or current.id != tab_id:
            self._switched()
        return self.queue.add(partial(tab.use_tab, tab_id))

    def replace_chat(self, site: str, placement: Placement) -> None:
        """What is queued goes to the new chat. A Stop for the old one gets a moment to arrive."""
        self.chat = self._bridge.chats.create(site, placement)
        if site != self.site:
            self.options = self.options.for_any_site
        self.site, self.placement, self.queue.problem = site, placement, None
        self._end_after_stop(self._chat_scope)
        self._chat_scope = trio.CancelScope()
        if not self.is_tab and self.context.exchanges():
            self.give_context()
        self.announce()

    def amend(self, turn: Turn) -> None:
        """Give an ended turn another outcome, everywhere."""
        entry = self.context.entries.get(turn.id) or TurnEntry(turn)
        old, completed = entry.turn, TurnState.COMPLETED
        same = (old.state, old.answer.text) == (turn.state, turn.answer.text) and old is not turn
        withdrawn = old.state is completed and old is not turn and not same
        if self.context.interrupted and self.context.interrupted.id == turn.id:
            self.context.interrupted, entry.seen = None, True
        if same:
            self.conversation.publish(entry, turn, events.TurnChanged)
            return
        if withdrawn:
            self.give_context()
        self.conversation.publish(entry, turn, events.TurnAmended, withdrawn=withdrawn)

    def complete(self, turn: Turn, outcome: Outcome) -> None:
        """Amend a turn that broke off with the whole answer that its tab shows."""
        kept = {
            "reasoning": outcome.reasoning or turn.answer.reasoning,
            "model": outcome.model or turn.answer.model,
        }
        self.amend(turn.with_outcome(outcome.model_copy(update=kept)))

    async def settled(self) -> Problem | None:
        """Wait while the chat is loading; then say why it cannot be used, if so."""
        seconds = self._bridge.config.settings.timeouts.connect_s
        if await until_loaded(lambda: self.status, self._bridge.changes, seconds):
            return self.status.obstacle
        status = self.status
        return status.problem or errors.NEVER_READY(site=status.title, seconds=round(seconds))

    def busy_deadline(self, since: float) -> float:
        """The deadline for a wait on a busy chat that began at `since`."""
        timeouts = self._bridge.config.settings.timeouts
        return min(max(since, self.last_change) + timeouts.generation_s, since + timeouts.turn_s)

    async def lasting_url(self) -> str | None:
        """The conversation's address, waiting a little for one that the site is about to give."""
        profile = self._bridge.config.profiles.get(self.site)
        entries = self.context.entries.values()

        def owed() -> bool:
            return any(
                each.wants_url and each.turn.state is TurnState.COMPLETED for each in entries
            )

        if owed() and profile and profile.conversation_path and not self.status.guest:
            self._url_due = min(self._url_due, trio.current_time() + LASTING_URL_S)
            with trio.move_on_at(self._url_due):
                await self._bridge.changes.until(lambda: not owed())
        return self.status.url

    def announce(self, status: ChatStatus | None = None) -> None:
        self._emit(events.TabStatus, status=status or self.status)

    def remark(self, note: Note) -> None:
        self._emit(events.Notice, note=note)

    def close(self) -> None:
        """End its turns now. A Stop that is on its way to the site gets a moment to arrive."""
        for handle in self.handles:
            handle.cut(_CUT_BY_CLOSING.get(handle.turn.state, history_errors.CUT_BEFORE_SEND)())
        self.queue.problem = history_errors.CUT_BEFORE_SEND()
        self.queue.drop(self.queue.problem)
        self._end_after_stop(self._scope)

    def _end_after_stop(self, scope: trio.CancelScope) -> None:
        async def wait_and_end(stopping: ChatJob[bool]) -> None:
            with trio.move_on_after(LAST_STOP_S):
                await stopping.done.wait()
            scope.cancel()

        if self._stopping and not self._stopping.done.is_set():
            self._bridge.nursery.start_soon(wait_and_end, self._stopping)
        else:
            scope.cancel()

    async def _run(self) -> None:
        try:
            with self._scope:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self.queue.run)
                    while True:  # a chat starts once the last has let go of its tab
                        with self._chat_scope:
                            await self._run_chat(self.chat)
        finally:
            self.closed.set()

    async def _run_chat(self, chat: Chat) -> None:
        """A fault in here ends this window's turns, and touches no other window."""
        url, scope = None, self._chat_scope
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(chat.run)
                async for update in chat.updates:
                    self.last_change, url = trio.current_time(), chat.status.url
                    if scope is self._chat_scope and not self.queue.problem:
                        self._take(update)
        except Exception as error:
            problem = problem_of(error)
            if scope is self._chat_scope and not self.queue.problem:
                self.queue.problem = problem
                self.queue.drop(problem)
                for handle in self.handles:
                    handle.cut(problem)
                self.announce()
        await trio.sleep(RESTART_AFTER_S)
        self.replace_chat(self.site, self.placement)
        if self.placement.own_tab and self.is_tab:  # its tab closed with the chat
            self.open(ConversationRef(url) if url else None)

    async def _open(self, to: ConversationRef | None) -> None:
        self._url_due, self.context.interrupted = math.inf, None
        for entry in self.context.entries.values():
            entry.wants_url = False
        context = self.context
        if to and to.url:  # the site may still be answering there
            context.find_interrupted()
        await self.chat.open(to)
        self._owes_fresh = False
        if to is None:
            context.reset()

    async def _deliver(self, handle: TurnHandle) -> None:
        def waits(limit: int) -> None:
            self.remark(notes.WAITING_FOR_SITE(site=self.status.title, limit=limit))

        if handle.ended:
            return
        at_once = self.conversation.kind == "compare"  # so that no chat holds up another
        with handle.scope:
            try:
                prompt = await self._ready() or fitted(handle.turn.prompt, self.status)
                if isinstance(prompt, Problem):
                    raise BridgeError(prompt)
                if self._owes_fresh:
                    await self._open(None)
                else:
                    await self._catch_up()
                async with self._bridge.chats.slot(self.site, None if at_once else waits):
                    await trio.lowlevel.checkpoint_if_cancelled()
                    check_free(handle.turn.conversation_id)
                    await handle.send(self.chat, prompt)
            except Exception as error:
                handle.cut(problem_of(error))

    async def _catch_up(self) -> None:
        """A page that lacks the newest turns would branch the conversation before them."""
        context, missed = self.context, await self.conversation.missed(self.number)
        url = self.status.url
        if missed := [t for t in missed if t.site == self.site and t.url == url]:
            if url:
                await self._open(ConversationRef(url, stale=True))
            elif self.is_tab:  # with no address, they were in another chat
                return
            context.add(missed)
            if not url:
                await self._open(ConversationRef(exchanges=context.exchanges()))
            self.remark(notes.WENT_ON_ELSEWHERE(window=self.number))

    async def _ready(self) -> Problem | None:
        since = trio.current_time()
        while not (problem := await self.settled()) and self._answering():
            if (left := self.busy_deadline(since) - trio.current_time()) <= 0:
                return errors.STILL_BUSY(site=self.status.title)
            await self._bridge.changes.wait(left)
        return problem

    def _answering(self) -> bool:
        return self.status.state is ChatState.GENERATING or any(h.sent for h in self.handles)

    def _press_stop(self, entry: TurnEntry | None = None) -> None:
        """Queue one press for all the turns that are stopped before it begins."""
        chat, entries = self.chat, self._to_stop or []

        async def press() -> bool:
            self._to_stop, pressed = None, False
            with trio.move_on_after(STOP_DEADLINE_S):
                try:
                    pressed = await chat.stop()
                except Exception as error:
                    self._emit(events.Error, problem=problem_of(error))
            # An API's answer has ended with its cancelled request.
            if pressed or not entries or not isinstance(chat, TabChat):
                return True
            note = notes.STOP_NOT_PRESSED(site=chat.status.title)
            for conversation, each in entries:
                noted = each.turn.model_copy(update={"notes": (*each.turn.notes, note)})
                conversation.publish(each, noted, events.TurnChanged)
            return False

        if self._to_stop is None and not self.queue.problem:
            self._stopping, self._to_stop = self.queue.add(press, urgent=True), entries
        if entry and self._to_stop is not None:
            self._to_stop.append((self.conversation, entry))

    def _begin(self, fields: dict[str, Any], replaces: str | None = None) -> TurnHandle:
        conversation = self.conversation
        turn = Turn(
            **{"run_id": conversation.run_id, **fields},
            conversation_id=conversation.id,
            window=self.number,
            site=self.site,
            answer=Answer(capture=self.status.capture),
            created_at=time.time(),
        )
        sent = turn.sent_at is not None
        entry = self.context.entries[turn.id] = TurnEntry(turn, sent, sent and not turn.url)
        handle = TurnHandle(entry, conversation, self._bridge, self._press_stop)
        self._handles = [*self.handles, handle]
        conversation.publish(entry, turn, events.PromptObserved, replaces=replaces)
        return handle

    def _take(self, update: updates.ChatUpdate) -> None:
        context, handles = self.context, {handle.turn.id: handle for handle in self.handles}
        match update:
            case updates.StatusChanged(status):
                self._status_changed(status)
            case updates.Preview(turn_id, delta) if turn_id in handles:
                handles[turn_id].preview(delta)
            case updates.TypedInTab() if self._rejoins(update):
                self._rejoined_as = update.turn_id
            case updates.TypedInTab():
                self._mirror(update)
            case updates.TabTurnEnded(turn_id, outcome) if turn_id == self._rejoined_as:
                if (cut := context.interrupted) and outcome.state is TurnState.COMPLETED:
                    self.complete(cut.model_copy(update={"url": self.status.url}), outcome)
                context.interrupted = None
            case updates.TabTurnEnded(turn_id, outcome) | updates.Amended(turn_id, outcome) if (
                turn_id in handles
            ):
                handles[turn_id].end(outcome, self.status.url)
            case updates.Amended(turn_id, outcome) if turn_id in context.entries:
                self.amend(context.entries[turn_id].turn.with_outcome(outcome))
            case updates.Switched():
                self._switched()
            case updates.Transcript(url, exchanges):
                context.add_page(exchanges)
                self._emit(events.TabTranscript, url=url, exchanges=exchanges)

    def _status_changed(self, status: ChatStatus) -> None:
        if self._needs_own_tab(status):
            self.remark(notes.OWN_TAB(window=self.number, site=status.title))
            self.replace_chat(self.site, Placement(own_tab=True, keep=self.placement.keep))
            return
        if status.tab and not self.placement.own_tab:  # any later chat takes this very tab
            self.placement = replace(self.placement, or_own_tab=False, tab_id=status.tab.id)
        self.announce(status)
        for entry in list(self.context.entries.values()) if status.url else ():
            if entry.wants_url:
                entry.wants_url, placed = False, entry.turn.model_copy(update={"url": status.url})
                self.conversation.publish(entry, placed, events.TurnChanged)

    def _needs_own_tab(self, status: ChatStatus) -> bool:
        taken = status.problem is not None and status.problem.code in _NO_FREE_TAB
        return taken and self.placement.or_own_tab

    def _rejoins(self, typed: updates.TypedInTab) -> bool:
        """Whether the tab is still answering the turn that the last bridge left."""
        cut, url = self.context.interrupted, self.status.url
        if not (cut and typed.joined and cut.url in (None, url)):
            return False
        sent = found if isinstance(found := fitted(cut.prompt, self.status), Prompt) else cut.prompt
        ours, shown = (re.sub(r"[\W_]+", "", text) for text in (sent.text, typed.prompt))
        return bool(ours) and ours == shown  # a page shows a prompt without its markup

    def _mirror(self, typed: updates.TypedInTab) -> None:
        self._owes_fresh, self.context.interrupted = False, None  # the person goes on in this one
        fields = {
            "id": typed.turn_id,
            "prompt": Prompt(text=typed.prompt),
            "source": Source.USER_CHAT_TAB,
            "state": TurnState.GENERATING,
            "sent_at": time.time(),
            "url": self.status.url,
            "run_id": None if typed.joined else self.conversation.run_id,
        }
        self._begin(fields)

    def _switched(self) -> None:
        self.context.reset()
        self._owes_fresh, self._url_due = False, math.inf
        self._emit(events.ChatSwitched)
        self._fail_unsent(errors.CHAT_SWITCHED(window=self.number))

    def _fail_unsent(self, problem: Problem) -> None:
        """They were meant for a conversation that is not the open one."""
        for handle in self.handles:
            if not handle.sent:
                handle.cut(problem)

    def _emit(self, kind: type[events.Event], **fields: Any) -> None:
        self.conversation.emit(kind(window=self.number, site=self.site, **fields))
