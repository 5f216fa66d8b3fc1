"""Le Chat's requests. A first turn is two: one has the prompt, and the next one the answer."""

from collections.abc import Iterable, Sequence
from typing import Any

from dual_bridge.sites.base import Action, Route, SiteDecoder
from dual_bridge.sites.decoder import Began, Opened, Responded
from dual_bridge.sites.mistral.turn import MistralTurn
from dual_bridge.sites.replies import Reply, TurnReply
from dual_bridge.wire.records import Record
from dual_bridge.wire.values import at, list_at, parse_or_none, text_at

_ACTIONS: dict[str, Action] = {"start": "send", "append": "send", "edit": "edit"}


def _prompt(content: Any) -> str:
    return text_at(content) or "".join(text_at(part, "text") for part in list_at(content))


class _NewChatReply(TurnReply[MistralTurn]):
    """It holds an error or the chat's id. It is no sign of life: the stream has yet to open."""

    def respond(self, head: Responded) -> None:
        if head.challenged or head.status >= 300:
            super().respond(head)
        else:
            self.turn.replied = self.turn.is_created = True

    def feed(self, chunk: bytes) -> None:
        if self.refused:
            super().feed(chunk)
        else:
            self._guard(lambda: self._read_all(self._records.feed(chunk)))

    def close(self) -> None:
        if self.turn.awaits_stream:
            super().close()

    def _read_all(self, records: Iterable[Record]) -> None:
        for record in records:
            if problem := self.turn.refusal(record.value):
                self.turn.fail(problem)


class MistralDecoder(SiteDecoder[MistralTurn]):
    def routes(self) -> Sequence[Route]:
        return (
            (r"POST /api/trpc/message\.newChat", self._new_chat),
            ("POST /api/chat", self._chat),
        )

    def new_turn(self) -> MistralTurn:
        return MistralTurn()

    def _new_chat(self, opened: Opened) -> Reply:
        calls, turn = parse_or_none(opened.body), MistralTurn(awaits_stream=True)
        call = at(calls, "0") or at(calls, 0) or calls
        files = tuple(text_at(file, "name") for file in list_at(call, "json", "files"))
        prompt = _prompt(at(call, "json", "content"))
        self.ledger.begin(turn, Began("", prompt, files=files if call else None))
        return _NewChatReply(self.ledger, turn)

    def _chat(self, opened: Opened) -> Reply:
        request = parse_or_none(opened.body)
        mode, prompt = text_at(request, "mode"), _prompt(at(request, "messageInput"))
        waiting = [turn for turn in self.ledger.newest_first() if turn.awaits_stream]
        if mode == "start" and waiting:
            waiting[0].awaits_stream = False
            return TurnReply(self.ledger, waiting[0])
        action = _ACTIONS.get(mode, "regenerate" if mode and not prompt else "send")
        return self.begin(MistralTurn(), Began("", prompt, action))


DECODER = MistralDecoder
