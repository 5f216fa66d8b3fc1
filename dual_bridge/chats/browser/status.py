"""From all that is known of a tab to its window's one status."""

from typing import Literal

import trio

from dual_bridge.chats.browser.attached import AttachedTab
from dual_bridge.chats.browser.selector import TabSelector
from dual_bridge.chrome.link import Link
from dual_bridge.core.errors import answer as answer_errors
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.notes import tab as notes
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.status import ChatState, ChatStatus
from dual_bridge.core.turn import TurnState
from dual_bridge.sites.profile import Profile

_STATE_OF = {"TAB_NOT_FOUND": ChatState.TAB_NOT_FOUND, "LOGIN_REQUIRED": ChatState.UNAUTHENTICATED}
_COMPOSER_DUE_S = 15  # ChatGPT shows a stand-in for up to 10 s

FirstLoad = Literal["queued", "under way", "over"]  # of a tab of the bridge's own


def status_of(
    profile: Profile,
    link: Link,
    selector: TabSelector,
    attached: AttachedTab | None,
    *,
    url: str | None,
    stranded_drafts: list[str],
    opening: bool,
    first_load: FirstLoad,
) -> ChatStatus:
    found: ChatState | Problem
    if not link.connection:
        found = link.problem or ChatState.UNKNOWN
    elif opening:
        found = ChatState.LOADING
    else:
        found = selector.problem or (_in_tab(attached) if attached else ChatState.LOADING)
    if first_load == "under way" and found == errors.TAB_HUNG():  # on a busy machine, only slow
        found = ChatState.LOADING
    problem = found if isinstance(found, Problem) else None
    state = _STATE_OF.get(found.code, ChatState.ERROR) if isinstance(found, Problem) else found
    live, last = (attached.turns.live, attached.last) if attached else (None, None)
    answer = (live and live.from_page) or (last and last.outcome)
    return ChatStatus(
        title=profile.title,
        state=ChatState.UNKNOWN if link.awaits_approval else state,
        problem=problem,
        queued=first_load == "queued" and state is ChatState.LOADING,
        capture=answer.capture if answer and answer.text else profile.capture,
        guest=bool(attached and attached.login.guest and not problem),
        notes=_notes(selector, attached, stranded_drafts),
        tab=selector.tab,
        other_tabs=selector.others if link.connection else (),
        url=url,
        max_prompt_chars=profile.max_prompt_chars,
        file_limits=profile.file_limits,
    )


def _in_tab(attached: AttachedTab) -> ChatState | Problem:
    tab, page, live = attached.tab, attached.page, attached.turns.live
    if tab.crashed:
        return errors.TAB_CRASHED()
    if tab.dialog:
        return errors.TAB_DIALOG()
    if attached.trouble:
        return attached.trouble
    if attached.profile.is_login_page(tab.url):
        return answer_errors.LOGIN_REQUIRED()
    if live and (live.accepted or (live.origin == "bridge" and not attached.is_challenged())):
        return ChatState.GENERATING
    if not page:
        return ChatState.LOADING
    if page.challenge:
        return answer_errors.HUMAN_CHECK()
    if problem := attached.login.problem(page, trio.current_time()):
        return problem
    if page.choice:
        return errors.CHOICE_REQUIRED()
    if page.dialog:
        return page.dialog.problem
    if page.busy and not _is_over(attached):
        return ChatState.GENERATING
    if page.composer:
        return ChatState.READY
    due_s = min(_COMPOSER_DUE_S, attached.settings.timeouts.connect_s / 2)
    overdue = page.loaded and trio.current_time() - attached.document_at > due_s
    return errors.COMPOSER_NOT_FOUND() if overdue else ChatState.LOADING


def _is_over(attached: AttachedTab) -> bool:
    """Whether the Stop that the page shows is left from an answer that is known to have ended."""
    outcome = attached.last and attached.last.outcome
    open_ended = (TurnState.INCOMPLETE, TurnState.UNCERTAIN)
    return bool(attached.lingering and outcome and outcome.state not in open_ended)


def _notes(
    selector: TabSelector, attached: AttachedTab | None, stranded_drafts: list[str]
) -> tuple[Note, ...]:
    found: list[Note] = []
    if (tab := selector.on_site) and selector.others and selector.searches:
        found.append(notes.SEVERAL_TABS(count=len(selector.others) + 1, title=tab.title))
    found += (notes.DRAFT_NOT_RESTORED(draft=draft) for draft in stranded_drafts)
    if attached and attached.page:
        if attached.page.composer and attached.page.guessed_composer:
            found.append(notes.GUESSED(key="composer"))
        found += (notes.BAD_SELECTOR(selector=each) for each in attached.page.bad_selectors)
    return tuple(found)
