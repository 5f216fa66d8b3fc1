"""The words around the chat text, the same in every readable format."""

from datetime import datetime

from dual_bridge.core.turn import Source, Turn, TurnState
from dual_bridge.i18n import N_, _, ngettext
from dual_bridge.store.records import Conversation, Run

_SOURCES = {
    Source.USER_UI: N_("You"),
    Source.USER_CHAT_TAB: N_("You, in the tab"),
    Source.RELAY: N_("Relayed"),
    Source.SYSTEM: N_("System"),
}
_STATES = {
    TurnState.QUEUED: N_("queued"),
    TurnState.PREPARING: N_("preparing"),
    TurnState.SENT: N_("sent"),
    TurnState.GENERATING: N_("generating"),
    TurnState.STOPPED: N_("stopped"),
    TurnState.INCOMPLETE: N_("incomplete"),
    TurnState.UNCERTAIN: N_("uncertain"),
    TurnState.FAILED: N_("failed"),
}


def local_time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M}"


def _joined(*parts: str | None) -> str:
    return " · ".join(" ".join(part.split()) for part in parts if part)


def title(conversation: Conversation) -> str:
    return conversation.title or conversation.short_id


def turn_count(conversation: Conversation) -> str:
    count = conversation.turn_count
    return ngettext("{count} turn", "{count} turns", count).format(count=count)


def summary(conversation: Conversation) -> str:
    start = local_time(conversation.created_at)
    return _joined(conversation.short_id, conversation.kind, start, turn_count(conversation))


def window_caption(number: int, site: str) -> str:
    return _joined(_("Window {number}").format(number=number), site)


def prompt_caption(turn: Turn) -> str:
    source = _(_SOURCES[turn.source]) + (f" #{turn.iteration}" if turn.iteration else "")
    return _joined(source, turn.step, local_time(turn.created_at))


def answer_caption(turn: Turn) -> str:
    return _joined(turn.site, turn.answer.model)


def caveat(turn: Turn) -> str:
    """Why the answer may not be the site's whole and exact one; empty if it is."""
    if turn.state in _STATES:
        doubt = _(_STATES[turn.state])
    else:
        doubt = "" if turn.confirmed else _("unconfirmed")
    return _joined(doubt, _("read from the page") if turn.answer.capture == "dom" else None)


def remarks(turn: Turn) -> list[str]:
    error = [f"{turn.error.code}: {turn.error.message}"] if turn.error else []
    return [*(note.message for note in turn.notes), *error]


def result_caption(run: Run) -> str:
    return _("Result of {recipe}").format(recipe=run.recipe)
