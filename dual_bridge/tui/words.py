"""States and turns, put into words."""

from rich.text import Text

from dual_bridge.config.config import Config
from dual_bridge.config.endpoints import find_endpoint
from dual_bridge.core.phrase import UsageError
from dual_bridge.core.plain import printable
from dual_bridge.core.prompt import Options
from dual_bridge.core.status import ChatState, ChatStatus
from dual_bridge.core.turn import Turn, TurnState
from dual_bridge.i18n import N_, _
from dual_bridge.tui.transcript.message import Tone

_CHAT_STATES = {
    ChatState.UNKNOWN: ("🟡", N_("unknown")),
    ChatState.TAB_NOT_FOUND: ("🔴", N_("tab not found")),
    ChatState.LOADING: ("🟡", N_("loading")),
    ChatState.READY: ("🟢", N_("ready")),
    ChatState.UNAUTHENTICATED: ("🔴", N_("unauthenticated")),
    ChatState.GENERATING: ("🟡", N_("generating")),
    ChatState.ERROR: ("🔴", N_("error")),
}
_TURN_STATES: dict[TurnState, tuple[Tone, str]] = {
    TurnState.QUEUED: ("warning", N_("queued")),
    TurnState.PREPARING: ("quiet", N_("sending")),
    TurnState.STOPPED: ("warning", N_("stopped")),
    TurnState.INCOMPLETE: ("warning", N_("incomplete")),
    TurnState.UNCERTAIN: ("warning", N_("uncertain")),
    TurnState.FAILED: ("error", N_("failed")),
}
# The keys are those of core.roles.PRESETS.
ROLES = {
    N_("writer"): N_("writes, and improves the text"),
    N_("critic"): N_("finds mistakes and gaps"),
    N_("proponent"): N_("argues for"),
    N_("opponent"): N_("argues against"),
    N_("skeptic"): N_("asks for evidence"),
    N_("moderator"): N_("sums up, and asks the next question"),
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


def role_name(role: str) -> str:
    return _(role) if role in ROLES else role


def is_local(api: str, config: Config) -> bool:
    try:
        return find_endpoint(api, config.settings).loopback
    except UsageError:
        return False


def chat_kind(name: str, config: Config) -> str:
    if name in config.profiles:
        return _("browser")
    local = is_local(name, config)
    return _("api; on this computer") if local else _("api; its provider may charge")


def duration(seconds: float) -> str:
    minutes, rest = divmod(max(0, int(seconds)), 60)
    return f"{minutes}:{rest:02}" if minutes else _("{seconds} s").format(seconds=rest)


def turn_state(turn: Turn) -> list[tuple[Tone, str]]:
    known = _TURN_STATES.get(turn.state)
    return [(known[0], _(known[1]))] if known else []


def ending(turn: Turn | None) -> str:
    """The word for a turn that ended without completing."""
    return "".join(word for _tone, word in turn_state(turn)) if turn and turn.state.ended else ""


def option_words(options: Options) -> list[str]:
    effort = options.effort and _("effort {level}").format(level=options.effort)
    search = {True: _("web search"), False: _("no web search"), None: ""}[options.search]
    temporary = _("temporary") if options.temporary else ""
    return [word for word in (options.model, effort, search, temporary) if word]
