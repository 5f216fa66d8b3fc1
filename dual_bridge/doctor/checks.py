"""The checks that send nothing."""

import trio

from dual_bridge.chrome.composer import Composer
from dual_bridge.chrome.tab import Tab
from dual_bridge.core.errors import doctor as errors
from dual_bridge.core.errors import tab as tab_errors
from dual_bridge.core.notes import tab as notes
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.status import ChatStatus
from dual_bridge.doctor.findings import Findings, Subject
from dual_bridge.doctor.options import check_options
from dual_bridge.doctor.page import FoundBy, Survey, survey
from dual_bridge.doctor.reading import check_reading
from dual_bridge.i18n import _
from dual_bridge.sites.profile import Profile

IN_ORDER: tuple[Subject, ...] = ("browser", "tab", "login", "composer", "send", "stop")

_SUBJECT_OF: dict[str, Subject] = {
    "NO_BROWSER": "browser",
    "LOGIN_REQUIRED": "login",
    "HUMAN_CHECK": "login",
    "INJECTION_FAILED": "composer",
}
_TRIAL_TEXT = "Hello"
_TRIAL_S = 5
_CLEAN_UP_S = 2


def subject_of(problem: Problem) -> Subject:
    return _SUBJECT_OF.get(problem.code, "tab")


def check_api(findings: Findings, problem: Problem | None, *, send: bool) -> None:
    if problem:
        findings.add("api", "failed", problem)
    elif send:
        findings.add("api", "ok", _("Set up."))
    else:
        findings.add("api", "ok", _("Set up. No request was made; --send makes one."))


def check_status(
    findings: Findings, status: ChatStatus, problem: Problem | None, profile: Profile, browser: str
) -> None:
    """Browser, tab and login, as the chat itself judges them. What follows is left unseen."""
    for subject in IN_ORDER:
        findings.add(subject, "unseen", _("Not checked."))
    tab = status.tab.title if status.tab else ""
    several = [note.message for note in status.notes if note.code == notes.SEVERAL_TABS.code]
    if status.guest:
        login = _("Not logged in; the site answers guests.")
    elif profile.logged_out or profile.login_path:
        login = _("The page does not ask for a login.")
    else:
        login = _("The profile knows no sign of a missing login.")
    well = {"browser": browser, "tab": several[0] if several else tab, "login": login}
    for subject in IN_ORDER[:3]:
        if problem and subject_of(problem) == subject:
            findings.add(subject, "failed", problem)
            return
        findings.add(subject, "ok", well[subject])
    if status.guest or not (profile.logged_out or profile.login_path):
        findings.add("login", "warning" if status.guest else "unseen", login)


async def check_controls(findings: Findings, tab: Tab, profile: Profile) -> None:
    seen = findings.survey = await survey(tab)
    pick = findings.pick_command
    if seen.bad_selectors:
        findings.add("selectors", "failed", notes.BAD_SELECTOR(selector=seen.bad_selectors[0]))
    await check_reading(findings, tab, profile)
    if seen.composer == "none":
        findings.add("composer", "failed", errors.NO_COMPOSER(pick=pick))
        return
    note_found(findings, "composer", seen.composer)
    if seen.stop != "none":
        note_found(findings, "stop", seen.stop)
    elif profile.stop:
        findings.add("stop", "unseen", _("It shows only during an answer; --send checks it."))
    else:
        findings.add("stop", "warning", errors.STOP_UNNAMED(pick=pick))
    if seen.busy:
        findings.add("send", "warning", errors.LOOKS_BUSY())
    elif seen.has_draft:  # it brings out Send by itself, and so need not be touched
        _judge_send(findings, seen.send, profile)
    else:
        await _try_composer(findings, tab, profile)
    _judge_uploads(findings, seen, profile)
    if not seen.busy:  # Escape, which closes a menu, can stop an answer
        await check_options(findings, tab)


def note_found(findings: Findings, subject: Subject, by: FoundBy) -> None:
    if by == "profile":
        findings.add(subject, "ok", _("Found."))
    else:
        findings.add(subject, "warning", errors.GUESSED(pick=findings.pick_command))


async def _try_composer(findings: Findings, tab: Tab, profile: Profile) -> None:
    """All of a send but its click."""
    composer = Composer(tab, _TRIAL_TEXT, _TRIAL_S)
    pick, refusal = findings.pick_command, None
    await tab.script.call("watch")  # so that what the person types meanwhile is not removed
    try:
        try:
            await composer.prepare()
        except BridgeError as error:
            refusal = error.problem
        seen = findings.survey = await survey(tab)
    finally:
        with trio.CancelScope(shield=True):
            await composer.give_back(timeout=_CLEAN_UP_S)
            tab.script.post("stopWatching")
    if not refusal or (refusal == tab_errors.SEND_NOT_READY() and seen.send == "none"):
        _judge_send(findings, seen.send, profile)
    elif refusal == tab_errors.SEND_NOT_READY():
        findings.add("send", "failed", errors.SEND_DISABLED(pick=pick))
    elif refusal == tab_errors.TEXT_NOT_TAKEN():
        findings.add("composer", "failed", errors.PROBE_REFUSED(pick=pick))
    else:
        findings.add("composer", "failed", refusal)


def _judge_send(findings: Findings, by: FoundBy, profile: Profile) -> None:
    pick = findings.pick_command
    if by != "none":
        note_found(findings, "send", by)
    elif not profile.enter_sends:
        findings.add("send", "failed", errors.NO_SEND(pick=pick))
    elif profile.send:
        findings.add("send", "warning", errors.NO_SEND(pick=pick))  # Enter may yet do
    else:
        findings.add("send", "warning", errors.SEND_UNNAMED(pick=pick))


def _judge_uploads(findings: Findings, seen: Survey, profile: Profile) -> None:
    if any(hit.key == "file_input" and hit.present for hit in seen.hits):  # it is seldom shown
        findings.add("uploads", "ok", _("Found."))
    elif any(hit.key == "file_menu" and hit.shown for hit in seen.hits):
        findings.add("uploads", "unseen", _("Its menu is found, and was not opened."))
    elif profile.file_input:
        findings.add("uploads", "warning", errors.NO_FILE_INPUT(site=findings.site))
