"""Whether a tab is logged in, a guest, or has lost its login."""

from dual_bridge.chrome.page import PageState
from dual_bridge.core.errors import answer as answer_errors
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.phrase import Problem

# A page can draw its composer and its login button a moment apart, in either order.
_SETTLED_S = 3


class Login:
    def __init__(self, *, guests: bool) -> None:
        self._guests = guests
        self._member_since: float | None = None
        self._refused = False
        self._sent_as_guest = False
        self._guest_since: float | None = None
        self.was_member = False

    @property
    def guest(self) -> bool:
        return self._guest_since is not None or self._sent_as_guest

    def page_seen(self, state: PageState, now: float) -> None:
        if not state.logged_out:
            self._guest_since = None
        elif self._guest_since is None:
            self._guest_since = now
        if self._member_since is not None and now - self._member_since >= _SETTLED_S:
            self.was_member = True
        if state.logged_out:
            self._member_since = None
        elif state.composer and self._member_since is None:
            self._member_since = now

    def page_left(self) -> None:
        self.was_member |= self._member_since is not None and not self.guest
        self._member_since = self._guest_since = None
        self._refused = self._sent_as_guest = False

    def turn_began(self, *, guest: bool) -> None:
        self._refused, self._sent_as_guest = False, guest
        self.was_member |= not self.guest

    def turn_refused(self) -> None:
        """The page can look logged in long after its token has expired."""
        self._refused = True

    def allow_guest(self) -> None:
        self.was_member = self._refused = False

    def problem(self, state: PageState, now: float) -> Problem | None:
        if self._refused:
            return errors.LOGIN_REFUSED()
        settled = self._guest_since is not None and now - self._guest_since >= _SETTLED_S
        if self.guest and (not self._guests or (settled and not state.composer)):
            return answer_errors.LOGIN_REQUIRED()
        return errors.LOGIN_EXPIRED() if self.guest and self.was_member else None
