"""`--send`: one real turn, with its stream held against the page."""

import itertools
import re

import trio

from dual_bridge.chrome.page import Reading, ask, markdown_of
from dual_bridge.chrome.tab import Tab
from dual_bridge.core.errors import doctor as errors
from dual_bridge.core.notes import tab as notes
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.turn import Turn, TurnState
from dual_bridge.doctor.checks import note_found
from dual_bridge.doctor.findings import Findings
from dual_bridge.doctor.page import Sighting, survey
from dual_bridge.doctor.traffic import Recording
from dual_bridge.engine import Session, Window
from dual_bridge.i18n import N_, _
from dual_bridge.sites.profile import Profile

PROMPT = N_("This is a connection test. Count from one to twenty in words, on one line.")

_LOOK_EVERY_S = 0.1
_EXCERPT = 40


async def try_turn(findings: Findings, session: Session, window: Window) -> Turn:
    [handle] = await session.ask(Prompt(text=_(PROMPT)), [window.number])
    turn = findings.turn = await handle.wait()
    if turn.state is not TurnState.COMPLETED:
        findings.add("turn", "failed", turn.error or errors.TURN_STOPPED())
    elif turn.confirmed:
        findings.add("turn", "ok", _("Answered, and confirmed by the site's end marker."))
    else:
        findings.add("turn", "warning", _("Answered, but no end marker confirmed it."))
    return turn


async def try_in_tab(
    findings: Findings,
    session: Session,
    window: Window,
    tab: Tab,
    profile: Profile,
    *,
    turn_s: float,
    paint_s: float,
) -> None:
    findings.traffic = Recording(tab.session, profile).shapes
    await tab.script.call("markTurn", _(PROMPT))
    await tab.script.call("lookOutForStop", min(turn_s, 3600) * 1000)
    turn = await try_turn(findings, session, window)
    if turn.sent_at is None:
        return
    if turn.state is TurnState.COMPLETED and turn.answer.capture == "network":
        _compare(
            findings, turn.answer.text, *await _read_page(tab, turn, profile, paint_s), profile
        )
    elif notes.RELOAD_TO_STREAM() in turn.notes:
        late = _("The site opens its stream as the page loads, before the doctor can listen.")
        findings.add("agreement", "unseen", late)
    elif turn.answer.capture == "dom" and profile.capture == "network" and turn.answer.text:
        findings.add("agreement", "failed", errors.STREAM_UNREAD())
    elif profile.capture == "dom":
        findings.add("agreement", "unseen", _("This site is read from its page alone."))
    stop = (await ask(tab.script, Sighting, "stopSighting")).stop
    if stop != "none":
        note_found(findings, "stop", stop)
    elif turn.answer.text:
        findings.add("stop", "warning", errors.NO_STOP(pick=findings.pick_command))
    findings.after = await survey(tab)


async def _read_page(tab: Tab, turn: Turn, profile: Profile, seconds: float) -> tuple[str, bool]:
    """A page paints more slowly than its stream arrives, so it has `seconds` after each change."""
    if await tab.script.call("readTurn") is None:  # the turn brought a new document
        await tab.script.call("markLate", turn.prompt.text)
    text, deadline = "", trio.current_time() + seconds
    latest = deadline + 5 * seconds
    while True:
        reading = await ask(tab.script, Reading, "readTurn")
        before, [text] = text, await markdown_of(reading.html)
        if text != before:
            deadline = min(trio.current_time() + seconds, latest)
        agreed = (reading.done or not profile.done) and _words(text) == _words(turn.answer.text)
        if (agreed and not reading.busy) or trio.current_time() >= deadline:
            return text, reading.done
        await trio.sleep(_LOOK_EVERY_S)


def _words(markdown: str) -> str:
    """What two spellings of the same rendered text share."""
    bare = re.sub(r"\]\([^)\s]*\)|^\s*```.*|^\s*\d+[.)] ", " ", markdown, flags=re.MULTILINE)
    return " ".join(re.findall(r"[^\W_]+", bare))


def _compare(findings: Findings, stream: str, page: str, done: bool, profile: Profile) -> None:
    said, shown = _words(stream), _words(page)
    if stream and not page:
        findings.add("agreement", "warning", errors.PAGE_UNREAD(pick=findings.pick_command))
    elif said != shown:
        pairs = enumerate(itertools.zip_longest(said, shown))
        start = max(0, next(at for at, (one, other) in pairs if one != other) - _EXCERPT // 2)
        near = slice(start, start + _EXCERPT)
        findings.add("agreement", "failed", errors.DISAGREE(stream=said[near], page=shown[near]))
    elif profile.done and not done:
        findings.add("agreement", "warning", errors.NO_DONE_MARKER(site=findings.site))
    elif stream.strip() == page:
        findings.add("agreement", "ok", _("Stream and page agree exactly."))
    else:
        findings.add("agreement", "ok", _("Stream and page agree, apart from formatting."))
