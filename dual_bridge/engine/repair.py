"""What the person can do with a turn that ended badly: retry it, read it again, or accept it."""

from dual_bridge.core.errors import window as errors
from dual_bridge.core.notes import window as notes
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.routing import check_prompt
from dual_bridge.core.turn import Exchange, Source, Turn, TurnState
from dual_bridge.engine.hub import Hub, Watcher
from dual_bridge.engine.interrupted import finished
from dual_bridge.engine.memory import exchanges_of
from dual_bridge.engine.window import Window
from dual_bridge.engine.windows import RefusedBy, Windows

_REMEMBERED = 100  # older turns are in the history
_BROKEN_OFF = (TurnState.INCOMPLETE, TurnState.UNCERTAIN)


class Repair(Watcher):
    def __init__(self, hub: Hub, windows: Windows) -> None:
        self._hub = hub
        self._windows = windows
        self._ended: dict[str, Turn] = {}
        self._earlier: dict[str, tuple[Exchange, ...]] = {}  # than each that broke off

    def turn_ended(self, turn: Turn) -> None:
        if turn.state in _BROKEN_OFF and turn.id not in self._earlier:
            self._earlier[turn.id] = self._windows[turn.window].memory.newest(_REMEMBERED)
        self._ended[turn.id] = turn
        if len(self._ended) > _REMEMBERED:
            oldest = next(iter(self._ended))
            del self._ended[oldest]
            self._earlier.pop(oldest, None)

    def turn_placed(self, turn: Turn) -> None:
        self.turn_ended(turn)

    async def find(self, turn_id: str) -> Turn:
        if any(ticket.turn.id == turn_id for ticket in self._windows.tickets):
            raise BridgeError(errors.TURN_NOT_ENDED())
        turn = self._ended.get(turn_id)
        turn = turn or await self._hub.record.read(lambda history: history.turn(turn_id))
        if turn is None or turn.conversation_id != self._hub.conversation_id:
            raise BridgeError(errors.NO_SUCH_TURN())
        if not turn.state.ended:  # another bridge is at it
            raise BridgeError(errors.TURN_NOT_ENDED())
        return self._ended.get(turn_id, turn)

    def retry(self, turn: Turn) -> None:
        """Send its prompt as a new turn, which stands in for it in a relay or recipe."""
        [window] = self._windows.named([turn.window])
        check_prompt(turn.prompt.text)  # that of a turn joined in mid-answer may be unknown
        if problem := window.refusal(turn.prompt.text):
            raise RefusedBy(window, problem)
        same_run = turn.run_id is not None and turn.run_id == self._hub.run_id
        window.submit(
            turn.prompt.text,
            replaces=turn.id,
            source=Source.USER_UI if turn.source is Source.USER_CHAT_TAB else turn.source,
            iteration=turn.iteration,
            auto_relay=turn.auto_relay and same_run,
            step=turn.step if same_run else None,
        )

    async def reread(self, turn: Turn) -> None:
        turn = self._ended.get(turn.id, turn)
        if turn.state not in _BROKEN_OFF:
            raise BridgeError(errors.NOTHING_TO_REREAD())
        window = self._window_of(turn)
        tab = window.tab
        if problem := await window.settled():
            raise RefusedBy(window, problem)
        earlier = await self._exchanges_before(turn)
        outcome = await window.lane.call(lambda: tab.reread(turn, earlier))()
        turn = self._ended.get(turn.id, turn)
        if turn.state not in _BROKEN_OFF:  # accepted in the meantime
            return
        if whole := finished(turn, outcome, turn.url):
            window.amend(whole)
            return
        if len(outcome.text) > len(turn.answer.text):
            more = turn.answer.model_copy(update={"text": outcome.text, "capture": outcome.capture})
            window.amend(turn.model_copy(update={"answer": more, "state": TurnState.INCOMPLETE}))
        raise RefusedBy(window, outcome.error or errors.NOT_WHOLE_IN_TAB())

    def accept(self, turn: Turn) -> None:
        if turn.state is not TurnState.INCOMPLETE or not turn.answer.text:
            raise BridgeError(errors.NOTHING_TO_ACCEPT())
        [window] = self._windows.named([turn.window])
        changes = {
            "state": TurnState.COMPLETED,
            "confirmed": False,
            "error": None,
            "notes": (*turn.notes, notes.ACCEPTED()),
        }
        window.amend(turn.model_copy(update=changes))

    async def take_up(self, turn: Turn) -> None:
        """Carry on from it. Only what the site never took, or refused, is sent again."""
        if turn.state is TurnState.FAILED or turn.sent_at is None:
            self.retry(turn)
        elif turn.state in _BROKEN_OFF:
            await self.reread(turn)
        else:
            raise BridgeError(errors.ONLY_ON_PURPOSE(window=turn.window))

    async def _exchanges_before(self, turn: Turn) -> tuple[Exchange, ...]:
        if turn.id not in self._earlier:  # it is an earlier process's
            where = (turn.conversation_id, turn.window)
            turns = await self._hub.record.read(lambda past: past.page(*where, before=turn.id))
            self._earlier[turn.id] = exchanges_of(turns)
        return self._earlier[turn.id]

    def _window_of(self, turn: Turn) -> Window:
        [window] = self._windows.named([turn.window])
        if window.site != turn.site:
            raise BridgeError(errors.OTHER_SITE(site=turn.site, window=turn.window))
        return window
