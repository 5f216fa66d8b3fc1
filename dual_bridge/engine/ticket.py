"""A turn while it is under way, and the one function that sends."""

import logging
import time
from collections.abc import Callable
from typing import Any

import trio

from dual_bridge.chats.chat import Chat
from dual_bridge.core.events import (
    InjectionResult,
    ResponseChunk,
    ResponseDone,
    TurnChanged,
    TurnEvent,
)
from dual_bridge.core.phrase import Problem
from dual_bridge.core.turn import Answer, Outcome, Turn, TurnState
from dual_bridge.engine.hub import Hub

inject_log = logging.getLogger("bridge.inject")
stream_log = logging.getLogger("bridge.stream")


class Ticket:
    """Every change to a live turn is made here, and the first end is the only one."""

    def __init__(
        self,
        turn: Turn,
        hub: Hub,
        chat: Chat,
        on_end: Callable[[Turn], None],
        typed_as: str | None = None,
    ) -> None:
        self.turn = turn
        self.typed_as = typed_as  # the command that brought it, if the person typed it
        self.scope = trio.CancelScope()  # around all that is done to send it
        self.left_behind = False  # the tab shows another conversation now
        self._hub = hub
        self._chat = chat
        self._on_end = on_end

    @property
    def ended(self) -> bool:
        return self.turn.state.ended

    @property
    def sent(self) -> bool:
        return self.turn.sent_at is not None

    async def wait(self) -> Turn:
        await self._hub.until(lambda: self.ended)
        return self.turn

    async def send(self) -> None:
        """Send it and follow it to its end. Call inside `scope`, with the chat ready."""
        self._advance(TurnChanged, TurnState.PREPARING)
        outcome = await self._chat.send(self.turn, self._commit)
        if not self.sent and not self.ended and outcome.error and outcome.error.retryable:
            inject_log.info("turn %s: %s before the click", self.turn.id, outcome.error.code)
            outcome = await self._chat.send(self.turn, self._commit)
        if self.turn.state is TurnState.SENT and outcome.state is TurnState.COMPLETED:
            self._advance(InjectionResult, TurnState.GENERATING)  # it outran its first preview
        self.end(outcome)

    async def _commit(self) -> None:
        sent = self.turn.advance(TurnState.SENT, sent_at=time.time(), url=self._chat.status.url)
        await self._hub.record.commit(sent)
        # The last look at Stop. Nothing below yields, so none can come between it and our return.
        await trio.lowlevel.checkpoint_if_cancelled()
        if self.ended:
            raise RuntimeError("the turn was stopped, and the chat shielded its send")
        self.turn = sent
        inject_log.info("turn %s: %d characters to %s", sent.id, len(sent.prompt.text), sent.site)
        self._hub.emit(TurnChanged.of(sent))

    def preview(self, answer: Answer) -> None:
        if self.turn.state is TurnState.SENT:
            self._advance(
                InjectionResult, TurnState.GENERATING, answer=Answer(capture=answer.capture)
            )
        if self.turn.state is TurnState.GENERATING and answer != self.turn.answer:
            self._advance(
                ResponseChunk,
                TurnState.GENERATING,
                answer=answer,
                first_text_at=self._first_text_at(answer),
                url=self._url(),
            )

    def end(self, outcome: Outcome) -> None:
        if self.ended:
            return
        taken = self.turn.state is TurnState.GENERATING
        # A turn can break off because the tab went elsewhere, before we have heard of that.
        url = self._url() if outcome.state is TurnState.COMPLETED else self.turn.url
        changes = {"url": url, "first_text_at": self._first_text_at(outcome)}
        self.turn = turn = self.turn.model_copy(update=changes).end(outcome, time.time())
        self.scope.cancel()
        self._log_end()
        if not taken and turn.error:
            self._hub.emit(InjectionResult.of(turn))
        self._hub.publish(ResponseDone, turn)
        self._on_end(turn)

    def stop(self) -> None:
        self.end(Outcome(**dict(self.turn.answer), state=TurnState.STOPPED))

    def cut(self, problem: Problem) -> None:
        """End it in the state that says how far it got."""
        if not self.sent:
            state = TurnState.FAILED
        elif self.turn.state is TurnState.SENT:
            state = TurnState.UNCERTAIN
        else:
            state = TurnState.INCOMPLETE
        self.end(Outcome(**dict(self.turn.answer), state=state, error=problem))

    def _advance(self, kind: type[TurnEvent], state: TurnState, **changes: Any) -> None:
        self.turn = self.turn.advance(state, **changes)
        self._hub.publish(kind, self.turn)

    def _url(self) -> str | None:
        return self.turn.url or (None if self.left_behind else self._chat.status.url)

    def _first_text_at(self, answer: Answer) -> float | None:
        return self.turn.first_text_at or (time.time() if answer.text else None)

    def _log_end(self) -> None:
        turn = self.turn
        stream_log.info("turn %s: %s, %d characters", turn.id, turn.state, len(turn.answer.text))
        if turn.error:
            stream_log.error("turn %s: %s", turn.id, turn.error.code)
        if self._hub.config.settings.log.chat_text:
            stream_log.info(
                "turn %s: %r was answered by %r", turn.id, turn.prompt.text, turn.answer.text
            )
