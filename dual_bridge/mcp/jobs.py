"""The jobs of one server, by the ids of their conversations."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

import trio

from dual_bridge import engine
from dual_bridge.chats.chat import Placement
from dual_bridge.client import targets
from dual_bridge.client.bridge import BridgeClient, open_client
from dual_bridge.client.session import SessionClient
from dual_bridge.config.recipes import windows_needed
from dual_bridge.core import events
from dual_bridge.core.errors import jobs as job_errors
from dual_bridge.core.errors import mcp as errors
from dual_bridge.core.model import new_id
from dual_bridge.core.phrase import BridgeError, Note, UsageError
from dual_bridge.core.prompt import Prompt
from dual_bridge.mcp.job import HeldSession, Job, Start, Started
from dual_bridge.mcp.offer import Offer
from dual_bridge.mcp.report import Report
from dual_bridge.store.history import LAST
from dual_bridge.store.records import SHORT_ID, Kind, Transcript

MOST_RUNNING = 8
MOST_IDLE = 2  # sessions whose tabs are still open
_MOST_KEPT = 50  # older answers are in the history


class Jobs:
    def __init__(self, offer: Offer) -> None:
        self._offer = offer
        self._jobs: dict[str, Job] = {}  # each conversation's latest, the oldest first
        self._starting = trio.Lock()
        self._bridge: BridgeClient
        self._nursery: trio.Nursery

    async def ask(
        self, prompt: Prompt, sites: Sequence[str], conversation: str, notes: Sequence[Note]
    ) -> Job:
        async with self._starting:
            if conversation.strip():
                return await self._follow_up(prompt, sites, conversation, notes)
            options = self._options("chat", list(dict.fromkeys(sites)))
            return await self._start(options, lambda session: session.engine.ask(prompt), notes)

    async def run(
        self,
        recipe: str,
        prompt: Prompt,
        sites: Sequence[str],
        variables: dict[str, str],
        notes: Sequence[Note],
    ) -> Job:
        """The caller has checked the recipe's name, and the person's consent."""
        options = self._options("recipe", sites)
        config = targets.with_sites(self._offer.config, options.sites or (), "sites")
        only = windows_needed(config, recipe, variables)
        options = replace(options, only=only, settings={"relay.consent": True})

        async def start(session: SessionClient) -> Started:
            return await session.engine.run_recipe(recipe, prompt, variables, fresh=False)

        async with self._starting:
            return await self._start(options, start, notes)

    async def find(self, given: str) -> Job | Transcript:
        """A short id or "last" would let an agent leaf through the person's own conversations."""
        name = given.strip().lower()
        if name == LAST and self._jobs:
            return next(reversed(self._jobs.values()))
        if len(name) < SHORT_ID:
            raise UsageError(errors.UNKNOWN_ID(id=f'"{given}"'))
        own = next((job for id_, job in self._jobs.items() if id_.startswith(name)), None)
        return own or await self._stored(name)

    async def watch(self, found: Job | Transcript, seconds: float) -> Report:
        """Its report after so long, or as soon as a job of ours is answered."""
        if isinstance(found, Job):
            with trio.move_on_after(seconds):
                await found.answered.wait()
            return found.report()
        await trio.sleep(seconds)
        return Report.of_stored(await self._stored(found.conversation.id))

    async def stop(self, given: str) -> Report:
        found = await self.find(given)
        if isinstance(found, Job):
            found.stop()
            await found.ended.wait()
        elif found.conversation.running:
            raise BridgeError(job_errors.NOT_DETACHED(id=found.conversation.short_id))
        return await self.watch(found, 0)

    async def _follow_up(
        self, prompt: Prompt, sites: Sequence[str], given: str, notes: Sequence[Note]
    ) -> Job:
        found = await self.find(given)
        if isinstance(found, Job):
            if found.report().state == "running":
                raise BridgeError(errors.STILL_RUNNING(id=found.id))
            await found.ended.wait()
            if await self._can_go_on(found):
                self._check_room()
                session = found.held.session
                to = targets.windows_named(sites or None, session.sites)
                job = Job(found.id, found.held, notes)
                return self._begin(job, lambda session: session.engine.ask(prompt, to))
            found.held.close_in(0)
            found = await self._stored(found.id)
        stored = found.conversation
        if stored.running:
            raise BridgeError(errors.STILL_RUNNING(id=stored.id))
        had = {window.number: window.site for window in stored.windows}
        only = targets.windows_named(sites or None, had)
        self._offer.checked_sites([had[number] for number in only])
        config = targets.with_stored_sites(self._offer.config, stored)
        options = self._options("chat", config.settings.windows)

        async def start(session: SessionClient) -> Started:
            await session.resume(stored.id)
            return await session.engine.ask(prompt, only)

        everyone = [number for number in had if had[number] in self._offer.sites]
        options = replace(options, only=everyone, conversation_id=stored.id)
        return await self._start(options, start, notes)

    async def _can_go_on(self, job: Job) -> bool:
        """Whether its tabs are open, and another program has not gone on in the conversation."""
        conversation = job.held.session.engine.conversation
        if conversation.settings.stores:
            last = (await self._stored(job.id)).turns[-1:]
            if not all(conversation.entry(turn.id) for turn in last):
                return False
        return job.held.is_open and job.held.in_place

    async def _stored(self, id_: str) -> Transcript:
        try:
            return await self._bridge.engine.read(lambda past: past.transcript(id_))
        except BridgeError as error:
            unknown = errors.UNKNOWN_ID(id=f'"{id_}"')
            raise UsageError(unknown) if error.code == unknown.code else error from None

    def _options(self, kind: Kind, sites: Sequence[str]) -> engine.SessionOptions:
        config = self._offer.config
        config = targets.with_sites(config, sites, "sites") if sites else config
        return engine.SessionOptions(
            sites=config.settings.windows,
            placement=Placement(own_tab=True),
            kind=kind,
            conversation_id=new_id(),
            independent=kind == "chat",
        )

    async def _start(
        self, options: engine.SessionOptions, start: Start, notes: Sequence[Note]
    ) -> Job:
        self._check_room()
        held = HeldSession()
        await trio.lowlevel.checkpoint_if_cancelled()
        with trio.CancelScope(shield=True):  # a session with no job would never close
            await self._nursery.start(held.hold, self._bridge, options)
        return self._begin(Job(str(options.conversation_id), held, notes), start)

    def _check_room(self) -> None:
        running = [id_ for id_, job in self._jobs.items() if job.report().state == "running"]
        if len(running) >= MOST_RUNNING:
            raise BridgeError(errors.TOO_MANY(ids=", ".join(running)))

    def _begin(self, job: Job, start: Start) -> Job:
        self._jobs.pop(job.id, None)
        self._jobs[job.id] = job
        self._nursery.start_soon(self._work, job, start)
        return job

    async def _work(self, job: Job, start: Start) -> None:
        await job.work(start)
        others = [each for each in self._jobs.values() if each.ended.is_set() and each is not job]
        for old in [*others, job][:-MOST_IDLE]:
            old.held.close_in(0)
        for old in others[:-_MOST_KEPT]:
            del self._jobs[old.id]

    def _on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Error):  # such as a history that cannot be written
            for job in self._jobs.values():
                if not job.ended.is_set():
                    job.held.notes.append(event.problem)


@asynccontextmanager
async def open_jobs(offer: Offer) -> AsyncIterator[Jobs]:
    """At the end, whatever still runs is stopped."""
    jobs = Jobs(offer)
    async with (
        open_client(offer.config, jobs._on_event) as jobs._bridge,
        trio.open_nursery() as jobs._nursery,
    ):
        yield jobs
        jobs._nursery.cancel_scope.cancel()
