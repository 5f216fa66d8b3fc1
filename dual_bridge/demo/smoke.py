"""The smoke check: the real engine and browser, judged by what the mock servers saw."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

import trio

from dual_bridge.config.config import Config
from dual_bridge.config.load import with_changes
from dual_bridge.core.events import Event, ResponseChunk, ResponseDone
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.routing import parse_input
from dual_bridge.core.turn import Turn, TurnState
from dual_bridge.demo.mocks import Gate, RemoteSite, Reply
from dual_bridge.demo.mocks import Prompt as Received
from dual_bridge.engine import Run, Session, open_bridge, open_session

T = TypeVar("T")

_FORWARDS = 10
_CHECK_S = 90


@dataclass(frozen=True)
class Verdict:
    check: str
    passed: bool
    detail: str


class _Failed(Exception):
    pass


def _expect(what: str, found: T, wanted: T) -> None:
    if found != wanted:
        raise _Failed(f"{what}: expected {wanted!r}, found {found!r}"[:500])


class _Smoke:
    def __init__(self, config: Config) -> None:
        names = config.settings.windows
        self._sites = [RemoteSite(config.settings.sites[name]["url"]) for name in names]
        self._events: list[Event] = []
        self._seen = [0, 0]
        self.take = self._events.append
        self.session: Session
        self._relay: Run

    async def connection(self) -> str:
        for problem in (await self.session.ready()).values():
            raise _Failed(problem.message)
        return "both tabs are found and ready"

    async def routing(self) -> str:
        for line, turns in (("-1 first", 1), ("-2 second", 1), ("-10 for both", 2)):
            await self._type(line)
            await self._turns(turns)
        seen = [[prompt.text for prompt in prompts] for prompts in self._new_prompts()]
        _expect("prompts", seen, [["first", "-10 for both"], ["second", "-10 for both"]])
        return "-1, -2 and no prefix each reach their windows, once"

    async def relay(self) -> str:
        self._relay = await self.session.relay(Prompt(text="Talk to each other."))
        turns = await self._turns(_FORWARDS + 1)
        seen = sorted((p for prompts in self._new_prompts() for p in prompts), key=lambda p: p.at)
        answers = [prompt.answer for prompt in seen]
        _expect("answers", [turn.answer.text for turn in turns], answers)
        _expect("forwards", [prompt.text for prompt in seen[1:]], answers[:-1])
        return f"{_FORWARDS // 2} exchanges, {_FORWARDS} forwards, each exactly the answer before"

    async def limit(self) -> str:
        state, reason = await self._relay.wait(), self._relay.reason
        _expect("relay", (state, reason and reason.code), ("done", "LIMIT_REACHED"))
        _expect("further prompts", self._new_prompts(), [[], []])
        return f"the relay ends after forward {_FORWARDS}"

    async def stop(self) -> str:
        first = self._sites[0]
        first.script(Reply("Half an answer", Gate(), " that never ends."))
        await self.session.set_relay(on=True)
        await self._type("-1 This one is stopped.")
        await self.session.until(lambda: any(isinstance(e, ResponseChunk) for e in self._events))
        await self._type("-1 This one waits in the queue.")
        self.session.stop()
        await self._turns(2, TurnState.STOPPED)
        while not first.records().stops:  # noqa: ASYNC110 - the mock is another process
            await trio.sleep(0.05)
        await self._type("After Stop.")
        await self._turns(2)
        seen = [[prompt.text for prompt in prompts] for prompts in self._new_prompts()]
        _expect("prompts", seen, [["This one is stopped.", "After Stop."], ["After Stop."]])
        return "the site's own stop is pressed, and nothing queued or relayed is sent"

    async def _type(self, line: str) -> None:
        routed = parse_input(line)
        await self.session.ask(Prompt(text=routed.text), routed.targets)

    async def _turns(self, count: int, state: TurnState = TurnState.COMPLETED) -> list[Turn]:
        def ended() -> list[Turn]:
            return [event.turn for event in self._events if isinstance(event, ResponseDone)]

        def wrong() -> Turn | None:
            return next((turn for turn in ended() if turn.state is not state), None)

        await self.session.until(lambda: len(ended()) >= count or wrong())
        if turn := wrong():
            raise _Failed(f"a turn ended {turn.state}. {turn.error.message if turn.error else ''}")
        turns = ended()
        self._events.clear()
        return turns

    def _new_prompts(self) -> list[list[Received]]:
        new = [s.records(seen).prompts for s, seen in zip(self._sites, self._seen, strict=True)]
        self._seen = [seen + len(found) for seen, found in zip(self._seen, new, strict=True)]
        return new


async def run_smoke(config: Config, report: Callable[[Verdict], None]) -> bool:
    """Each check stands on those before it, so the first failure is the last."""
    relay = {"relay.consent": True, "relay.debounce_ms": 50, "relay.max_iterations": _FORWARDS}
    smoke = _Smoke(config)
    async with (
        open_bridge(with_changes(config, relay)) as bridge,
        open_session(bridge, on_event=smoke.take) as smoke.session,
    ):
        for check in (smoke.connection, smoke.routing, smoke.relay, smoke.limit, smoke.stop):
            verdict = Verdict(check.__name__, False, f"no result within {_CHECK_S} s")
            with trio.move_on_after(_CHECK_S):
                try:
                    verdict = Verdict(check.__name__, True, await check())
                except _Failed as failure:
                    verdict = Verdict(check.__name__, False, str(failure))
            report(verdict)
            if not verdict.passed:
                return False
    return True


def check_screen(
    config: Config, send_from_screen: Callable[[Config, str, list[str]], Awaitable[None]]
) -> Verdict:
    answers = []
    for name in config.settings.windows:
        answers.append(f"Smoke{name.title()}")  # one word, so that no line break can part it
        RemoteSite(config.settings.sites[name]["url"]).script(Reply(answers[-1]))
    try:
        asyncio.run(asyncio.wait_for(send_from_screen(config, "Show it.", answers), _CHECK_S))
    except TimeoutError:
        return Verdict("screen", False, f"no result within {_CHECK_S} s")
    except Exception as error:  # such as a version of Textual that lacks what we use
        return Verdict("screen", False, f"{type(error).__name__}: {error}"[:500])
    return Verdict("screen", True, "a message typed on the screen gets both answers there")
