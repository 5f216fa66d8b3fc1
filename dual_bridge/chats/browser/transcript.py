"""What a tab's conversation already holds: for the panel, and to read an answer again."""

import re
from collections import Counter

from dual_bridge.chrome.page import Shown, ask, markdown_of
from dual_bridge.chrome.tab import Tab
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.notes import tab as notes
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.turn import Capture, Exchange, Outcome, Turn, TurnState

_COMPARED = 60  # letters; a page folds a long prompt


async def shown_in(tab: Tab) -> Shown:
    return await ask(tab.script, Shown, "readConversation")


async def exchanges_of(shown: Shown) -> tuple[Exchange, ...]:
    texts = await markdown_of(*(each.html for each in shown.exchanges))
    pairs = zip(shown.exchanges, texts, strict=True)
    return tuple(Exchange(prompt=each.prompt, text=text) for each, text in pairs)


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


async def read_again(
    turn: Turn,
    tab: Tab,
    loaded: tuple[Exchange, ...],
    earlier: tuple[Exchange, ...],
    *,
    latest: bool,
) -> Outcome:
    """`loaded` is what the site sent the page of this conversation since the turn, if anything."""
    capture: Capture = "network"
    index, done = _find(turn, loaded, earlier, latest=latest), True
    exchanges = loaded
    if index is None:
        shown = await shown_in(tab)
        capture, exchanges = "dom", await exchanges_of(shown)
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
