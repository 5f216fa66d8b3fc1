"""What the person can do with a turn that ended badly: retry it, read it again, or accept it."""

from pathlib import Path

from dual_bridge.chats.chat import ConversationRef
from dual_bridge.config.fitting import fitted
from dual_bridge.core.compare import MERGE_STEP
from dual_bridge.core.errors import compare as compare_errors
from dual_bridge.core.errors import window as errors
from dual_bridge.core.memory import exchanges_of
from dual_bridge.core.notes import window as notes
from dual_bridge.core.notes.generated import NOTHING_MADE
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.routing import check_prompt
from dual_bridge.core.turn import Send, Source, Turn, TurnState
from dual_bridge.engine import generated
from dual_bridge.engine.turn import TurnHandle
from dual_bridge.engine.window import Window
from dual_bridge.engine.windows import Windows

_BROKEN_OFF = (TurnState.INCOMPLETE, TurnState.UNCERTAIN)


async def find(windows: Windows, turn_id: str) -> Turn:
    """An ended turn of the open conversation."""
    entry = windows.conversation.entry(turn_id)
    turn = entry.turn if entry else await windows.bridge.read(lambda past: past.turn(turn_id))
    if turn is None or turn.conversation_id != windows.conversation.id:
        raise BridgeError(errors.NO_SUCH_TURN())
    if not turn.state.ended:
        raise BridgeError(errors.TURN_NOT_ENDED())
    return turn


def retry(window: Window, turn: Turn) -> TurnHandle:
    """Send its prompt as a new turn, which stands in for it in a run."""
    check_prompt(turn.prompt.text)  # that of a turn joined in mid-answer may be unknown
    if problem := window.refusal(turn.prompt):
        raise window.error(problem)
    return _send_again(window, turn)


def retry_last(window: Window) -> TurnHandle:
    """Send a window's last prompt again, after loading its page anew if that may help.

    An opening prompt gets a fresh conversation, so that the chat never sees it twice.
    """
    turns, status = window.context.turns, window.status
    if not turns:
        raise BridgeError(compare_errors.NOTHING_TO_RETRY(window=window.number))
    if not any(
        turn.sent_at is not None and turn.prompt.text != turns[-1].prompt.text for turn in turns
    ):
        window.open(None, insist=True)
    elif status.url and window.is_tab and status.obstacle:
        window.open(ConversationRef(status.url), insist=True)
    return _send_again(window, turns[-1])


async def save_files(window: Window, turn: Turn, folder: Path) -> Turn:
    """A cut answer's file may be cut too, so only a completed one has any."""
    outcome = turn.outcome
    if turn.state is TurnState.COMPLETED:
        outcome = await generated.with_files(window.chat, turn, folder, generated.SHORT_WAIT_S)
    for note in generated.notes_of(outcome) or [NOTHING_MADE()]:
        window.remark(note)
    entry = window.context.entries.get(turn.id)
    if outcome.files and entry and entry.turn.outcome == turn.outcome:  # not withdrawn meanwhile
        window.amend(entry.turn.with_outcome(outcome))
    return turn.with_outcome(outcome)


async def reread(windows: Windows, turn: Turn) -> None:
    window = windows.one(turn.window)
    context = window.context

    def latest() -> Turn:
        return context.entries[turn.id].turn if turn.id in context.entries else turn

    if latest().state not in _BROKEN_OFF:
        raise BridgeError(errors.NOTHING_TO_REREAD())
    if window.site != turn.site:
        raise BridgeError(errors.OTHER_SITE(site=turn.site, window=turn.window))
    tab, entry = window.tab, context.entries.get(turn.id)
    if problem := await window.settled():
        raise window.error(problem)
    if entry and entry.seen:
        earlier = context.exchanges(before=turn.id)
    elif entry:
        earlier = exchanges_of(each for each in context.turns if each.created_at < turn.created_at)
    else:
        where = (turn.conversation_id, turn.window)
        page = await windows.bridge.read(lambda past: past.page(*where, before=turn.id))
        earlier = exchanges_of(page)
    as_sent = fitted(turn.prompt, window.status)
    shown = {"prompt": as_sent} if isinstance(as_sent, Prompt) else {}
    reading = window.queue.add(lambda: tab.reread(latest().model_copy(update=shown), earlier))
    outcome = await reading.wait()
    turn = latest()
    if turn.state not in _BROKEN_OFF:  # accepted in the meantime
        return
    if outcome.state is TurnState.COMPLETED:
        window.complete(turn, outcome)
        return
    if len(outcome.text) > len(turn.answer.text):
        more = turn.answer.model_copy(update={"text": outcome.text, "capture": outcome.capture})
        window.amend(turn.model_copy(update={"answer": more, "state": TurnState.INCOMPLETE}))
    raise window.error(outcome.error or errors.NOT_WHOLE_IN_TAB())


def accept(window: Window, turn: Turn) -> None:
    if turn.state is not TurnState.INCOMPLETE or not turn.answer.text:
        raise BridgeError(errors.NOTHING_TO_ACCEPT())
    changes = {
        "state": TurnState.COMPLETED,
        "confirmed": False,
        "error": None,
        "notes": (*turn.notes, notes.ACCEPTED()),
    }
    window.amend(turn.model_copy(update=changes))


async def take_up(windows: Windows, turn: Turn) -> None:
    """Carry on from it. Only what the site never took, or refused, is sent again."""
    if turn.state is TurnState.FAILED or turn.sent_at is None:
        retry(windows.one(turn.window), turn)
    elif turn.state in _BROKEN_OFF:
        await reread(windows, turn)
    else:
        raise BridgeError(errors.ONLY_ON_PURPOSE(window=turn.window))


def _send_again(window: Window, turn: Turn) -> TurnHandle:
    same_run = turn.run_id == window.conversation.run_id
    options = turn.prompt.options if turn.site == window.site else turn.prompt.options.for_any_site
    if not turn.step:  # the person may have picked another model because this one failed
        options = window.options.over(options)
    entry = window.context.entries.get(turn.id)
    window.conversation.check_standing(entry.based_on if entry else ())
    send = Send(
        window=turn.window,
        prompt=turn.prompt.model_copy(update={"options": options}),
        source=Source.USER_UI if turn.source is Source.USER_CHAT_TAB else turn.source,
        iteration=turn.iteration,
        auto_relay=turn.auto_relay and same_run,
        step=turn.step if same_run or turn.step == MERGE_STEP else None,
        own_words=turn.own_words,
        based_on=entry.based_on if entry else (),
    )
    return window.submit(send, replaces=turn.id, forwarded_from=turn.forwarded_from)
