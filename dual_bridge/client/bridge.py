"""A bridge in the caller's terms: sessions, comparisons and the history. Under trio."""

import logging
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path

import trio

from dual_bridge import engine
from dual_bridge.chats.chat import Placement
from dual_bridge.client import targets
from dual_bridge.client.results import Conversation, Turn, TurnError
from dual_bridge.client.session import Files, SessionClient
from dual_bridge.config.check import checked
from dual_bridge.config.config import Config
from dual_bridge.config.load import load_config, with_changes
from dual_bridge.config.windows import check_windows
from dual_bridge.core import events
from dual_bridge.core.compare import FEWEST_CHATS, Plan
from dual_bridge.core.errors import relay as relay_errors
from dual_bridge.core.limits import MAX_WINDOWS
from dual_bridge.core.phrase import BridgeError, Note, UsageError
from dual_bridge.core.prompt import Options, Prompt
from dual_bridge.core.turn import Source
from dual_bridge.store.records import Hit

logging.getLogger("bridge").addHandler(logging.NullHandler())  # or Python prints our records

OnEvent = Callable[[events.Event], None]


def config_for(cdp: int | str | None, settings: Mapping[str, object] | None) -> Config:
    changes = {**(settings or {}), **({} if cdp is None else {"browser.cdp": cdp})}
    config = with_changes(load_config(), changes)
    check_windows(config, "windows")
    return config


def _options(**given: object) -> Options:
    return checked(Options, given, None)


def plan_for(config: Config, merge: str | None, *, keep: bool = False) -> Plan:
    """A comparison of the configuration's windows."""
    check_windows(config, "--sites", (FEWEST_CHATS, MAX_WINDOWS))
    merger = merge if merge is None else targets.with_sites(config, [merge], "--merge")
    name = merger.settings.windows[0] if merger else None
    return Plan(config.settings.windows, None, name, keep)


async def compare_in(session: SessionClient, plan: Plan, prompt: str | Prompt) -> list[Turn]:
    """If no merge can be made, the error carries the answers."""
    stops = session.stops
    turns = await session.ask(prompt, to=plan.compared)
    if not plan.merging or session.stops != stops:
        return turns
    try:
        merge = await session.engine.merge(plan.merging)
    except BridgeError as error:
        raise TurnError(error.problem, turns) from None
    return turns + (await session.result_of(merge)).turns


def _stop_unread(session: SessionClient) -> None:
    """Nobody is left to read these answers."""
    if any(each.turn.source is not Source.USER_CHAT_TAB for each in session.engine.windows.handles):
        session.stop_now()


class BridgeClient:
    """Its methods are those of `dual_bridge.Bridge` and `dual_bridge.AsyncBridge`."""

    def __init__(self, bridge: engine.Bridge) -> None:
        self.engine = bridge
        self._sessions: set[SessionClient] = set()

    @asynccontextmanager
    async def open(
        self, options: engine.SessionOptions, on_event: OnEvent | None = None
    ) -> AsyncIterator[SessionClient]:
        async with engine.open_session(self.engine, options, on_event) as opened:
            self._sessions.add(session := SessionClient(opened))
            try:
                yield session
            finally:
                self._sessions.discard(session)
                _stop_unread(session)

    @asynccontextmanager
    async def session(
        self,
        sites: str | Sequence[str] | None = None,
        *,
        conversation: str | None = None,
        own_tabs: bool = True,
        consent: bool = False,
        model: str | Mapping[targets.Target, str] | None = None,
        effort: str | None = None,
        search: bool | None = None,
        temporary: bool | None = None,
        save_files: str | PathLike[str] | None = None,
        on_note: Callable[[Note], None] | None = None,
    ) -> AsyncIterator[SessionClient]:
        """A window for each site, in one conversation: a fresh one, or a stored one by its id."""

        def on_event(event: events.Event) -> None:
            if on_note and isinstance(event, events.Notice | events.Error):
                on_note(event.note if isinstance(event, events.Notice) else event.problem)

        config, stored, only = self._config(sites), None, None
        if conversation is not None:
            stored = await self.engine.read(lambda past: targets.to_continue(past, conversation))
            wanted = config.settings.windows
            config = targets.with_stored_sites(config, stored)
            had = {each.number: each.site for each in stored.windows}
            only = targets.windows_named(None if sites is None else wanted, had)
        common = _options(effort=effort, search=search, temporary=temporary)
        options = engine.SessionOptions(
            sites=config.settings.windows,
            only=only,
            placement=Placement(own_tab=own_tabs, or_own_tab=not own_tabs),
            settings={"relay.consent": True} if consent else {},
            options=targets.options_by_window(model, common, targets.sites_of(config)),
            save_files=None if save_files is None else Path(save_files),
        )
        async with self.open(options, on_event) as session:
            if stored:
                await session.resume(stored.id)
            try:
                yield session
            finally:  # also when its bridge is closed over it
                _stop_unread(session)
                with trio.CancelScope(shield=True):
                    await session.addresses()  # or the conversation could not be continued

    async def compare(
        self,
        text: str,
        sites: str | Sequence[str] | None = None,
        *,
        merge: str | None = None,
        consent: bool = False,
        files: Files = (),
        exclude: Sequence[str] = (),
        encoding: str | None = None,
        model: str | Mapping[targets.Target, str] | None = None,
        effort: str | None = None,
        search: bool | None = None,
        temporary: bool | None = None,
        save_files: str | PathLike[str] | None = None,
    ) -> list[Turn]:
        """Ask many chats at once; each fails alone. The answer of the site in `merge` is last."""
        plan = plan_for(self._config(sites), merge)
        if merge and not (consent or self.engine.config.settings.relay.consent):
            raise UsageError(relay_errors.CONSENT_REQUIRED())
        common = _options(effort=effort, search=search, temporary=temporary)
        plan = replace(plan, options=targets.options_by_window(model, common, plan.windows))
        plan = replace(plan, save_files=None if save_files is None else Path(save_files))
        settings = {"relay.consent": True} if consent else {}
        options = replace(engine.SessionOptions.comparing(plan), settings=settings)
        async with self.open(options) as session:
            prompt = await session.prompt_of(text, files, exclude, encoding)
            turns = await compare_in(session, plan, prompt)
            await session.addresses()
            return turns

    async def stop(self) -> None:
        """Stop every session and comparison of this bridge."""
        sessions = list(self._sessions)
        for session in sessions:
            session.stop_now()
        for session in sessions:
            await session.engine.stopped()

    async def conversations(self, limit: int = 50) -> list[Conversation]:
        """The stored conversations, the last used first."""
        found = await self.engine.read(lambda past: past.conversations(limit))
        return [Conversation.of(each) for each in found]

    async def turns(self, conversation: str = "last") -> list[Turn]:
        """The turns of a stored conversation, given by its id, the start of that, or "last"."""
        stored = await self.engine.read(lambda past: past.transcript(conversation))
        return [Turn.of(turn) for turn in stored.turns]

    async def search(self, query: str, limit: int = 50) -> list[Hit]:
        """Find words in the stored prompts, answers and reasoning."""
        return await self.engine.read(lambda past: past.search(query, limit))

    def _config(self, sites: str | Sequence[str] | None) -> Config:
        if sites is None:
            return self.engine.config
        names = sites.replace(",", " ").split() if isinstance(sites, str) else sites
        return targets.with_sites(self.engine.config, names, "sites")


@asynccontextmanager
async def open_client(
    config: Config, on_event: OnEvent | None = None
) -> AsyncIterator[BridgeClient]:
    async with engine.open_bridge(config, on_event) as bridge:
        yield BridgeClient(bridge)
