"""How many forwards a relay or a recipe may still make."""

from dataclasses import dataclass

from dual_bridge.core.errors import relay as errors
from dual_bridge.core.limits import RELAY_HARD_CAP
from dual_bridge.core.phrase import BridgeError


@dataclass
class Allowance:
    portion: int  # the setting: what is given at first, and with each grant
    count: int = 0
    granted: int = 0

    @property
    def limit(self) -> int:
        return min(self.portion + self.granted, RELAY_HARD_CAP)

    def covers(self, forwards: int = 1) -> bool:
        return self.count + forwards <= self.limit

    def grant(self, forwards: int = 1) -> None:
        """Make room for these forwards, if there is none."""
        if self.count + forwards > RELAY_HARD_CAP:
            raise BridgeError(errors.HARD_CAP(limit=RELAY_HARD_CAP))
        while not self.covers(forwards):
            self.granted += self.portion

    def spend(self) -> int:
        """The number of this forward."""
        self.count += 1
        return self.count
