"""What `ask`, `relay`, `discuss` and `run` share: choosing the conversation, then working in it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import NoReturn

from dual_bridge.chats.chat import Placement
from dual_bridge.chats.conversation_lock import holding
from dual_bridge.cli.headless import Command, Work
from dual_bridge.cli.printer import Printer, Style
from dual_bridge.cli.prompt_flags import PromptFlags
from dual_bridge.cli.request import options_of, with_consent
from dual_bridge.client import targets
from dual_bridge.client.session import SessionClient
from dual_bridge.client.targets import To
from dual_bridge.config.config import Config
from dual_bridge.core.errors import jobs as errors
from dual_bridge.core.model import new_id
from dual_bridge.core.phrase import UsageError
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.routing import Direction
from dual_bridge.engine import SessionOptions
from dual_bridge.store.history import History
from dual_bridge.store.records import Conversation, Kind


@dataclass(frozen=True)
class Destination:
    """The windows of a command, and the stored conversation that it goes on in."""

    config: Config
    stored: Conversation | None = None

    @classmethod
    def of(cls, config: Config, conversation: str | None, **others: object) -> "Destination":
        """`others` are the flags that cannot go with `--conversation`."""
        if conversation is None:
            return cls(config)
        for flag in (name for name, given in others.items() if given):
            other = "--" + flag.replace("_", "-")
            raise UsageError(errors.NOT_TOGETHER(one="--conversation", other=other))
        with History.of(config) as history:
            stored = targets.to_continue(history, conversation)
        return cls(targets.with_stored_sites(config, stored), stored)

    @property
    def sites(self) -> dict[int, str]:
        return targets.sites_of(self.config)

    def chosen(self, to: To) -> dict[int, str]:
        """Their sites, by window. By default all, or those that took part in the conversation."""
        if to is None and self.stored and self.stored.windows:
            to = [window.number for window in self.stored.windows]
        return {window: self.sites[window] for window in targets.windows_named(to, self.sites)}

    def with_consent(self, yes: bool) -> "Destination":
        return replace(self, config=with_consent(self.config, yes))

    def options(self, kind: Kind, flags: PromptFlags, only: Iterable[int]) -> SessionOptions:
        if self.stored and flags.temporary:  # that is a new chat, which knows nothing of it
            raise UsageError(errors.NOT_TOGETHER(one="--conversation", other="--temporary"))
        return SessionOptions(
            only=tuple(only),
            placement=Placement(or_own_tab=True),
            kind=kind,
            options=options_of(flags, self.sites),
            save_files=flags.save_files,
        )

    def run(
        self, options: SessionOptions, style: Style, work: Work, prompt: Prompt, *, detach: bool
    ) -> NoReturn:
        if self.stored:
            work = partial(_resumed, self.stored.id, work)
        id_ = self.stored.id if self.stored else options.conversation_id or new_id()
        command = Command(self.config, replace(options, conversation_id=id_), style, work)
        if not detach:
            with holding(id_):
                command.run()
        from dual_bridge.cli.worker import start_worker

        start_worker(command, prompt.without_context)


async def _resumed(id_: str, work: Work, session: SessionClient, printer: Printer) -> bool:
    await session.resume(id_)
    return await work(session, printer)


async def asking(prompt: Prompt, new: bool, session: SessionClient, _printer: Printer) -> bool:
    await session.ask(prompt, new=new)
    return True


async def relaying(
    prompt: Prompt,
    to: tuple[int, ...],
    direction: Direction,
    roles: dict[int, str],
    new: bool,
    session: SessionClient,
    _printer: Printer,
) -> bool:
    run = await session.relay(prompt, to=to, direction=direction, roles=roles, new=new)
    return run.state == "done"


async def discussing(
    prompt: Prompt, roles: dict[int, str], new: bool, session: SessionClient, _printer: Printer
) -> bool:
    return (await session.discuss(prompt, roles=roles, new=new)).state == "done"
