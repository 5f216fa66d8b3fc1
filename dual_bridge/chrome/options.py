"""Setting the model, effort, search and temporary mode through a page's own controls."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Literal

from dual_bridge.chrome.connection import CdpError
from dual_bridge.chrome.controls import ShownControl
from dual_bridge.chrome.tab import Tab
from dual_bridge.core.choices import Choice, Choices, listed, pick
from dual_bridge.core.errors import options as errors
from dual_bridge.core.errors import tab as tab_errors
from dual_bridge.core.notes import options as notes
from dual_bridge.core.phrase import BridgeError, Note, Problem
from dual_bridge.core.prompt import Options
from dual_bridge.sites.control import Control
from dual_bridge.sites.profile import Profile

Option = Literal["model", "effort", "search", "temporary"]
PROFILE_KEYS: dict[Option, str] = {
    "model": "model_menu",
    "effort": "effort_menu",
    "search": "search_switch",
    "temporary": "temporary_switch",
}


def controls_of(profile: Profile, option: Option) -> tuple[Control, ...]:
    controls: tuple[Control, ...] = getattr(profile, PROFILE_KEYS[option])
    return controls


def not_found(profile: Profile, option: Option) -> Problem:
    names = {"title": profile.title, "site": profile.name, "key": PROFILE_KEYS[option]}
    return errors.CONTROL_NOT_FOUND(option=option, **names)


def check_supported(profile: Profile, wanted: Options) -> None:
    for option in PROFILE_KEYS:
        if getattr(wanted, option) and not _supports(profile, option):
            raise BridgeError(errors.UNSUPPORTED(option=option, title=profile.title))


async def read_choices(tab: Tab) -> Choices:
    profile = tab.profile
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


async def set_options(
    tab: Tab, wanted: Options, tell: Callable[[Note], None]
) -> tuple[Options, Choices]:
    """All but the mode. Returns them under the page's own names, and what they were picked from."""
    with _working(tab):  # the model decides which of the others there are
        model, models = await _choose(tab, "model", wanted.model, tell)
        effort, efforts = await _choose(tab, "effort", wanted.effort, tell)
        search = wanted.search if tab.profile.search_switch else None
        if search is not None:
            await switch(tab, "search", search)
    chosen = Options(model=model, effort=effort, search=search, temporary=wanted.temporary)
    return chosen, Choices(models=models, efforts=efforts)


async def switch(tab: Tab, option: Option, on: bool) -> None:
    with _working(tab):
        control = await _find(tab, option)
        if control.is_on == on:
            return
        if not control.can_switch:
            raise BridgeError(not_found(tab.profile, option))
        if not await control.flip() or (await _find(tab, option)).is_on != on:
            raise BridgeError(errors.NOT_TAKEN(option=option, title=tab.profile.title))


async def _choose(
    tab: Tab, option: Option, wanted: str | None, tell: Callable[[Note], None]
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
        if tab.profile.saves_choice:
            tell(notes.SAVED(title=title))
    return choice.name, control.choices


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


async def _find(tab: Tab, option: Option) -> ShownControl:
    if not (control := await ShownControl.find(tab, controls_of(tab.profile, option))):
        raise BridgeError(not_found(tab.profile, option))
    return control
