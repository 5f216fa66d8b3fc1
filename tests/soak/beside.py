"""A user of the same browser, sites and history as the relay, who works in a thread."""

import random
import threading
import time
import traceback
from collections import Counter

from .bridge import PATIENCE_S, Hang

_REST_S = 3  # between rounds, once it has met each fault; the relay needs the processor too


class Beside(threading.Thread):
    """Deals its kinds of round like cards. The first kind is the one that meets no fault."""

    KINDS = ()

    def __init__(self, stage, seed, kinds):
        super().__init__(name=type(self).__name__.lower(), daemon=True)
        self.did = Counter()
        self.hangs = []
        self.faults = []  # what the bridge did not foresee
        self._stage = stage
        self._chance = random.Random(f"{seed} {self.name}")
        self._kinds = [kind for kind in self.KINDS if kind in kinds]
        self._succeeded = False
        self._covered = threading.Event()
        self._enough = threading.Event()

    @property
    def owes(self):
        """Whether it has yet to meet each of its faults, and to get one whole answer."""
        return self.is_alive() and not self._covered.is_set()

    def finish(self):
        self._enough.set()
        if self.is_alive():
            self.join()

    def run(self):
        try:
            if self._kinds:
                self._work()
        except (Hang, TimeoutError) as hang:
            self.hangs.append(f"the {self.name}: {hang}")
        except Exception:
            self.faults.append(f"the {self.name}: {traceback.format_exc()}")
        finally:
            self._close()

    def _work(self):
        self._deal(0)
        deadline = time.monotonic() + 3 * PATIENCE_S  # the relay's faults may spoil any round
        while not self._succeeded and not self._enough.wait(0.2):
            if time.monotonic() > deadline:
                raise Hang("never got a whole answer")
            self._play(self.KINDS[0])
        self._covered.set()
        while not self._enough.is_set():
            self._deal(_REST_S)

    def _deal(self, rest_s):
        for kind in self._chance.sample(self._kinds, len(self._kinds)):
            if not self._enough.wait(rest_s):
                self._play(kind)

    def _play(self, kind):
        self.did[f"{kind}: {self._round(kind)}"] += 1

    def _round(self, kind):
        """Returns a word for how it ended."""
        raise NotImplementedError

    def _close(self):
        pass

    def _checked(self, result):
        output = result.stdout + result.stderr
        if "Traceback" in output or "INTERNAL_ERROR" in output:
            self.faults.append(f"the {self.name} was told: {output[-600:]}")
        return result


def wait_for(holds, otherwise):
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        if time.monotonic() > deadline:
            raise Hang(otherwise)
        time.sleep(0.03)
