"""Whether answers could be read from the page, judged on the conversation that the tab shows."""

import trio

from dual_bridge.chrome.page import ask
from dual_bridge.chrome.tab import Tab
from dual_bridge.core.errors import doctor as errors
from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import Problem
from dual_bridge.doctor.findings import Findings
from dual_bridge.doctor.page import FoundBy
from dual_bridge.i18n import _
from dual_bridge.sites.profile import Profile

_DRAW_S = 3  # a page can show its composer before its conversation
_LOOK_EVERY_S = 0.2


class Readability(Frozen):
    prompt: FoundBy
    answer: FoundBy
    busy: bool
    judged: int  # the latest finished answers that should have text
    text: bool
    done: bool
    partial: bool


async def check_reading(findings: Findings, tab: Tab, profile: Profile) -> None:
    """Adds no finding for a new chat, where there is nothing to read."""
    in_conversation = profile.lasting_url(tab.url) is not None
    deadline = trio.current_time() + (_DRAW_S if in_conversation else 0)
    while True:
        seen = await ask(tab.script, Readability, "readability")
        if seen.answer != "none" or trio.current_time() >= deadline:
            break
        await trio.sleep(_LOOK_EVERY_S)
    if not in_conversation and seen.prompt == seen.answer == "none":
        return
    if problem := _problem(seen, findings, profile):
        findings.add("reading", "warning", problem)
    elif not seen.judged:
        findings.add("reading", "unseen", _("The page shows no finished answer with text."))
    elif profile.done:
        findings.add("reading", "ok", _("Answers and their end marker are found."))
    else:
        unconfirmed = _("Answers are found. With no end marker known, the page cannot confirm one.")
        findings.add("reading", "ok", unconfirmed)


def _problem(seen: Readability, findings: Findings, profile: Profile) -> Problem | None:
    pick, site = findings.pick_command, findings.site
    if seen.answer == "none":
        return None if seen.busy else errors.PAGE_UNREAD(pick=pick)
    if seen.judged and not seen.text:
        return errors.NO_ANSWER_TEXT(pick=pick)
    if profile.prompt and seen.prompt == "none":
        return errors.NO_PROMPT(pick=pick)
    if seen.judged and profile.done and not seen.done:
        return errors.DONE_MISSED(site=site)
    if seen.answer == "guess" or (profile.prompt and seen.prompt == "guess"):
        return errors.GUESSED(pick=pick)
    return errors.PARTLY_DRAWN() if seen.partial else None
