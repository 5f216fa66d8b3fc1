"""One turn at an endpoint: the request, its retries, and previews while the answer arrives."""

import logging
from collections.abc import Callable

import trio

from dual_bridge.chats.api.faults import Broken, NeverSent, Refused
from dual_bridge.chats.api.link import Link
from dual_bridge.chats.api.messages import Json
from dual_bridge.chats.api.reply import Reply
from dual_bridge.config.settings import Settings
from dual_bridge.core.errors import api as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.prompt import Options
from dual_bridge.core.turn import Answer, Outcome

# The SDK's own numbers. Its retries are off, for it also resends what may have been answered.
RETRY_WAITS_S = (0.5, 1.0)
LONGEST_WAIT_S = 120
# After the finish reason only the token count is still to come.
USAGE_WAIT_S = 2

log = logging.getLogger("bridge.stream")


class Generation:
    def __init__(
        self, link: Link, options: Options, messages: list[Json], settings: Settings
    ) -> None:
        self._link = link
        self._settings = settings
        self._body = _request(link, options, messages)
        self._changed = trio.Event()
        self._reading = trio.CancelScope()
        self.reply = Reply(link.endpoint, link.key, options.model or "")

    async def run(self, preview: Callable[[Answer], None]) -> Outcome:
        limit = self._settings.timeouts.turn_s
        outcome = None
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._show, preview)
            with trio.move_on_after(limit), self._reading:
                outcome = await self._ask(preview)
            nursery.cancel_scope.cancel()
        return outcome or self.reply.ended(errors.TOO_SLOW(seconds=f"{limit:g}"))

    async def _ask(self, preview: Callable[[Answer], None]) -> Outcome:
        """Only a request that met no server, or an error status, is made again."""
        link, reply = self._link, self.reply

        def accepted() -> None:
            reply.accepted = True
            preview(reply.answer())

        waits = iter(RETRY_WAITS_S)
        while True:
            try:
                await link.client.complete(self._body, accepted, self._feed)
                return reply.ended()
            except Broken as fault:
                return reply.ended(fault.problem)
            except BridgeError as error:
                return reply.refused(error.problem)
            except NeverSent as fault:
                problem, again, wait = fault.problem, fault.problem.retryable, None
            except Refused as refusal:
                if refusal.names("stream_options") and self._body.pop("stream_options", None):
                    continue  # an older server: the answer matters more than its token count
                problem, wait = refusal.problem(link.endpoint, link.key), refusal.wait_s
                again = problem.retryable if refusal.should_retry is None else refusal.should_retry
            default_wait = next(waits, None)
            if reply.accepted or not again or default_wait is None or (wait or 0) > LONGEST_WAIT_S:
                return reply.refused(problem)
            log.info("%s answered nothing (%s); trying again", link.endpoint.name, problem.code)
            await trio.sleep(default_wait if wait is None else wait)

    def _feed(self, chunk: object) -> None:
        self.reply.feed(chunk)
        self._changed.set()
        if self.reply.finish_reason:
            self._reading.deadline = trio.current_time() + USAGE_WAIT_S

    async def _show(self, preview: Callable[[Answer], None]) -> None:
        shown = ("", "")
        while True:
            await self._changed.wait()
            self._changed = trio.Event()
            answer = self.reply.answer()
            if (answer.text, answer.reasoning) != shown:
                shown = (answer.text, answer.reasoning)
                preview(answer)
                await trio.sleep(1 / self._settings.ui.updates_per_second)


def _request(link: Link, options: Options, messages: list[Json]) -> Json:
    body: dict[str, object] = {
        "model": options.model,
        "messages": messages,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if options.effort:
        body["reasoning_effort"] = options.effort
    if link.endpoint.max_tokens:
        body[link.endpoint.limit_field] = link.endpoint.max_tokens
    if link.endpoint.thinking is not None:
        body["enable_thinking"] = link.endpoint.thinking
    return body
