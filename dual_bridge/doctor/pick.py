"""`--pick`: the person clicks the page's controls, and their selectors become the override."""

import contextlib
from collections.abc import Callable
from typing import Literal

import trio

from dual_bridge.chrome.connection import CdpError
from dual_bridge.chrome.page import PageText, ask
from dual_bridge.chrome.tab import Tab
from dual_bridge.core.errors import doctor as errors
from dual_bridge.core.errors import tab as tab_errors
from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import BridgeError, Problem, UsageError
from dual_bridge.core.status import TabInfo
from dual_bridge.doctor.checks import subject_of
from dual_bridge.doctor.examination import Examination
from dual_bridge.doctor.page import looking_at
from dual_bridge.engine import Window
from dual_bridge.i18n import N_, _

Key = Literal["composer", "send", "stop", "prompt", "answer", "answer_text"]
Picked = dict[Key, tuple[PageText, ...]]

_LOOK_EVERY_S = 0.1
_LOADING_S = 1  # a page whose composer is not known counts as loading for much longer
_CLEAN_UP_S = 2
_WORDS = {
    "title": N_("dual-bridge is listening for your clicks. They do not reach the page."),
    "composer": N_("Click the message box."),
    "send": N_("Click the Send button. Nothing will be sent."),
    "stop": N_(
        "Stop shows only during an answer. Send what the message box holds, with Enter or the "
        "button here, and then click Stop."
    ),
    "answer": N_("Optional: when an answer has finished, click its text."),
    "prompt": N_("Click the message of yours that it answers."),
    "wrong": N_("That did not fit. Try again."),
    "not_stop": N_("That button looks the same while the site is not answering."),
    "submit": N_("Send it now"),
    "skip": N_("Skip"),
    "cancel": N_("Cancel (Esc)"),
    "message": N_("Count from one to two hundred in words, one number on each line."),
}


class _Progress(Frozen):
    step: Literal["composer", "send", "stop", "answer", "prompt", "done", "cancelled", "lost"]
    picked: Picked


async def pick_all(say: Callable[[str], None], examination: Examination) -> dict[str, Picked]:
    """Each site that has a tab, in turn. Nothing is saved here, so giving up changes nothing."""
    profiles = examination.config.profiles
    windows = {each.site: each for each in reversed(list(examination.session.windows.values()))}
    picked: dict[str, Picked] = {}
    problems = []
    for window in sorted(windows.values(), key=lambda each: each.number):
        if window.site not in profiles:
            continue
        found = await _tab_of(examination, window)
        if isinstance(found, Problem):
            problems.append((window.status.title, found))
            continue
        say(_("{site}: go to its tab in the browser.").format(site=window.status.title))
        await window.tab.show()
        try:
            async with looking_at(examination.link, found, profiles[window.site]) as tab:
                picked[window.site] = await _pick(tab, say)
        except CdpError:
            raise BridgeError(errors.PICK_LOST()) from None
    if not picked:
        raise BridgeError(problems[0][1]) if problems else UsageError(errors.NOTHING_TO_PICK())
    for title, problem in problems:
        say(_("{site} was left out. {reason}").format(site=title, reason=problem.message))
    return picked


async def _tab_of(examination: Examination, window: Window) -> TabInfo | Problem:
    with trio.move_on_after(examination.config.settings.timeouts.connect_s):
        await examination.session.until(lambda: window.status.tab or window.status.problem)
    with trio.move_on_after(_LOADING_S):
        await window.settled()
    status = window.status
    if status.problem and subject_of(status.problem) != "composer":
        return status.problem
    return status.tab or tab_errors.DID_NOT_LOAD()


async def _pick(tab: Tab, say: Callable[[str], None]) -> Picked:
    words = {key: _(text) for key, text in _WORDS.items()}
    told = None
    try:
        progress = await ask(tab.script, _Progress, "startPicking", words)
        while progress.step in words:
            if progress.step != told:
                say(f"  {words[(told := progress.step)]}")
            await trio.sleep(_LOOK_EVERY_S)
            progress = await ask(tab.script, _Progress, "pickProgress")
    finally:
        with trio.CancelScope(shield=True), contextlib.suppress(CdpError):
            await tab.script.call("endPicking", timeout=_CLEAN_UP_S)
    if progress.step != "done":
        raise BridgeError(
            errors.PICK_LOST() if progress.step == "lost" else errors.PICK_CANCELLED()
        )
    return progress.picked
