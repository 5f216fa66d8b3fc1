"""What a tab's conversation already holds: for the panel, and to read an answer again."""

import contextlib
import re
from collections import Counter

import trio

from dual_bridge.chats.browser.turns import Turns
from dual_bridge.chrome.connection import CdpError
from dual_bridge.chrome.page import Shown, ask
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.notes import tab as notes
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.turn import Capture, Exchange, Outcome, Turn, TurnState

_COMPARED = 60  # letters; a page folds a long prompt
_DRAWN_S = 0.4  # a conversation that stays the same for this long is taken as drawn
_HISTORY_S = 15


async def existing_exchanges(turns: Turns) -> tuple[Exchange, ...]:
    tab, changes = turns.tab, turns.shared.changes
    await changes.until(lambda: tab.page and tab.page.composer)
    earlier, shown, url = turns.last, Shown(exchanges=()), turns.shared.place.url
    with trio.move_on_after(_HISTORY_S):
        while not await changes.until(lambda: turns.loaded_exchanges, _DRAWN_S):
            live = turns.live
            if turns.last is not earlier or (live and live.origin != "joined"):
                break  # the page now holds turns that the panel has already
            with contextlib.suppress(CdpError):
                before, shown = shown, await ask(tab.script, Shown, "readConversation")
                if shown == before and (shown.exchanges or not url):
                    break
                if live:
                    shown = Shown(exchanges=shown.exchanges[:-1])
                    break
    return turns.loaded_exchanges or await shown.as_markdown()


def _signs(markdown: str) -> str:
    """What survives rendering: no markup, numbering, link targets or fence labels."""
    return re.sub(r"\]\([^)\s]*\)|^[ \t]*(```.*|\d+[.)] )|[\W_]", "", markdown, flags=re.MULTILINE)


def _letters(markdown: str) -> str:
    """For answers, whose citations a page numbers in its own way."""
    return re.sub(r"\d", "", _signs(markdown))


def _find(
    turn: Turn, exchanges: tuple[Exchange, ...], earlier: tuple[Exchange, ...], *, latest: bool
) -> int | None:
    """The one exchange that is this turn. Of several alike, the last, if no turn came since."""
    prompt, start = _signs(turn.prompt.text)[:_COMPARED], _letters(turn.answer.text)[:_COMPARED]
    # The same prompt may have been answered before, and this time never have reached the site.
    taken = Counter(
        _letters(each.text)[:_COMPARED] for each in earlier if prompt in _signs(each.prompt)
    )
    found = []
    for index, exchange in enumerate(exchanges):
        if prompt in _signs(exchange.prompt):
            opening = _letters(exchange.text)[:_COMPARED]
            taken[opening] -= 1
            if taken[opening] < 0 and opening.startswith(start):
                found.append(index)
    is_last = bool(found) and found[-1] == len(exchanges) - 1
    if latest and is_last:
        return found[-1]
    return found[0] if len(found) == 1 and (prompt or start) else None


async def read_again(turns: Turns, turn: Turn, earlier: tuple[Exchange, ...]) -> Outcome:
    """From what the site has sent the page of this conversation since, or else from the page."""
    if turn.url and turn.url != turns.shared.place.url:
        raise BridgeError(errors.NOT_IN_TAB())
    exchanges, latest = turns.loaded_exchanges, not turns.last or turns.last.id == turn.id
    capture: Capture = "network"
    index, done = _find(turn, exchanges, earlier, latest=latest), True
    if index is None:
        try:
            shown = await ask(turns.tab.script, Shown, "readConversation")
        except CdpError:
            raise BridgeError(turns.shared.status.problem or errors.TAB_HUNG()) from None
        capture, exchanges = "dom", await shown.as_markdown()
        index = _find(turn, exchanges, earlier, latest=latest)
        if index is None or not exchanges[index].text:
            raise BridgeError(errors.NOT_IN_TAB())
        done = shown.exchanges[index].done
    text = exchanges[index].text
    # A page marks a cut answer as done too: it is whole only if it has more than broke off here.
    whole = done and (capture == "network" or len(_letters(text)) > len(_letters(turn.answer.text)))
    return Outcome(
        state=TurnState.COMPLETED if whole else TurnState.INCOMPLETE,
        text=text,
        reasoning=turn.answer.reasoning,
        model=turn.answer.model,
        capture=capture,
        confirmed=whole,
        notes=(notes.READ_AGAIN(),),
        error=None if whole else errors.UNCONFIRMED(),
    )
