"""A call to a session, as a value that can cross threads.

Each is answered by `Accepted`, `ConsentRequired` or `Error`, bearing its id as `command_id`.
"""

from typing import Literal

from pydantic import Field

from dual_bridge.core.envelope import Envelope
from dual_bridge.core.prompt import Options, Prompt
from dual_bridge.core.turn import Send, Source

Direction = Literal["both", "1to2", "2to1"]


class Command(Envelope):
    source: Source = Source.USER_UI


class _WithPrompt(Command):
    text: str | Prompt  # a bare text, or one with its files and options

    @property
    def prompt(self) -> Prompt:
        return Prompt(text=self.text) if isinstance(self.text, str) else self.text


class SendPrompt(_WithPrompt):
    """The prefix is already taken off. If any target is not ready, nothing is sent."""

    type: Literal["SEND_PROMPT"] = "SEND_PROMPT"
    targets: tuple[int, ...]


class RequestStatus(Command):
    type: Literal["REQUEST_STATUS"] = "REQUEST_STATUS"


class StopGeneration(Command):
    type: Literal["STOP_GENERATION"] = "STOP_GENERATION"


class AssignWindow(Command):
    """Give a window another tab (`tab_id`), or another site or API endpoint (`site`)."""

    type: Literal["ASSIGN_WINDOW"] = "ASSIGN_WINDOW"
    window: int
    tab_id: str | None = None


class ListChoices(Command):
    """Answered by `ChoicesListed` first."""

    type: Literal["LIST_CHOICES"] = "LIST_CHOICES"
    window: int


class SetOptions(Command):
    """The model, effort, search and temporary mode of this window's prompts from now on."""

    type: Literal["SET_OPTIONS"] = "SET_OPTIONS"
    window: int
    options: Options


class StartBrowser(Command):
    type: Literal["START_BROWSER"] = "START_BROWSER"


class ShowTab(Command):
    type: Literal["SHOW_TAB"] = "SHOW_TAB"
    window: int


class ReloadTab(Command):
    type: Literal["RELOAD_TAB"] = "RELOAD_TAB"
    window: int


class OpenConversation(Command):
    """Resume the stored `conversation_id`, or with none start fresh chats in every window."""

    type: Literal["OPEN_CONVERSATION"] = "OPEN_CONVERSATION"


class ActOnTurn(Command):
    """Send its prompt anew, read its answer from the tab again, or take it as it stands."""

    type: Literal["ACT_ON_TURN"] = "ACT_ON_TURN"
    turn_id: str
    action: Literal["retry", "reread", "accept"]


class SaveFiles(Command):
    """Save the images and files that the model made in a turn."""

    type: Literal["SAVE_FILES"] = "SAVE_FILES"
    turn_id: str
    folder: str


class ChangeSettings(Command):
    """Apply and remember settings, by dotted key: `{"relay.consent": True}`."""

    type: Literal["CHANGE_SETTINGS"] = "CHANGE_SETTINGS"
    changes: dict[str, bool | int | float | str | list[str]]


class SetRelay(Command):
    """Fields left as None stay as they are."""

    type: Literal["SET_RELAY"] = "SET_RELAY"
    on: bool | None = None
    paused: bool | None = None
    step_mode: bool | None = None
    direction: Direction | None = None
    roles: dict[int, str] | None = None
    in_turn: bool = False  # with `on`: a discussion, as it always is among more than two


class RelayFromAnswers(Command):
    """Turn the relay on and forward the last answers; with `conversation_id`, resume that first."""

    type: Literal["RELAY_FROM_ANSWERS"] = "RELAY_FROM_ANSWERS"


class ResolveForward(Command):
    """In step mode: send the held forward (as `text`, if edited), or skip it."""

    type: Literal["RESOLVE_FORWARD"] = "RESOLVE_FORWARD"
    forward_id: str
    skip: bool = False
    text: str | None = None


class AddRelayNote(Command):
    """Join the next forward to each target, marked as the person's."""

    type: Literal["ADD_RELAY_NOTE"] = "ADD_RELAY_NOTE"
    targets: tuple[int, ...]
    text: str


class CarryOn(Command):
    """Go on from where a relay or recipe halted; at the limit, grant more forwards."""

    type: Literal["CARRY_ON"] = "CARRY_ON"


class MergeAnswers(Command):
    """Have this window merge the answers and list their disagreements."""

    type: Literal["MERGE_ANSWERS"] = "MERGE_ANSWERS"
    window: int


class RetryWindow(Command):
    """In a comparison: send this window's last prompt again."""

    type: Literal["RETRY_WINDOW"] = "RETRY_WINDOW"
    window: int


class KeepTabs(Command):
    """In a comparison: the tabs of these windows, and of no others, stay open at the end."""

    type: Literal["KEEP_TABS"] = "KEEP_TABS"
    windows: tuple[int, ...]


class AdoptWindows(Command):
    """Go on, in a new conversation, with these windows of another session, which loses them."""

    type: Literal["ADOPT_WINDOWS"] = "ADOPT_WINDOWS"
    session_id: str
    windows: tuple[int, ...]


class ForwardAnswers(Command):
    """Send prompts that carry answers to another provider."""

    type: Literal["FORWARD_ANSWERS"] = "FORWARD_ANSWERS"
    sends: tuple[Send, ...]


class RunRecipe(_WithPrompt):
    type: Literal["RUN_RECIPE"] = "RUN_RECIPE"
    recipe: str
    variables: dict[str, str] = Field(default_factory=dict)
    fresh: bool = True
