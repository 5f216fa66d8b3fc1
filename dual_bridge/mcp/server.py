"""The server: each tool's call, and the protocol on standard input and output."""

import logging
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any

import anyio
import trio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from dual_bridge import __version__
from dual_bridge.config.signals import INTERRUPTED, ending_signals
from dual_bridge.core.errors import mcp as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.prompt import Options
from dual_bridge.core.routing import check_prompt
from dual_bridge.mcp import tools
from dual_bridge.mcp.job import Job
from dual_bridge.mcp.jobs import Jobs, open_jobs
from dual_bridge.mcp.offer import Offer
from dual_bridge.mcp.report import Report, in_words
from dual_bridge.store.records import Transcript

CALL_S = 45  # the least patient hosts cancel a call after 60 s
_PROGRESS_S = 2

log = logging.getLogger("bridge.mcp")

Progress = Callable[[float, None, str], Awaitable[None]]


class _Call:
    def __init__(self, offer: Offer, jobs: Jobs, progress: Progress) -> None:
        self._offer, self._jobs, self._progress = offer, jobs, progress
        self._deadline = trio.current_time() + CALL_S

    async def answer(self, call: tools.Call) -> types.CallToolResult:
        match call:
            case tools.Sending():
                job = await self._send(call)
                try:
                    report = await self._wait(job)
                except trio.Cancelled:  # the agent never got the id, so nobody could stop it
                    job.stop()
                    raise
                return _result(report.page(1), report.failed)
            case tools.Wait():
                report = await self._wait(await self._jobs.find(call.id))
                return _result(report.page(call.page), report.failed)
            case tools.Stop():
                return _result((await self._jobs.stop(call.id)).page(1), False)
        return _result([self._offer.describe()], False)

    async def _send(self, call: tools.Sending) -> Job:
        offer = self._offer
        sites = offer.checked_sites(call.sites)
        recipe = offer.checked_recipe(call.recipe) if isinstance(call, tools.Run) else ""
        with trio.move_on_at(self._deadline) as reading:
            context = await trio.to_thread.run_sync(
                offer.read, call.files, call.exclude, abandon_on_cancel=True
            )
        if reading.cancelled_caught:
            raise BridgeError(errors.SLOW_FILES())
        model = call.model.strip() if isinstance(call, tools.Ask) else ""
        prompt = context.prompt(call.prompt, Options(model=model or None))
        check_prompt(prompt.text)
        if isinstance(call, tools.Ask):
            return await self._jobs.ask(prompt, sites, call.conversation, context.notes)
        assert isinstance(call, tools.Run)
        variables = {name: str(value) for name, value in call.variables.items()}
        return await self._jobs.run(recipe, prompt, sites, variables, context.notes)

    async def _wait(self, found: Job | Transcript) -> Report:
        report, steps = await self._jobs.watch(found, 0), count(1)
        while report.state == "running" and (left := self._deadline - trio.current_time()) > 0:
            await self._progress(next(steps), None, report.progress)
            report = await self._jobs.watch(found, min(left, _PROGRESS_S))
        return report


def _result(texts: list[str], failed: bool) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text) for text in texts], is_error=failed
    )


def build_server(offer: Offer, jobs: Jobs) -> Server[Any]:
    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools.listed())

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in tools.CALLS:
            raise MCPError(types.INVALID_PARAMS, f"The tools are {', '.join(tools.CALLS)}.")
        log.info("call %s", params.name)
        try:
            call = tools.parsed(tools.CALLS[params.name], params.arguments or {})
            return await _Call(offer, jobs, context.session.report_progress).answer(call)
        except BridgeError as error:
            log.error("%s", error.code)
            return _result([in_words(error.problem)], True)

    return Server(
        "dual-bridge", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool
    )


class _Input(anyio.AsyncFile[str]):
    """The SDK's own reading cannot be cancelled, so a signal would wait for the next line."""

    async def readline(self, size: int = -1) -> str:
        return await trio.to_thread.run_sync(self.wrapped.readline, abandon_on_cancel=True)


async def serve(offer: Offer) -> int:
    """Until standard input ends, or a signal comes. Returns the exit status."""
    # Not sys.stdin, which Python could not close at exit under a thread that still reads.
    lines = _Input(open(0, encoding="utf-8", errors="replace", closefd=False))  # noqa: ASYNC230, SIM115
    status = INTERRUPTED

    async def answer_calls(server: Server[Any]) -> None:
        nonlocal status
        try:
            async with stdio_server(lines) as (read, write):  # stray prints go to standard error
                await server.run(read, write, server.create_initialization_options())
        except* BrokenPipeError:
            log.info("the agent has gone")
        status = 0
        nursery.cancel_scope.cancel()

    with trio.open_signal_receiver(*ending_signals()) as signals:
        async with open_jobs(offer) as jobs, trio.open_nursery() as nursery:
            nursery.start_soon(answer_calls, build_server(offer, jobs))
            await anext(signals)
            nursery.cancel_scope.cancel()
    return status
