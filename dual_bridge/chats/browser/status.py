"""From all that is known of a tab to its window's one status."""

from typing import Literal

import trio

from dual_bridge.chats.browser.shared import Shared
from dual_bridge.chats.browser.turns import Turns
from dual_bridge.chrome.page import PageState
from dual_bridge.chrome.selector import TabSelector
from dual_bridge.core.errors import answer as answer_errors
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.notes import tab as notes
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.status import ChatState, ChatStatus
from dual_bridge.core.turn import TurnState

_STATE_OF = {"TAB_NOT_FOUND": ChatState.TAB_NOT_FOUND, "LOGIN_REQUIRED": ChatState.UNAUTHENTICATED}
_COMPOSER_DUE_S = 15  # ChatGPT shows a stand-in for up to 10 s

FirstLoad = Literal["queued", "under way", "over"]  # of a tab of the bridge's own


def status_of(
    shared: Shared, selector: TabSelector, turns: Turns | None, first_load: FirstLoad
) -> ChatStatus:
    """There are `turns` while the tab is attached to."""
    profile, link = shared.profile, selector.link
    found: ChatState | Problem
    if not link.connection:
        found = link.problem or ChatState.UNKNOWN
    elif selector.opening:
        found = ChatState.LOADING
    else:
        found = selector.problem or (_in_tab(turns) if turns else ChatState.LOADING)
    if first_load == "under way" and found == errors.TAB_HUNG():  # on a busy machine, only slow
        found = ChatState.LOADING
    problem = found if isinstance(found, Problem) else None
    state = _STATE_OF.get(found.code, ChatState.ERROR) if isinstance(found, Problem) else found
    live, last = (turns.live, turns.last) if turns else (None, None)
    answer = (live and live.from_page) or (last and last.outcome)
    return ChatStatus(
        title=profile.title,
        state=ChatState.UNKNOWN if link.awaits_approval else state,
        problem=problem,
        queued=first_load == "queued" and state is ChatState.LOADING,
        capture=answer.capture if answer and answer.text else profile.capture,
        guest=bool(turns and shared.login.guest and not problem),
        notes=_notes(shared, selector, turns.tab.page if turns else None),
        tab=selector.tab,
        other_tabs=selector.others if link.connection else (),
        url=shared.place.url,
        max_prompt_chars=profile.max_prompt_chars,
        file_limits=profile.file_limits,
    )


def _in_tab(turns: Turns) -> ChatState | Problem:
    tab, page, live = turns.tab, turns.tab.page, turns.live
    if problem := tab.blocked or tab.trouble:
        return problem
    if tab.profile.is_login_page(tab.url):
        return answer_errors.LOGIN_REQUIRED()
    if live and (live.accepted or (live.origin == "bridge" and not tab.is_challenged)):
        return ChatState.GENERATING
    if not page:
        return ChatState.LOADING
    if page.challenge:
        return answer_errors.HUMAN_CHECK()
    if problem := turns.shared.login.problem(page, trio.current_time()):
        return problem
    if page.choice:
        return errors.CHOICE_REQUIRED()
    if page.dialog:
        return page.dialog.problem
    if page.busy and not _is_over(turns):
        return ChatState.GENERATING
    if page.composer:
        return ChatState.READY
    due_s = min(_COMPOSER_DUE_S, turns.shared.settings.timeouts.connect_s / 2)
    overdue = trio.current_time() - tab.loaded_at > due_s
    return errors.COMPOSER_NOT_FOUND() if overdue else ChatState.LOADING


def _is_over(turns: Turns) -> bool:
    """Whether the Stop that the page shows is left from an answer that is known to have ended."""
    outcome = turns.last and turns.last.outcome
    open_ended = (TurnState.INCOMPLETE, TurnState.UNCERTAIN)
    return bool(turns.lingering and outcome and outcome.state not in open_ended)


def _notes(shared: Shared, selector: TabSelector, page: PageState | None) -> tuple[Note, ...]:
    found: list[Note] = []
    if (tab := selector.on_site) and selector.others and selector.searches:
        found.append(notes.SEVERAL_TABS(count=len(selector.others) + 1, title=tab.title))
    found += (notes.DRAFT_NOT_RESTORED(draft=draft) for draft in shared.stranded_drafts)
    if page:
        if page.composer and page.guessed_composer:
            found.append(notes.GUESSED(key="composer"))
        found += (notes.BAD_SELECTOR(selector=each) for each in page.bad_selectors)
    return tuple(found)
