"""States and turns, put into words."""

from rich.text import Text

from dual_bridge.core.plain import printable
from dual_bridge.core.status import ChatState, ChatStatus
from dual_bridge.core.turn import Source, Turn, TurnState
from dual_bridge.i18n import N_, _
from dual_bridge.tui.keymap import Keymap
from dual_bridge.tui.transcript.message import Content, Tone

_CHAT_STATES = {
    ChatState.UNKNOWN: ("🟡", N_("unknown")),
    ChatState.TAB_NOT_FOUND: ("🔴", N_("tab not found")),
    ChatState.LOADING: ("🟡", N_("loading")),
    ChatState.READY: ("🟢", N_("ready")),
    ChatState.UNAUTHENTICATED: ("🔴", N_("unauthenticated")),
    ChatState.GENERATING: ("🟡", N_("generating")),
    ChatState.ERROR: ("🔴", N_("error")),
}
_SOURCES = {
    Source.USER_UI: N_("typed here"),
    Source.USER_CHAT_TAB: N_("typed in the tab"),
    Source.RELAY: N_("relay"),
    Source.SYSTEM: N_("system"),
}
_TURN_STATES: dict[TurnState, tuple[Tone, str]] = {
    TurnState.QUEUED: ("warning", N_("queued")),
    TurnState.PREPARING: ("quiet", N_("sending")),
    TurnState.STOPPED: ("warning", N_("stopped")),
    TurnState.INCOMPLETE: ("warning", N_("incomplete")),
    TurnState.UNCERTAIN: ("warning", N_("uncertain")),
    TurnState.FAILED: ("error", N_("failed")),
}
CUT = (TurnState.INCOMPLETE, TurnState.UNCERTAIN)


def one_line(text: str, limit: int = 300) -> str:
    return " ".join(printable(text[:limit]).split())


def plain(text: str) -> Text:
    """For a widget that would read a string as markup."""
    return Text(printable(text))


def chat_state(status: ChatStatus) -> tuple[str, str]:
    """A light and its word."""
    light, word = _CHAT_STATES[status.state]
    return light, _(word)


def duration(seconds: float) -> str:
    minutes, rest = divmod(max(0, int(seconds)), 60)
    return f"{minutes}:{rest:02}" if minutes else _("{seconds} s").format(seconds=rest)


def _source(turn: Turn) -> str:
    if turn.step and turn.source is Source.SYSTEM:
        return _("recipe")
    numbered = turn.source is Source.RELAY and turn.iteration
    return _(_SOURCES[turn.source]) + (f" {turn.iteration}" if numbered else "")


def _state(turn: Turn) -> list[tuple[Tone, str]]:
    known = _TURN_STATES.get(turn.state)
    return [(known[0], _(known[1]))] if known else []


def ending(turn: Turn | None) -> str:
    """The word for a turn that ended without completing."""
    return "".join(word for _tone, word in _state(turn)) if turn and turn.state.ended else ""


def contents_of(turn: Turn, keys: Keymap, now: float) -> dict[str, Content | None]:
    """A turn's messages by key, in order; None for one that it does not have."""
    sent = turn.sent_at is not None or turn.state is TurnState.COMPLETED or bool(turn.answer.text)
    marks: list[tuple[Tone, str]] = [("accent", turn.step)] if turn.step else []
    if not sent:
        marks += _state(turn)
        if turn.state is TurnState.STOPPED:
            marks.append(("quiet", _("not sent")))
    prompt = Content(
        "user",
        turn.prompt.text,
        _source(turn),
        turn.created_at,
        relayed=turn.source is Source.RELAY,
        marks=tuple(marks),
        turn=turn,
    )
    error = None
    if problem := turn.error:
        ways = _ways_on(turn, keys)
        error = Content(
            "error", problem.message, problem.code, turn.ended_at, remarks=ways, turn=turn
        )
    return {
        f"{turn.id}:prompt": prompt,
        f"{turn.id}:answer": _answer(turn, now) if sent else None,
        f"{turn.id}:error": error,
    }


def _answer(turn: Turn, now: float) -> Content:
    marks, began = _state(turn), turn.sent_at or turn.created_at
    if not turn.state.ended:
        doing = _("writing {time}") if turn.answer.text else _("thinking {time}")
        marks.append(("accent", doing.format(time=duration(now - began))))
    elif turn.ended_at and turn.ended_at - began >= 1:
        marks.append(("quiet", duration(turn.ended_at - began)))
    if turn.answer.capture == "dom":
        marks.append(("warning", _("read from the page")))
    if turn.answer.capture == "api":
        marks.append(("quiet", "api"))
    if turn.state is TurnState.COMPLETED and not turn.confirmed:
        marks.append(("warning", _("unconfirmed")))
    remarks: list[tuple[Tone, str]] = [("warning", note.message) for note in turn.notes]
    if usage := turn.usage:
        tokens = _("tokens: {input} in, {output} out")
        remarks.append(
            ("quiet", tokens.format(input=usage.input_tokens, output=usage.output_tokens))
        )
    return Content(
        "model",
        turn.answer.text,
        _source(turn),
        began,
        reasoning=turn.answer.reasoning,
        live=not turn.state.ended,
        marks=tuple(marks),
        remarks=tuple(remarks),
        turn=turn,
    )


def _ways_on(turn: Turn, keys: Keymap) -> tuple[tuple[Tone, str], ...]:
    ways = []
    if turn.state in CUT and turn.answer.capture != "api":
        ways.append(keys.hint("reread", _("read it again")))
    if turn.state is TurnState.INCOMPLETE and turn.answer.text:
        ways.append(keys.hint("accept", _("accept it as it is")))
    if turn.state is not TurnState.COMPLETED:
        ways.append(_("Select it, then {key}: retry").format(key=keys.label("retry")))
    return tuple(("accent", way) for way in ways)
