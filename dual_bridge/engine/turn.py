"""A turn while it is under way, and the one function that sends."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

import trio

from dual_bridge.chats.chat import Chat
from dual_bridge.config.fitting import CONTEXT_FILE
from dual_bridge.core.delta import Delta
from dual_bridge.core.events import (
    InjectionResult,
    ResponseChunk,
    ResponseDone,
    TurnChanged,
    TurnEvent,
)
from dual_bridge.core.notes.files import CONTEXT_UPLOADED
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.turn import Answer, Outcome, Turn, TurnState
from dual_bridge.engine.bridge import Bridge
from dual_bridge.engine.conversation import Conversation, TurnEntry
from dual_bridge.engine.errors import NotSent
from dual_bridge.engine.generated import with_files

inject_log = logging.getLogger("bridge.inject")
stream_log = logging.getLogger("bridge.stream")


class TurnHandle:
    """Every change to an open turn is made here, and the first end is the only one."""

    def __init__(
        self,
        entry: TurnEntry,
        conversation: Conversation,
        bridge: Bridge,
        press_stop: Callable[[TurnEntry], None],
    ) -> None:
        self.entry = entry
        self.bridge = bridge
        self.scope = trio.CancelScope()  # around all that is done to send it
        self.message: Prompt | None = None  # as typed; the turns of one message share the object
        self._conversation = conversation
        self._press_stop = press_stop
        self._notes: tuple[Note, ...] = ()  # our own, to go before the chat's

    @property
    def turn(self) -> Turn:
        return self.entry.turn

    @property
    def ended(self) -> bool:
        return self.turn.state.ended

    @property
    def sent(self) -> bool:
        return self.turn.sent_at is not None

    async def wait(self) -> Turn:
        """Cancelling this leaves the turn running."""
        await self.bridge.changes.until(lambda: self.ended)
        return self.turn

    def stop(self, *why: Note) -> None:
        """End this turn now. If the site has it, the site's Stop is pressed afterwards."""
        if self.sent and not self.ended:
            self._press_stop(self.entry)
        self.end(Outcome(**dict(self.turn.answer), state=TurnState.STOPPED, notes=why))

    def cut(self, problem: Problem) -> None:
        """End it in the state that says how far it got."""
        if not self.sent:
            state = TurnState.FAILED
        elif self.turn.state is TurnState.SENT:
            state = TurnState.UNCERTAIN
        else:
            state = TurnState.INCOMPLETE
        self.end(Outcome(**dict(self.turn.answer), state=state, error=problem))

    async def send(self, chat: Chat, fitted: Prompt) -> None:
        """Send it as `fitted`, and follow it to its end. Call inside `scope`, once ready."""

        async def commit() -> None:
            sent = self.turn.advance(TurnState.SENT, sent_at=time.time(), url=chat.status.url)
            await self._conversation.commit(self.entry, sent)
            # The last look at Stop. Nothing below yields, so none can come before our return.
            await trio.lowlevel.checkpoint_if_cancelled()
            if self.ended:
                raise RuntimeError("the turn was stopped, and the chat shielded its send")
            self.entry.turn, self.entry.seen, self.entry.wants_url = sent, True, not sent.url
            length = len(sent.prompt.text)
            inject_log.info("turn %s: %d characters to %s", sent.id, length, sent.site)
            self._conversation.emit(TurnChanged.of(sent))

        if fitted != self.turn.prompt:
            self._notes = (CONTEXT_UPLOADED(site=chat.status.title, name=CONTEXT_FILE),)
        self._advance(TurnChanged, TurnState.PREPARING, notes=self._notes)
        to_send = self.turn.model_copy(update={"prompt": fitted})
        outcome = await chat.send(to_send, commit)
        if not self.sent and not self.ended and outcome.error and outcome.error.retryable:
            inject_log.info("turn %s: %s before the click", self.turn.id, outcome.error.code)
            outcome = await chat.send(to_send, commit)
        if self.turn.state is TurnState.SENT and outcome.state is TurnState.COMPLETED:
            self._advance(InjectionResult, TurnState.GENERATING)  # it outran its first preview
        if outcome.state is TurnState.COMPLETED and not self.ended:
            outcome = await self._with_files(chat, outcome)
        self.end(outcome, chat.status.url)

    async def _with_files(self, chat: Chat, outcome: Outcome) -> Outcome:
        """Before the turn's end, so that whoever gets its answer gets them too."""
        settings, turn = self._conversation.settings, self.turn
        relayed = settings.relay.images and turn.run_id and not turn.step
        if not (settings.save_files or relayed):
            return outcome
        patience = self.bridge.config.settings.timeouts.image_s
        return await with_files(chat, turn.with_outcome(outcome), settings.save_files, patience)

    def preview(self, delta: Delta) -> None:
        if self.turn.state is TurnState.SENT:
            self._advance(InjectionResult, answer=Answer(capture=delta.rest.capture))
        turn = self.turn
        if turn.state is TurnState.GENERATING and delta != Delta.between(turn.answer, turn.answer):
            first = self._first_text_at(delta.rest)
            chunk = ResponseChunk(turn_id=turn.id, delta=delta, first_text_at=first)
            self._conversation.preview(self.entry, chunk)

    def end(self, outcome: Outcome, url: str | None = None) -> None:
        """`url` is the chat's address as of now."""
        if self.ended:
            return
        entry, taken = self.entry, self.turn.state is TurnState.GENERATING
        changes: dict[str, Any] = {"first_text_at": self._first_text_at(outcome)}
        # A turn can break off because the tab went elsewhere, before we have heard of that.
        if url and entry.wants_url and outcome.state is TurnState.COMPLETED:
            changes["url"], entry.wants_url = url, False
        outcome = outcome.model_copy(update={"notes": (*self._notes, *outcome.notes)})
        entry.turn = turn = self.turn.model_copy(update=changes).end(outcome, time.time())
        self.scope.cancel()
        self._log_end()
        if not taken and turn.error:
            self._conversation.emit(InjectionResult.of(turn))
        self._conversation.publish(entry, turn, ResponseDone)
        self._conversation.contexts[turn.window].trim()

    def _advance(
        self, kind: type[TurnEvent], state: TurnState = TurnState.GENERATING, **changes: Any
    ) -> None:
        self._conversation.publish(self.entry, self.turn.advance(state, **changes), kind)

    def _first_text_at(self, answer: Answer) -> float | None:
        return self.turn.first_text_at or (time.time() if answer.text else None)

    def _log_end(self) -> None:
        turn, text = self.turn, self.turn.answer.text
        stream_log.info("turn %s: %s, %d characters", turn.id, turn.state, len(text))
        if turn.error:
            stream_log.error("turn %s: %s", turn.id, turn.error.code)
        if self.bridge.config.settings.log.chat_text:
            stream_log.info("turn %s: %r was answered by %r", turn.id, turn.prompt.text, text)


def raise_if_not_sent(handles: Sequence[TurnHandle]) -> None:
    """NotSent, with its first cause, if `ask` gave failed turns and sent nothing."""
    turns = [handle.turn for handle in handles]
    problems = [turn.error for turn in turns if turn.error and turn.sent_at is None]
    if turns and len(problems) == len(turns):
        raise NotSent(min(problems, key=lambda problem: problem.code == "NOT_SENT"), turns)
