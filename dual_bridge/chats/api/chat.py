"""A chat with an API endpoint. The endpoint remembers nothing, so the conversation is kept here."""

import logging
import math

import trio
from trio.abc import ReceiveChannel

from dual_bridge.chats.api.generation import Generation
from dual_bridge.chats.api.link import connect, load_sdk
from dual_bridge.chats.api.messages import messages_of
from dual_bridge.chats.api.options import choices_at, resolve, with_proof
from dual_bridge.chats.chat import ChatUpdate, Commit, ConversationRef, Previews, StatusChanged
from dual_bridge.config.config import Config
from dual_bridge.config.endpoints import endpoint_title, find_endpoint
from dual_bridge.config.keys import key_for
from dual_bridge.core.choices import Choices
from dual_bridge.core.errors import keys as errors
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.status import ChatState, ChatStatus
from dual_bridge.core.turn import Exchange, Outcome, Turn, TurnState
from dual_bridge.core.uploads import API_FILE_LIMITS, check_files

# How often a chat that lacks its key looks for one: `key set` may run in another terminal.
RECHECK_S = 1

log = logging.getLogger("bridge.stream")


class ApiChat:
    """Makes no request unasked, since each may cost money."""

    def __init__(self, name: str, config: Config) -> None:
        self._name = name
        self._config = config
        self._exchanges: list[Exchange] = []
        self._status = ChatStatus(
            title=endpoint_title(name), capture="api", file_limits=API_FILE_LIMITS
        )
        self._problem: Problem | None = None
        self._recheck = trio.Event()
        self._generating: trio.CancelScope | None = None
        self._cut_off = False  # the last request was cancelled, and `stop` has yet to say so
        self._outbox, self._updates = trio.open_memory_channel[ChatUpdate](math.inf)

    @property
    def updates(self) -> ReceiveChannel[ChatUpdate]:
        return self._updates

    @property
    def status(self) -> ChatStatus:
        return self._status

    def reconfigure(self, config: Config) -> None:
        """Use these settings from the next turn on. The conversation stays."""
        self._config = config
        self._recheck.set()

    async def run(self) -> None:
        while True:
            self._recheck = trio.Event()
            self._problem = await trio.to_thread.run_sync(self._obstacle, abandon_on_cancel=True)
            self._announce()
            if self._problem is None:
                await load_sdk()  # while the person types
            with trio.move_on_after(RECHECK_S if self._problem else math.inf):
                await self._recheck.wait()

    async def open(self, conversation: ConversationRef | None) -> None:
        await trio.lowlevel.checkpoint()
        self._exchanges = []
        for exchange in conversation.exchanges if conversation else ():
            _remember(self._exchanges, exchange)

    async def send(self, turn: Turn, commit: Commit) -> Outcome:
        config = self._config
        committing = False
        try:
            if problem := check_files(turn.prompt.attachments, API_FILE_LIMITS, self._status.title):
                raise BridgeError(problem)
            messages, remarks = await trio.to_thread.run_sync(
                messages_of, tuple(self._exchanges), turn.prompt, abandon_on_cancel=True
            )
            async with connect(self._name, config) as link:
                options = await resolve(link, config, turn.prompt.options)
                committing = True
                await commit()
                outcome = await self._generate(
                    Generation(link, options, messages, config.settings), turn
                )
                outcome = with_proof(outcome, turn.prompt.options.model and options.model)
                return outcome.model_copy(update={"notes": (*outcome.notes, *remarks)})
        except BridgeError as error:
            if committing:
                raise
            self._recheck.set()
            return Outcome(state=TurnState.FAILED, capture="api", error=error.problem)

    async def choices(self) -> Choices:
        async with connect(self._name, self._config) as link:
            return await choices_at(link, self._config)

    async def stop(self) -> bool:
        # Closing the connection is the only stop that the protocol has.
        if self._generating:
            self._generating.cancel()
        cut_off, self._cut_off = self._cut_off or bool(self._generating), False
        await trio.lowlevel.checkpoint()
        return cut_off

    async def _generate(self, generation: Generation, turn: Turn) -> Outcome:
        exchanges = self._exchanges
        outcome, previews = None, Previews(turn.id)
        self._generating = scope = trio.CancelScope()
        try:
            with scope:
                self._announce()
                outcome = await generation.run(lambda answer: self._emit(previews.next(answer)))
        finally:
            self._cut_off = outcome is None and not scope.cancel_called
            outcome = outcome or generation.reply.stopped()
            # As on a site, an answer that was stopped or cut stays, so "go on" works.
            text, files = turn.prompt.text, turn.prompt.attachments
            _remember(exchanges, Exchange(prompt=text, text=outcome.text, attachments=files))
            self._generating = None
            self._announce()
            log.info("%s: turn %s %s", self._name, turn.id, outcome.state)
        return outcome

    def _obstacle(self) -> Problem | None:
        try:
            key_for(find_endpoint(self._name, self._config.settings), self._config.paths)
        except BridgeError as error:
            # Asking a locked keyring every second would raise its dialog every second.
            if error.problem.template != errors.KEYRING_REFUSED.template:
                return error.problem
        return None

    def _announce(self) -> None:
        problem = None if self._generating else self._problem
        if problem is None:
            state = ChatState.GENERATING if self._generating else ChatState.READY
        elif problem.code == errors.KEY_MISSING.code:
            state = ChatState.UNAUTHENTICATED
        else:
            state = ChatState.ERROR
        status = self._status.model_copy(update={"state": state, "problem": problem})
        if status != self._status:
            self._status = status
            self._emit(StatusChanged(status))

    def _emit(self, update: ChatUpdate) -> None:
        self._outbox.send_nowait(update)


def _remember(exchanges: list[Exchange], exchange: Exchange) -> None:
    # Many chat templates reject an empty message, and two in a row from one side.
    if (exchange.prompt.strip() or exchange.attachments) and exchange.text.strip():
        exchanges.append(exchange)
