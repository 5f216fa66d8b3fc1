"""The words around the chat text, the same in every readable format."""

from datetime import datetime

from dual_bridge.core.turn import Source, Turn, TurnState
from dual_bridge.i18n import N_, _, ngettext
from dual_bridge.store.records import Conversation, Run, Transcript

_KINDS = {
    "chat": N_("chat"),
    "relay": N_("relay"),
    "recipe": N_("recipe"),
    "compare": N_("comparison"),
    "serve": N_("served"),
}
_SOURCES = {
    Source.USER_UI: N_("You"),
    Source.USER_CHAT_TAB: N_("You, in the tab"),
    Source.RELAY: N_("Forwarded"),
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


def kind(conversation: Conversation) -> str:
    return _(_KINDS.get(conversation.kind, conversation.kind))


def turn_count(conversation: Conversation) -> str:
    count = conversation.turn_count
    return ngettext("{count} turn", "{count} turns", count).format(count=count)


def summary(conversation: Conversation) -> str:
    start = local_time(conversation.created_at)
    return _joined(conversation.short_id, kind(conversation), start, turn_count(conversation))


def window_caption(number: int, site: str) -> str:
    return _joined(_("Window {number}").format(number=number), site)


def prompt_caption(turn: Turn, to: str = "") -> str:
    source = _(_SOURCES[turn.source]) + (f" #{turn.iteration}" if turn.iteration else "")
    return _joined(source, to, turn.step, local_time(turn.created_at))


def files(turn: Turn) -> list[str]:
    words = _("{name}, {size} bytes, SHA-256 {digest}")
    return [
        words.format(name=file.name, size=f"{file.size:,}", digest=file.sha256)
        for file in (*turn.prompt.text_files, *turn.prompt.attachments)
    ]


def best(turn: Turn, transcript: Transcript) -> str:
    return f"★ {_('best')}" if turn.id in transcript.best else ""


def answer_heading(turn: Turn, transcript: Transcript) -> str:
    doubt = caveat(turn)
    return _joined(turn.site, turn.answer.model, best(turn, transcript)) + (
        f" ({doubt})" if doubt else ""
    )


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
