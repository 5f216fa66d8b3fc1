"""Sending a prompt with its options set, and saying where the traffic does not bear them out."""

from dual_bridge.chats.browser.attached import AttachedTab
from dual_bridge.chats.browser.navigation import new_chat
from dual_bridge.chats.browser.sending import Sending, failed
from dual_bridge.chats.chat import Commit
from dual_bridge.chrome.options import check_supported, set_options
from dual_bridge.core.notes import options as notes
from dual_bridge.core.phrase import BridgeError, Note
from dual_bridge.core.prompt import Options
from dual_bridge.core.proof import check_used
from dual_bridge.core.turn import Outcome, Turn, TurnState
from dual_bridge.sites.registry import options_in

_SAID_ONCE = (notes.SAVED.code, notes.NOT_REPORTED.code)


class TabOptions:
    def __init__(self) -> None:
        self._said: list[Note] = []
        self._owed: list[Note] = []  # a retry replaces the notes of a failed send

    async def send(self, attached: AttachedTab, turn: Turn, commit: Commit) -> Outcome:
        wanted, tab, place = turn.prompt.options, attached.tab, attached.shared.place
        if wanted == Options():
            return await Sending(attached, turn).run(commit)
        try:
            check_supported(tab.profile, wanted)
            if wanted.temporary and not place.is_temporary:
                leaves_a_chat = not place.is_new_chat
                await new_chat(attached, temporary=True)
                if leaves_a_chat:
                    self._owed.append(notes.LEFT_FOR_TEMPORARY())
            chosen, offered = await set_options(tab, wanted, self._owed.append)
        except BridgeError as error:
            return self._with_notes(failed(error.problem))
        outcome = await Sending(attached, turn).run(commit)
        if (live := attached.turns.last) and live.id == turn.id:
            requested = options_in(tab.profile.name, live.request) if live.request else Options()
            found = check_used(chosen, offered, requested, outcome.model)
            self._owed += found
            # Some sites name the mode only in a new chat's request, and that proof lasts.
            proved = notes.NOT_REPORTED(option="temporary")
            if requested.temporary and proved not in self._said:
                self._said.append(proved)
            live.notes += [note for note in found if note.code not in _SAID_ONCE]  # if amended
        return self._with_notes(outcome)

    def _with_notes(self, outcome: Outcome) -> Outcome:
        if outcome.state is TurnState.FAILED and outcome.error and outcome.error.retryable:
            return outcome
        told = list(outcome.notes)
        for note in self._owed:
            if note not in told and note not in self._said:
                told.append(note)
        self._said += [note for note in told if note.code in _SAID_ONCE]
        self._owed.clear()
        return outcome.model_copy(update={"notes": tuple(told)})
