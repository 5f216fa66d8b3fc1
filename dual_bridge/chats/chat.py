"""The one interface of a chat, be it a tab or an API."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from trio.abc import ReceiveChannel

from dual_bridge.chrome.changes import Changes
from dual_bridge.core.choices import Choices
from dual_bridge.core.delta import Delta
from dual_bridge.core.phrase import Note
from dual_bridge.core.status import ChatStatus
from dual_bridge.core.turn import Answer, Exchange, Outcome, Turn

# Records `sent` and looks at Stop once more. If it raises, nothing is sent.
Commit = Callable[[], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class ConversationRef:
    """A tab goes to `url`; an API, which remembers nothing, is given `exchanges`."""

    url: str | None = None
    exchanges: tuple[Exchange, ...] = ()
    stale: bool = False  # a tab that is there already loads it again


@dataclass(frozen=True, slots=True)
class StatusChanged:
    status: ChatStatus


@dataclass(frozen=True, slots=True)
class Preview:
    """The site has the prompt, and its answer has changed by this much (at first, by nothing).

    Already throttled to the screen's rate. One may still be in the channel when `send` returns.
    """

    turn_id: str
    delta: Delta


class Previews:
    """Makes one turn's previews from its answer as it grows."""

    def __init__(self, turn_id: str) -> None:
        self._turn_id, self._shown = turn_id, Answer()

    def next(self, answer: Answer) -> Preview:
        delta, self._shown = Delta.between(self._shown, answer), answer
        return Preview(self._turn_id, delta)


@dataclass(frozen=True, slots=True)
class TypedInTab:
    """A turn that the person began in the tab. `Preview`s and one `TabTurnEnded` follow.

    `joined` marks one that was already under way when we first saw it; it is never relayed.
    """

    turn_id: str
    prompt: str
    joined: bool = False


@dataclass(frozen=True, slots=True)
class TabTurnEnded:
    turn_id: str
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class Amended:
    """The site changed a turn after its end, as when it withdraws an answer.

    `outcome` replaces the turn's whole. It can arrive before the `send` of that turn has returned.
    """

    turn_id: str
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class Switched:
    """The person opened another conversation in the tab. Not sent for `Chat.open`."""

    url: str | None


@dataclass(frozen=True, slots=True)
class Transcript:
    """What the open conversation already holds: after attaching, `Switched` or `Chat.open`."""

    url: str | None
    exchanges: tuple[Exchange, ...]


ChatUpdate = StatusChanged | Preview | TypedInTab | TabTurnEnded | Amended | Switched | Transcript


class Chat(Protocol):
    """All but `send` and `stop` raise BridgeError on failure; all may be cancelled."""

    @property
    def updates(self) -> ReceiveChannel[ChatUpdate]: ...

    @property
    def status(self) -> ChatStatus:
        """As of now; the channel may lag behind it."""

    async def run(self) -> None:
        """Own the chat's background work until cancelled. The other calls need it running."""

    async def open(self, conversation: ConversationRef | None) -> None:
        """Go to a conversation, or with None to a fresh one. CONVERSATION_GONE if it is."""

    async def send(self, turn: Turn, commit: Commit) -> Outcome:
        """Send once and wait for the end, under the chat's own timeouts; one at a time.

        A failure is an outcome, and is `failed` unless `commit` has returned. Only what `commit`
        raises passes through. To stop, cancel this call and then call `stop`.
        """

    async def choices(self) -> Choices:
        """What this account may set in `Prompt.options`. It changes nothing; not during a send."""

    async def stop(self) -> bool:
        """Halt the answer under way, and say whether the site's Stop was pressed.

        For an API, that is whether a request was cut off. Never waits long on a hung tab.
        """


@dataclass(frozen=True, slots=True)
class Images:
    """The bytes of each, and notes on those that are missing or in doubt."""

    data: tuple[bytes, ...] = ()
    notes: tuple[Note, ...] = ()


@runtime_checkable
class TabChat(Chat, Protocol):
    """What only a chat in a browser tab can do."""

    async def use_tab(self, tab_id: str) -> None: ...

    async def show(self) -> None: ...

    async def reload(self) -> None: ...

    async def reread(self, turn: Turn, earlier: tuple[Exchange, ...]) -> Outcome:
        """Read this turn's answer from the page, sending nothing. It is none of the `earlier`."""

    async def images(self, turn: Turn, patience: float) -> Images:
        """Those that the model made in an ended turn, waiting at most so many seconds."""

    def keep_tab(self, keep: bool) -> None:
        """Whether a tab of the bridge's own stays open at the end."""

    async def give_tab(self) -> None:
        """Make it the person's tab now, and go on in it."""


@dataclass(frozen=True, slots=True)
class Placement:
    """Which tab a chat takes: one of the person's (`tab_id`, else the first free), or its own.

    Own tabs open in the background, in a window of their own, and close with the chat unless kept.
    """

    own_tab: bool = False
    or_own_tab: bool = False  # only if the person's tab is held or missing
    keep: bool = False
    tab_id: str | None = None
    at_once: bool = False  # an own tab opens however many others are loading


async def until_loaded(status: Callable[[], ChatStatus], changes: Changes, seconds: float) -> bool:
    """False if it still loads after so long. Waiting behind other tabs does not count."""
    while await changes.until(lambda: status().queued or not status().passing, seconds):
        if not status().queued:
            return True
        await changes.until(lambda: not status().queued)
    return False
