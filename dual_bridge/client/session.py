"""A session in the caller's terms: names of sites, paths of files, and results. Under trio."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike, fspath
from typing import get_args

import trio

from dual_bridge import engine
from dual_bridge.client.results import RunResult, Turn, TurnError
from dual_bridge.client.stream import TurnStream
from dual_bridge.client.targets import Target, To, roles_by_window, windows_named
from dual_bridge.config.context import Context
from dual_bridge.core.choices import Choices
from dual_bridge.core.errors import jobs as job_errors
from dual_bridge.core.errors import relay as relay_errors
from dual_bridge.core.errors import window as window_errors
from dual_bridge.core.phrase import BridgeError, BridgeWarning, Problem, UsageError
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.routing import Direction

Files = str | PathLike[str] | Sequence[str | PathLike[str]]
Roles = Sequence[str] | Mapping[int, str] | Mapping[str, str]  # in order, or by window or site


class SessionClient:
    """Its methods are those of `dual_bridge.Session` and `dual_bridge.AsyncSession`."""

    def __init__(self, session: engine.Session) -> None:
        self.engine = session
        self.stops = 0  # how often it has been stopped
        self._before_send: set[trio.CancelScope] = set()

    @property
    def sites(self) -> dict[int, str]:
        return {number: window.site for number, window in self.engine.windows.items()}

    async def ask(
        self,
        text: str | Prompt,
        *,
        to: To = None,
        files: Files = (),
        exclude: Sequence[str] = (),
        encoding: str | None = None,
        new: bool = False,
    ) -> list[Turn]:
        """Send a message, and return a turn for each window, in order, once all have ended.

        If a window is not ready, nothing is sent to any, and `TurnError` is raised.
        """
        handles = await self._send(await self.prompt_of(text, files, exclude, encoding), to, new)
        with _on_cancel(*(handle.stop for handle in handles)):
            for handle in handles:
                await handle.wait()
        return [Turn.of(handle.turn) for handle in handles]

    def stream(
        self,
        text: str | Prompt,
        *,
        to: To = None,
        files: Files = (),
        exclude: Sequence[str] = (),
        encoding: str | None = None,
        new: bool = False,
    ) -> TurnStream:
        """Like `ask`, but give each turn whenever it changes. Until it ends, so may its text."""
        stops = self.stops

        async def send() -> list[engine.TurnHandle]:
            if self.stops != stops:  # it was made before a Stop, and is first read after it
                raise BridgeError(window_errors.STOPPED())
            return await self._send(await self.prompt_of(text, files, exclude, encoding), to, new)

        return TurnStream(send)

    async def relay(
        self,
        text: str | Prompt,
        *,
        to: To = 1,
        direction: Direction = "both",
        roles: Roles = (),
        files: Files = (),
        exclude: Sequence[str] = (),
        encoding: str | None = None,
        new: bool = False,
    ) -> RunResult:
        """Send a message, then forward each answer to the other window until the relay ends."""
        if direction not in get_args(Direction):
            raise UsageError(relay_errors.BAD_DIRECTION(value=f'"{direction}"'))
        targets, given = windows_named(to, self.sites), self._roles(roles)
        prompt = await self.prompt_of(text, files, exclude, encoding)
        await self._before_leaving(new)
        with _as_turn_error():
            run = await self.engine.relay(
                prompt, targets, direction=direction, roles=given, fresh=new
            )
        return await self.result_of(run)

    async def discuss(
        self,
        text: str | Prompt,
        *,
        roles: Roles = (),
        files: Files = (),
        exclude: Sequence[str] = (),
        encoding: str | None = None,
        new: bool = False,
    ) -> RunResult:
        """Have the windows discuss a message in turn. Each is sent only what it has not seen."""
        given = self._roles(roles)
        prompt = await self.prompt_of(text, files, exclude, encoding)
        await self._before_leaving(new)
        with _as_turn_error():
            run = await self.engine.discuss(prompt, roles=given, fresh=new)
        return await self.result_of(run)

    async def note(self, text: str, *, to: To = None) -> None:
        """Step into the relay or discussion under way: the text joins each window's next prompt."""
        await self.engine.add_note(text, windows_named(to, self.sites))

    async def run(
        self,
        recipe: str,
        text: str | Prompt,
        *,
        variables: Mapping[str, object] | None = None,
        files: Files = (),
        exclude: Sequence[str] = (),
        encoding: str | None = None,
        new: bool = True,
    ) -> RunResult:
        """Run a recipe, given by its name or the path of its file, in fresh chats if `new`."""
        prompt = await self.prompt_of(text, files, exclude, encoding)
        values = {name: str(value) for name, value in (variables or {}).items()}
        await self._before_leaving(new)
        with _as_turn_error():
            run = await self.engine.run_recipe(recipe, prompt, values, fresh=new)
        return await self.result_of(run)

    async def models(self, window: Target = 1) -> Choices:
        """The models and options that a window's chat offers this account."""
        return await self.engine.choices(windows_named(window, self.sites)[0])

    async def stop(self) -> None:
        """Stop every turn and run of this session, and wait for the sites' own Stop."""
        self.stop_now()
        await self.engine.stopped()

    def stop_now(self) -> None:
        self.stops += 1
        for scope in self._before_send:
            scope.cancel()
        self.engine.stop()

    def stop_if_busy(self) -> None:
        if self.engine.busy:
            self.stop_now()

    async def result_of(self, run: engine.Run) -> RunResult:
        with _on_cancel(self.stop_if_busy):
            state, reason = await run.wait(), run.reason
        return RunResult(
            state=state,
            turns=[Turn.of(handle.turn) for handle in run.handles],
            result=run.result,
            reason=reason.message if reason else None,
            error=reason if isinstance(reason, Problem) else None,
            conversation_id=self.engine.conversation.id,
        )

    async def resume(self, conversation_id: str) -> None:
        """Go on in a stored conversation. A chat that cannot be found again is refused."""
        stored = await self.engine.bridge.read(lambda past: past.transcript(conversation_id))
        addresses = {each.number: each.url for each in stored.conversation.windows}
        for number, window in self.engine.windows.items():
            spoke = any(turn.window == number and turn.sent_at for turn in stored.turns)
            if window.is_tab and spoke and not addresses.get(number):
                short, title = stored.conversation.short_id, window.status.title
                raise BridgeError(job_errors.NO_ADDRESS(id=short, site=title))
        await self.engine.resume(conversation_id)

    async def addresses(self) -> dict[int, str | None]:
        """Where each tab is. A site names a new chat a moment after its answer: this waits."""
        tabs = {n: window for n, window in self.engine.windows.items() if window.is_tab}
        return {number: await window.lasting_url() for number, window in tabs.items()}

    def _roles(self, roles: Roles) -> dict[int, str]:
        if isinstance(roles, Mapping):
            return roles_by_window(roles.items(), self.sites)
        in_order = [roles] if isinstance(roles, str) else roles
        return roles_by_window([(None, role) for role in in_order], self.sites)

    async def _send(self, prompt: Prompt, to: To, new: bool) -> list[engine.TurnHandle]:
        targets = windows_named(to, self.sites)
        await self._before_leaving(new)
        handles = await self.engine.ask(prompt, targets, fresh=new)
        if not self.engine.options.independent:
            with _as_turn_error():
                engine.raise_if_not_sent(handles)
        return handles

    async def prompt_of(
        self, text: str | Prompt, files: Files, exclude: Sequence[str], encoding: str | None
    ) -> Prompt:
        if isinstance(text, Prompt):
            return text
        paths = [fspath(each) for each in ([files] if isinstance(files, str | PathLike) else files)]
        context = Context([exclude] if isinstance(exclude, str) else exclude, encoding)
        if paths:
            with self._unless_stopped():
                await trio.to_thread.run_sync(context.add, paths, abandon_on_cancel=True)
        for note in context.notes:
            warnings.warn(BridgeWarning(note), stacklevel=1)
        return context.prompt(text)

    async def _before_leaving(self, new: bool) -> None:
        """A conversation that is left without its address could not be continued."""
        if new:
            with self._unless_stopped():
                await self.addresses()

    @contextmanager
    def _unless_stopped(self) -> Iterator[None]:
        """For any wait before the engine has the prompt, which its own Stop cannot reach."""
        with trio.CancelScope() as scope:
            self._before_send.add(scope)
            try:
                yield
            finally:
                self._before_send.discard(scope)
        if scope.cancel_called:
            raise BridgeError(window_errors.STOPPED())


@contextmanager
def _as_turn_error() -> Iterator[None]:
    try:
        yield
    except engine.NotSent as error:
        raise TurnError(error.problem, [Turn.of(turn) for turn in error.turns]) from None


@contextmanager
def _on_cancel(*stops: Callable[[], None]) -> Iterator[None]:
    """A caller that is cancelled reads no answer, so the site is stopped."""
    try:
        yield
    except trio.Cancelled:
        for stop in stops:
            stop()
        raise
