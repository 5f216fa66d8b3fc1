"""What befalls the bridge, the tabs and the browser, and at which moment of a turn."""

import contextlib
import sqlite3
import time
from collections import Counter

from dual_bridge.engine import Command, Session

from .beside import wait_for
from .stage import DEBOUNCE_S, SITES

AIMS = ("any moment", "fill", "upload", "commit", "click", "answer", "debounce")
# These leave every process and page alive, so that memory can be followed across them.
GENTLE = ("Stop", "Stop", "Stop", "dialog", "Stop behind a dialog", "typing")
HARSH = ("kill -9", "kill -9", "reload", "crashed tab", "Chrome restart", "new chat")
_STATE_BEFORE = {"fill": "preparing", "click": "sent", "answer": "generating"}


class Faults:
    def __init__(self, stage, person, chance, aims):
        self.injected = Counter()  # by kind and aim
        self.landed = Counter()  # by kind, and the state that the bridge had last told
        self._stage = stage
        self._bridge = stage.bridge
        self._person = person
        self._chance = chance
        self._aims = aims
        self._deck = []
        self._aim_deck = []

    def inject(self, kinds):
        """Dealt like cards, so that even a short run meets every kind and aim."""
        chance = self._chance
        self._deck = [kind for kind in self._deck if kind in kinds]
        self._deck = self._deck or chance.sample(kinds, len(kinds))
        self._aim_deck = self._aim_deck or chance.sample(self._aims, len(self._aims))
        kind, aim, window = self._deck.pop(), self._aim_deck.pop(), chance.choice(list(SITES))
        late, lasts, with_drafts = chance.random(), chance.uniform(0.1, 1), chance.random() < 0.4
        self._person.look_for_drafts()
        if with_drafts:
            for number in SITES:
                self._person.leave_draft(number)
            self._person.watch(1)
        self._person.get_going()
        if aim == "upload":
            window = self._begin_upload()
        with self._aimed(aim, late) as release:
            self.injected[kind, aim] += 1
            self.landed[kind, self._bridge.phase] += 1
            self._strike(kind, window, lasts, release)
        self._stage.let_go()

    def _strike(self, kind, window, lasts, release):
        bridge, person, tab = self._bridge, self._person, self._stage.tabs[window]
        match kind:
            case "Stop":
                person.stop()
                release()
                time.sleep(4 * DEBOUNCE_S + lasts / 3)  # for any send that Stop has missed
            case "kill -9":
                bridge.kill()
                release()
                bridge.start()
            case "dialog" | "Stop behind a dialog":
                tab.alert()
                release()
                time.sleep(lasts)
                if kind != "dialog":
                    person.stop()
                tab.dismiss()
            case "typing":
                person.leave_draft(window)
            case "new chat":
                release()
                person.new_chat()
            case "reload":
                tab.reload()
                person.forget_drafts(window)
            case "crashed tab":
                tab.crash()
                release()
                time.sleep(lasts / 2)
                bridge.order(Command(Session.reload_tab, window))
                person.forget_drafts(window)
            case "Chrome restart":
                release()
                self._stage.restart_browser()
                person.forget_drafts(*SITES)

    def _begin_upload(self):
        """Returns its window once one file is in, and the next is on its way."""
        bridge, files = self._bridge, self._stage.files
        first, last = files.sound(), files.sound()
        last.takes_s = 0.5
        window = self._person.begin([first, last])
        wait_for(lambda: last.arrived or not bridge.flowing, "no upload and no error")
        return window

    @contextlib.contextmanager
    def _aimed(self, aim, late):
        """Wait for the moment. Gives what lets a held commit go."""
        with contextlib.ExitStack() as held:
            if aim in ("any moment", "upload"):
                time.sleep(late / 3)
            elif aim == "commit":
                # A disk that stalls: the next forward is filled in, and waits to be recorded.
                self._next("completed")
                history = sqlite3.connect(self._stage.rig.home / "transcripts.db", timeout=30)
                held.enter_context(contextlib.closing(history)).execute("BEGIN IMMEDIATE")
                time.sleep(DEBOUNCE_S + 0.3 + late / 5)
            else:
                self._next(_STATE_BEFORE.get(aim, "completed"))
                time.sleep(late * (0.004 if aim == "click" else DEBOUNCE_S))
            yield held.close

    def _next(self, state):
        bridge = self._bridge
        before = bridge.told[state]
        bridge.wait(lambda: bridge.told[state] > before or not bridge.flowing, f"never {state}")
