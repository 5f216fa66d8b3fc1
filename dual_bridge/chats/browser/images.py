"""The images that a model made, taken from what its page has loaded. Nothing is fetched."""

import trio

from dual_bridge.chats.browser.attached import AttachedTab
from dual_bridge.chats.chat import Images
from dual_bridge.chrome.connection import CdpError
from dual_bridge.chrome.page import PageText, ask
from dual_bridge.core.model import Frozen
from dual_bridge.core.notes import generated as notes
from dual_bridge.core.turn import Turn

_POLL_S = 0.2
_REST_S = 1  # pages put in one image after another
_REST_WITHOUT_DONE_S = 30  # some show drafts of an image while it is being made
_MOST_IMAGES = 20


class _Shown(Frozen):
    found: bool = False  # the turn's prompt
    loaded: tuple[PageText, ...] = ()
    broken: int = 0
    working: bool = False
    done: bool = False


async def images_of(attached: AttachedTab | None, turn: Turn, patience: float) -> Images:
    not_shown = Images(notes=(notes.IMAGE_NOT_SHOWN(),))
    if not attached or (turn.url and turn.url != attached.shared.place.url):
        return not_shown
    tab, moves = attached.tab, attached.moves
    if not tab.profile.generated_image:
        return Images(notes=(notes.NO_IMAGES_FROM(site=tab.profile.title),))
    try:
        with tab.painting():
            shown = await _settled(attached, turn, patience)
    except CdpError:
        return not_shown
    wanted = shown.loaded[:_MOST_IMAGES] if moves == attached.moves else ()
    taken = [await attached.images.content(url) for url in wanted]
    data = tuple(dict.fromkeys(filter(None, taken)))
    if not data:
        return not_shown
    missing = shown.broken + len(shown.loaded) - sum(map(bool, taken))
    said = [notes.IMAGES_MISSING(count=missing)] if missing else []
    if shown.working or not shown.done:
        said.append(notes.UNFINISHED())
    return Images(data, tuple(said))


async def _settled(attached: AttachedTab, turn: Turn, patience: float) -> _Shown:
    """What the page shows once it rests."""
    shown, turns, moves = _Shown(), attached.turns, attached.moves
    began = changed_at = trio.current_time()
    while moves == attached.moves:
        latest = bool(turns.last and turns.last.id == turn.id and not turns.live)
        before = shown
        shown = await ask(attached.tab.script, _Shown, "generatedImages", turn.prompt.text, latest)
        now = trio.current_time()
        if shown != before:
            changed_at = now
        rest_s = _REST_S if shown.done and shown.loaded else _REST_WITHOUT_DONE_S
        rests = not shown.working and now - changed_at >= rest_s
        if now - began >= patience or (rests and (shown.loaded or shown.broken or not shown.found)):
            break
        await trio.sleep(_POLL_S)
    return shown
