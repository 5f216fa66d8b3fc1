"""Perplexity's requests."""

from collections.abc import Sequence
from urllib.parse import unquote

from dual_bridge.sites.base import Action, Route, SiteDecoder
from dual_bridge.sites.decoder import Began, Opened
from dual_bridge.sites.perplexity.turn import PerplexityTurn
from dual_bridge.sites.replies import Reply, ResumeReply
from dual_bridge.wire.values import parse_or_none, text_at, texts_at

_ASK = "/rest/sse/perplexity_ask"
_ACTIONS: dict[str, Action] = {"edit": "edit", "retry": "regenerate", "rewrite": "regenerate"}


class PerplexityDecoder(SiteDecoder[PerplexityTurn]):
    """A request names an entry, which is one turn, and never its thread."""

    def routes(self) -> Sequence[Route]:
        return (
            (f"POST {_ASK}", self._ask),
            (rf"(GET|POST) {_ASK}/reconnect/[\w-]+", self._reconnect),
            ("POST /rest/sse/perplexity_terminate", self._stop),
        )

    def new_turn(self) -> PerplexityTurn:
        return PerplexityTurn()

    def _ask(self, opened: Opened) -> Reply:
        request = parse_or_none(opened.body)
        prompt = text_at(request, "query_str") or text_at(request, "params", "query_str")
        action = _ACTIONS.get(text_at(request, "params", "query_source"), "send")
        addresses = texts_at(request, "params", "attachments")
        files = tuple(unquote(each.partition("?")[0].rpartition("/")[2]) for each in addresses)
        began = Began("", prompt, action, files=files if request else None)
        return self.begin(PerplexityTurn(), began)

    def _reconnect(self, opened: Opened) -> Reply | None:
        entry = opened.request.path.rpartition("/")[2]
        if entry in self.ledger.ended_ids:
            return None
        found = self._entry(entry)
        # A turn that has yet to learn its id is not the thread's earlier one, still running.
        if not found and self.ledger.open:
            return None
        turn = found or PerplexityTurn()
        self.drop_replies(turn)
        return ResumeReply(self.ledger, turn, turn.resume)

    def _stop(self, opened: Opened) -> None:
        """The stream of a stopped answer still ends as COMPLETED."""
        entry = text_at(parse_or_none(opened.body), "entry_uuid")
        self.ledger.stop(self._entry(entry) or self._entry(""))

    def _entry(self, entry: str) -> PerplexityTurn | None:
        return next((turn for turn in self.ledger.newest_first() if turn.entry == entry), None)


DECODER = PerplexityDecoder
