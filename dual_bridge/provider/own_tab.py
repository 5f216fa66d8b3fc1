"""The provider's own tab on one site, and the conversation that a request belongs in."""

import dataclasses
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import trio

from dual_bridge.chats.chat import Placement
from dual_bridge.core.errors import serve as errors
from dual_bridge.core.events import (
    ChatSwitched,
    Event,
    PromptObserved,
    TabStatus,
    TurnAmended,
    TurnEvent,
)
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.prompt import Options, Prompt
from dual_bridge.core.routing import length_problem
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Source
from dual_bridge.engine import Bridge, Session, SessionOptions, TurnHandle, Window, open_session
from dual_bridge.provider.dialogue import converse
from dual_bridge.provider.job import Job
from dual_bridge.provider.prompt import compose
from dual_bridge.provider.state import MAX_ENTRIES, Entry, State
from dual_bridge.provider.transcript import Transcript
from dual_bridge.provider.uploads import as_attachments
from dual_bridge.provider.verdict import Served

# After this long, the conversation may have been deleted elsewhere, so its page is loaded again.
TRUST_PAGE_S = 120

log = logging.getLogger("bridge.serve")


@dataclass(frozen=True)
class _Shown:
    """What the tab holds. A guest's conversation has no URL, and lasts only as long as this."""

    digest: str
    url: str | None
    since: float
    tools: str | None


@dataclass(frozen=True)
class Plan:
    """`known` counts the messages that the site already has; with none, the chat is a fresh one."""

    prompt: str
    known: int = 0
    entry: Entry | None = None
    taught: str | None = None


class OwnTab:
    """Only `plan` and `come_to_rest` work outside `opened`."""

    _session: Session
    _window: Window
    _nursery: trio.Nursery

    def __init__(self, site: str, bridge: Bridge, state: State) -> None:
        self._bridge, self._config = bridge, bridge.config
        self._profile = self._config.profiles[site]
        self._state = state
        settings, profile = self._config.settings, self._profile
        has_temporary = bool(profile.temporary_url or profile.temporary_switch)
        always = bool(settings.options.get(site, Options()).temporary)
        self._temporary = always or (settings.serve.temporary and has_temporary)
        self._options = SessionOptions(
            [site],
            placement=Placement(own_tab=True),
            kind="serve",
            settings={"history.enabled": settings.serve.history},
        )
        self._ever_opened = False
        self._shown: _Shown | None = None
        self._job: Job | None = None
        self._answered: tuple[str, Job] | None = None  # the last turn's id, and its request
        self._untouched = True
        self._history_ids: dict[str, str] = {}  # by URL; like the state, the latest only

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        async with (
            trio.open_nursery() as self._nursery,
            open_session(self._bridge, self._options, self._watch) as self._session,
        ):
            self._window = self._session.windows[1]
            self._shown, self._untouched, self._ever_opened = None, True, True
            yield

    async def come_to_rest(self) -> None:
        """Wait until a stopped turn has been stopped on the site too."""
        if self._ever_opened:
            await self._session.until(lambda: not self._window.handles)
            await self._session.stopped()

    @property
    def lost(self) -> bool:
        """Whether only a new tab can help. One that waits for the person is left to them."""
        status = self._window.status
        waiting = status.problem is not None and status.problem.code == "HUMAN_CHECK"
        return status.state in (ChatState.TAB_NOT_FOUND, ChatState.ERROR) and not waiting

    async def plan(self, transcript: Transcript) -> Plan:
        """BridgeError if the site cannot take the prompt. Changes nothing."""
        lengths = transcript.extends
        entry = None
        if not self._temporary:
            entry = await trio.to_thread.run_sync(self._state.find, lengths, self._profile)
        known = lengths[entry.digest] if entry else 0
        shown, taught = self._shown, entry.tools if entry else None
        if shown and not shown.url and lengths.get(shown.digest, 0) > known:
            known, entry, taught = lengths[shown.digest], None, shown.tools
        return self._plan(transcript, known, entry, taught)

    async def answer(self, job: Job, transcript: Transcript) -> Served | Problem:
        window = self._window
        if window.status.state is ChatState.UNAUTHENTICATED and not self._untouched:
            await self._session.reload_tab(1)  # the person may have logged in elsewhere
        untouched, self._untouched = self._untouched, False
        if problem := await window.settled():
            return problem

        plan = await self.plan(transcript)
        if plan.known and not await self._return_to(plan):
            plan, untouched = self._plan(transcript, 0, None, None), False
        self._shown = None
        if not plan.known:  # each caller's turns have a conversation of their own in the history
            await self._session.new_conversation(addresses={} if untouched else None)
        log.info("%s: %d messages are new", window.site, len(transcript.messages) - plan.known)

        async def ask(prompt: Prompt) -> TurnHandle:
            [handle] = await self._session.ask(prompt)
            self._answered = handle.turn.id, job
            return handle

        files = [file for message in transcript.messages[plan.known :] for file in message.files]
        attachments = await trio.to_thread.run_sync(as_attachments, files) if files else ()
        temporary = self._temporary or None
        options = Options(model=transcript.model, effort=transcript.effort, temporary=temporary)
        prompt = Prompt(text=plan.prompt, attachments=attachments, options=options)
        self._job = job
        try:
            result = await converse(ask, prompt, transcript)
        finally:
            self._job = None
        if isinstance(result, Served):
            # Before the caller hears of it, so that its next request finds it after any restart.
            with trio.CancelScope(shield=True):
                url = None if self._temporary else await window.lasting_url()
                digest = transcript.digest_with(result.text, result.calls)
                taught = transcript.tools.digest if transcript.tools.callable else plan.taught
                self._shown = _Shown(digest, url, trio.current_time(), taught)
                await self._keep(self._shown)
                if isinstance(job.result, Problem):  # withdrawn in the meantime
                    self._shown = None
                    if url:
                        await self._forget(url)
        elif plan.entry and not job.sent:
            await trio.to_thread.run_sync(self._state.put, plan.entry)
        return result

    def _plan(
        self, transcript: Transcript, known: int, entry: Entry | None, taught: str | None
    ) -> Plan:
        prompt = compose(transcript, known, self._config.settings.serve.context_openings, taught)
        if length_problem(prompt, limit=self._profile.max_prompt_chars):
            raise BridgeError(errors.CONTEXT_TOO_LONG())
        return Plan(prompt, known, entry, taught)

    async def _return_to(self, plan: Plan) -> bool:
        """Claim the conversation and have the tab show it. False if it is gone."""
        window, entry, shown = self._window, plan.entry, self._shown
        if entry is None:
            return shown is not None
        if await trio.to_thread.run_sync(self._state.take, entry.url) != entry:
            return False
        there = shown and shown.url == entry.url == window.status.url
        history_id = self._history_ids.get(entry.url)
        if shown and there and trio.current_time() - shown.since < TRUST_PAGE_S:
            return True
        self._shown = None
        try:
            await self._session.new_conversation(history_id, {1: entry.url})
        except BridgeError as error:
            if error.problem.code != "CONVERSATION_GONE":
                await trio.to_thread.run_sync(self._state.put, entry)  # nothing was sent
                raise
            log.info("%s: the conversation is gone, and is built again", window.site)
            return False
        return True

    async def _keep(self, shown: _Shown) -> None:
        if shown.url is None:
            return
        if self._config.settings.serve.history:
            self._history_ids.pop(shown.url, None)
            self._history_ids[shown.url] = self._session.conversation.id
            if len(self._history_ids) > MAX_ENTRIES:
                del self._history_ids[next(iter(self._history_ids))]
        entry = Entry(digest=shown.digest, url=shown.url, tools=shown.tools)
        try:
            await trio.to_thread.run_sync(self._state.put, entry)
        except BridgeError as error:  # the answer is whole all the same
            log.error("%s", error.problem.code)

    def _diverged(self) -> None:
        """The site no longer holds just what its caller knows."""
        self._shown = None
        if url := self._window.status.url:
            self._nursery.start_soon(self._forget, url)

    def _watch(self, event: Event) -> None:
        if isinstance(event, TurnEvent) and self._job and event.turn.sent_at is not None:
            self._job.sent = True
        if isinstance(event, PromptObserved) and event.turn.source is Source.USER_CHAT_TAB:
            self._diverged()
        elif isinstance(event, TurnAmended) and event.withdrawn:
            self._diverged()
            if self._answered and self._answered[0] == event.turn.id:
                self._answered[1].withdraw(event.turn.error or errors.UNCONFIRMED())
        elif isinstance(event, ChatSwitched):
            self._shown = None
        elif isinstance(event, TabStatus) and (shown := self._shown):
            status = event.status
            if status.obstacle or (shown.url and status.url != shown.url):
                self._shown = None
            elif status.url and not shown.url and not self._temporary:  # a late lasting URL
                self._shown = dataclasses.replace(shown, url=status.url)
                self._nursery.start_soon(self._keep, self._shown)

    async def _forget(self, url: str) -> None:
        try:
            await trio.to_thread.run_sync(self._state.take, url)
        except BridgeError as error:
            log.error("%s", error.problem.code)
