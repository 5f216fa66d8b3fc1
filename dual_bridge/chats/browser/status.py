"""From all that is known of a tab to its window's one status."""

import trio

from dual_bridge.chats.browser.seat import Seat
from dual_bridge.chats.browser.visit import Host, Visit
from dual_bridge.chrome.link import Link
from dual_bridge.core.errors import answer as answer_errors
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.notes import tab as notes
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.status import ChatState, ChatStatus
from dual_bridge.core.turn import TurnState

_STATE_OF = {"TAB_NOT_FOUND": ChatState.TAB_NOT_FOUND, "LOGIN_REQUIRED": ChatState.UNAUTHENTICATED}
_COMPOSER_DUE_S = 15  # ChatGPT shows a stand-in for up to 10 s


def status_of(
    host: Host, link: Link, seat: Seat, visit: Visit | None, *, opening: bool
) -> ChatStatus:
    found: ChatState | Problem
    if not link.connection:
        found = link.problem or ChatState.UNKNOWN
    elif opening:
        found = ChatState.LOADING
    else:
        found = seat.problem or (_in_tab(visit) if visit else ChatState.LOADING)
    problem = found if isinstance(found, Problem) else None
    live, last = (visit.turns.live, visit.last) if visit else (None, None)
    answer = (live and live.from_page) or (last and last.outcome)
    return ChatStatus(
        title=host.profile.title,
        state=_STATE_OF.get(found.code, ChatState.ERROR) if isinstance(found, Problem) else found,
        problem=problem,
        capture=answer.capture if answer and answer.text else host.profile.capture,
        guest=host.login.guest and not problem,
        notes=_notes(host, seat, visit),
        tab=seat.tab,
        other_tabs=seat.others if link.connection else (),
        url=host.place.url,
        max_prompt_chars=host.profile.max_prompt_chars,
    )


def _in_tab(visit: Visit) -> ChatState | Problem:
    host, tab, page, live = visit.host, visit.tab, visit.page, visit.turns.live
    if tab.crashed:
        return errors.TAB_CRASHED()
    if tab.dialog:
        return errors.TAB_DIALOG()
    if visit.trouble:
        return visit.trouble
    if host.profile.is_login_page(tab.url):
        return answer_errors.LOGIN_REQUIRED()
    if live and (live.real or live.origin == "bridge"):
        return ChatState.GENERATING
    if not page:
        return ChatState.LOADING
    if page.challenge:
        return answer_errors.HUMAN_CHECK()
    if problem := host.login.problem(page, trio.current_time()):
        return problem
    if page.choice:
        return errors.CHOICE_REQUIRED()
    if page.busy and not _is_over(visit):
        return ChatState.GENERATING
    if page.composer:
        return ChatState.READY
    due_s = min(_COMPOSER_DUE_S, host.settings.timeouts.connect_s / 2)
    overdue = page.loaded and trio.current_time() - visit.document_at > due_s
    return errors.COMPOSER_NOT_FOUND() if overdue else ChatState.LOADING


def _is_over(visit: Visit) -> bool:
    """Whether the Stop that the page shows is left from an answer that is known to have ended."""
    outcome = visit.last and visit.last.outcome
    open_ended = (TurnState.INCOMPLETE, TurnState.UNCERTAIN)
    return bool(visit.lingering and outcome and outcome.state not in open_ended)


def _notes(host: Host, seat: Seat, visit: Visit | None) -> tuple[Note, ...]:
    found: list[Note] = []
    if (tab := seat.on_site) and seat.others:
        found.append(notes.SEVERAL_TABS(count=len(seat.others) + 1, title=tab.title))
    found += (notes.DRAFT_NOT_RESTORED(draft=draft) for draft in host.stranded_drafts)
    if visit and visit.page:
        if visit.page.composer and visit.page.guessed_composer:
            found.append(notes.GUESSED(key="composer"))
        found += (notes.BAD_SELECTOR(selector=each) for each in visit.page.bad_selectors)
    return tuple(found)
