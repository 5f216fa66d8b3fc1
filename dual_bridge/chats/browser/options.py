"""Setting a prompt's options through the page's own controls, and proving them afterwards."""

import contextlib
from collections.abc import Awaitable, Callable, Iterator
from typing import Literal

from dual_bridge.chats.browser import sending
from dual_bridge.chats.browser.attached import AttachedTab
from dual_bridge.chats.chat import Commit
from dual_bridge.chrome.connection import CdpError
from dual_bridge.chrome.controls import ShownControl
from dual_bridge.chrome.tab import Tab
from dual_bridge.core.choices import Choice, Choices, listed, pick
from dual_bridge.core.errors import options as errors
from dual_bridge.core.errors import tab as tab_errors
from dual_bridge.core.notes import options as notes
from dual_bridge.core.phrase import BridgeError, Note, Problem
from dual_bridge.core.prompt import Options
from dual_bridge.core.proof import check_used
from dual_bridge.core.turn import Outcome, Turn, TurnState
from dual_bridge.sites.control import Control
from dual_bridge.sites.profile import Profile
from dual_bridge.sites.registry import options_in

Option = Literal["model", "effort", "search", "temporary"]
PROFILE_KEYS: dict[Option, str] = {
    "model": "model_menu",
    "effort": "effort_menu",
    "search": "search_switch",
    "temporary": "temporary_switch",
}
_SAID_ONCE = (notes.SAVED.code, notes.NOT_REPORTED.code)
_REPORTED_S = 2  # for the page to report that it has changed


def controls_of(profile: Profile, option: Option) -> tuple[Control, ...]:
    controls: tuple[Control, ...] = getattr(profile, PROFILE_KEYS[option])
    return controls


def not_found(profile: Profile, option: Option) -> Problem:
    names = {"title": profile.title, "site": profile.name, "key": PROFILE_KEYS[option]}
    return errors.CONTROL_NOT_FOUND(option=option, **names)


class TabOptions:
    """Sends a prompt with its options. `new_chat(tab, temporary)` starts one in the same place."""

    def __init__(self, new_chat: Callable[[AttachedTab, bool], Awaitable[None]]) -> None:
        self._new_chat = new_chat
        self._said: list[Note] = []
        self._owed: list[Note] = []  # a retry replaces the notes of a failed send

    async def choices(self, attached: AttachedTab) -> Choices:
        tab, profile = attached.tab, attached.profile
        with _working(tab):
            models = await ShownControl.find(tab, profile.model_menu)
            efforts = await ShownControl.find(tab, profile.effort_menu, patient=not models)
            search = await ShownControl.find(tab, profile.search_switch, patient=False)
        if profile.model_menu and not (models or efforts or search):
            raise BridgeError(not_found(profile, "model"))
        return Choices(
            models=models.choices if models else (),
            efforts=efforts.choices if efforts else (),
            search=bool(search and search.can_switch),
            temporary=_supports(profile, "temporary"),
        )

    async def send(self, attached: AttachedTab, turn: Turn, commit: Commit) -> Outcome:
        wanted = turn.prompt.options
        if wanted == Options():
            return await sending.send(attached, turn, commit)

        async def commit_if_temporary() -> None:
            if wanted.temporary and not attached.place.is_temporary:
                raise _NotTemporary
            await commit()

        try:
            chosen, offered = await self._set(attached, wanted)
        except BridgeError as error:
            return self._with_notes(sending.failed(error.problem))
        try:
            outcome = await sending.send(attached, turn, commit_if_temporary)
        except _NotTemporary:
            outcome = sending.failed(errors.NOT_TEMPORARY(title=attached.profile.title))
        if (live := attached.last) and live.id == turn.id:
            site = attached.profile.name
            requested = options_in(site, live.request) if live.request else Options()
            found = check_used(chosen, offered, requested, outcome.model)
            self._owed += found
            # Some sites name the mode only in a new chat's request, and that proof lasts.
            if (
                requested.temporary
                and (proved := notes.NOT_REPORTED(option="temporary")) not in self._said
            ):
                self._said.append(proved)
            live.notes += [note for note in found if note.code not in _SAID_ONCE]  # if amended
        return self._with_notes(outcome)

    async def _set(self, attached: AttachedTab, wanted: Options) -> tuple[Options, Choices]:
        """Returns the options under the page's own names, and what they were picked from."""
        tab, profile, place = attached.tab, attached.profile, attached.place
        for option in PROFILE_KEYS:
            if getattr(wanted, option) and not _supports(profile, option):
                raise BridgeError(errors.UNSUPPORTED(option=option, title=profile.title))
        if wanted.temporary and not place.is_temporary:
            leaves_a_chat = not place.is_new_chat
            await self._new_chat(attached, True)
            self._owed += [notes.LEFT_FOR_TEMPORARY()] * leaves_a_chat
        with _working(tab):  # the model decides which of the others there are
            model, models = await self._choose(tab, "model", wanted.model)
            effort, efforts = await self._choose(tab, "effort", wanted.effort)
            search = wanted.search if profile.search_switch else None
            if search is not None:
                await _switch(tab, "search", search)
        chosen = Options(model=model, effort=effort, search=search, temporary=wanted.temporary)
        return chosen, Choices(models=models, efforts=efforts)

    async def _choose(
        self, tab: Tab, option: Option, wanted: str | None
    ) -> tuple[str | None, tuple[Choice, ...]]:
        if not wanted:
            return None, ()
        control, title = await _find(tab, option), tab.profile.title
        choice = pick(wanted, control.choices, option=option, title=title)
        if not choice.selected:
            if not await control.choose(choice.name):
                others = listed([each for each in control.choices if each != choice])
                about = {"option": option, "title": title, "choices": others}
                raise BridgeError(errors.CHOICE_LOCKED(wanted=choice.name, **about))
            after = (await _find(tab, option)).choices
            if not any(each.selected and each.name == choice.name for each in after):
                raise BridgeError(errors.NOT_TAKEN(option=option, title=title))
            self._owed += [notes.SAVED(title=title)] * tab.profile.saves_choice
        return choice.name, control.choices

    def _with_notes(self, outcome: Outcome) -> Outcome:
        if outcome.state is TurnState.FAILED and outcome.error and outcome.error.retryable:
            return outcome
        told = list(outcome.notes)
        for note in self._owed:
            if note not in told and note not in self._said:
                told.append(note)
                self._said += [note] * (note.code in _SAID_ONCE)
        self._owed = []
        return outcome.model_copy(update={"notes": tuple(told)})


class _NotTemporary(Exception):
    pass


async def switch_to_temporary(attached: AttachedTab) -> None:
    with _working(attached.tab):
        await _switch(attached.tab, "temporary", True)
        if not await attached.changes.until(lambda: attached.place.is_temporary, _REPORTED_S):
            raise BridgeError(errors.NOT_TEMPORARY(title=attached.profile.title))


@contextlib.contextmanager
def _working(tab: Tab) -> Iterator[None]:
    """A hidden tab draws a menu only if it is given frames."""
    try:
        with tab.painting():
            yield
    except CdpError:
        raise BridgeError(
            tab_errors.TAB_DIALOG() if tab.dialog else tab_errors.TAB_TOO_SLOW()
        ) from None


def _supports(profile: Profile, option: Option) -> bool:
    return bool(controls_of(profile, option) or (option == "temporary" and profile.temporary_url))


async def _switch(tab: Tab, option: Option, on: bool) -> None:
    control = await _find(tab, option)
    if control.is_on == on:
        return
    if not control.can_switch:
        raise BridgeError(not_found(tab.profile, option))
    if not await control.flip() or (await _find(tab, option)).is_on != on:
        raise BridgeError(errors.NOT_TAKEN(option=option, title=tab.profile.title))


async def _find(tab: Tab, option: Option) -> ShownControl:
    if not (control := await ShownControl.find(tab, controls_of(tab.profile, option))):
        raise BridgeError(not_found(tab.profile, option))
    return control
