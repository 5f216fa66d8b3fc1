"""The person at the terminal, who keeps the relay going, and leaves drafts in the tabs."""

import contextlib
import time
from collections import Counter

from dual_bridge.config.attachments import attachment_of
from dual_bridge.core.prompt import Prompt
from dual_bridge.engine import Command, Session

from .answers import prose
from .bridge import Hang

DRAFT_MARK = "[draft"
_DRAFT_BACK_S = 20  # a page gives its composer back some 10 s after the bridge has died


class Person:
    def __init__(self, stage, chance):
        self.typed = {}  # when, by text
        self.files = {}  # by text
        self.stops = []  # when the bridge took each
        self.lost_drafts = []
        self.did = Counter()
        self._stage = stage
        self._bridge = stage.bridge
        self._chance = chance
        self._drafts = {number: [] for number in stage.tabs}

    def watch(self, turns):
        """Return once so many more forwards have been answered, with the relay running."""
        bridge = self._bridge
        for goal in range(bridge.relayed + 1, bridge.relayed + turns + 1):
            for _ in range(10):
                self.get_going()
                bridge.wait(
                    lambda goal=goal: bridge.relayed >= goal or not bridge.flowing,
                    "the relay is on, and nothing moves",
                )
                if bridge.relayed >= goal:
                    break
            else:
                raise Hang("ten starts in a row relayed nothing")

    def get_going(self):
        bridge = self._bridge
        if bridge.flowing:
            return
        self.wait_for_rest()
        if bridge.relay["can_carry_on"] and self._carry_on():
            return
        self.begin(self._stage.files.some(self._chance))

    def begin(self, files):
        """Start a new relay. Returns the window that gets the prompt."""
        bridge = self._bridge
        self.stop()
        self.wait_for_rest()
        text = prose(self._chance, 10)
        self.typed[text], self.files[text] = time.time(), files
        prompt = Prompt(text=text, attachments=[attachment_of(file.path) for file in files])
        window = 1 + len(self.typed) % 2
        bridge.order(Command(Session.set_relay, on=True))
        reply = bridge.order(Command(Session.send, prompt, (window,)))
        self.did["began a relay"] += 1
        if reply["type"] == "Error":
            self.stop()
        return window

    def _carry_on(self):
        reply = self._bridge.order(Command(Session.carry_on))
        self.did["carried on" if reply["type"] == "Accepted" else "could not carry on"] += 1
        return self._bridge.flowing

    def wait_for_rest(self):
        self._bridge.wait(lambda: self._bridge.at_rest, "the windows never came to rest")

    def stop(self):
        self.stops.append(self._bridge.order(Command(Session.stop))["time"])

    def new_chat(self):
        self._bridge.order(Command(Session.new_conversation))

    def leave_draft(self, window):
        self.did["left a draft"] += 1
        word = f"{DRAFT_MARK}{self.did['left a draft']}]"
        self._drafts[window].append(word)
        with contextlib.suppress(TimeoutError):  # it never showed, which the next look will tell
            self._stage.tabs[window].type(word)

    def look_for_drafts(self):
        """Each is in its composer, with nothing of the bridge's, or the bridge has shown it."""
        for window, words in self._drafts.items():
            if not words:
                continue
            deadline = time.monotonic() + _DRAFT_BACK_S
            while fault := self._draft_fault(self._stage.tabs[window].draft, words):
                if time.monotonic() > deadline:
                    self.lost_drafts.append(f"window {window}: {fault}")
                    words.clear()
                    break
                time.sleep(0.03)

    def forget_drafts(self, *windows):
        """A page that is loaded anew has lost them by itself."""
        for window in windows:
            self._drafts[window].clear()

    def _draft_fault(self, composer, words):
        shown = "".join(tuple(self._bridge.notes))
        if missing := [word for word in words if word not in composer + shown]:
            return f"{missing} lost; the composer holds {composer[:80]!r}"
        rest = composer.strip(DRAFT_MARK + "0123456789] \n")
        return rest and f"the composer still holds {rest[:80]!r}"
