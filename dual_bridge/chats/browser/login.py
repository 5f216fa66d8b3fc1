"""Whether a tab is logged in, a guest, or has lost its login."""

from dual_bridge.chrome.page import PageState
from dual_bridge.core.errors import answer as answer_errors
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.phrase import Problem

# A page can draw its composer a moment before its login button.
_SETTLED_S = 3


class Login:
    def __init__(self, *, guests: bool) -> None:
        self._guests = guests
        self._member_since: float | None = None
        self._refused = False
        self._sent_as_guest = False
        self._page_says_guest = False
        self.was_member = False

    @property
    def guest(self) -> bool:
        return self._page_says_guest or self._sent_as_guest

    def page_seen(self, state: PageState, now: float) -> None:
        self._page_says_guest = state.logged_out
        if self._member_since is not None and now - self._member_since >= _SETTLED_S:
            self.was_member = True
        if state.logged_out:
            self._member_since = None
        elif state.composer and self._member_since is None:
            self._member_since = now

    def page_left(self) -> None:
        self.was_member |= self._member_since is not None and not self.guest
        self._member_since = None
        self._refused = self._sent_as_guest = self._page_says_guest = False

    def turn_began(self, *, guest: bool) -> None:
        self._refused, self._sent_as_guest = False, guest
        self.was_member |= not self.guest

    def turn_refused(self) -> None:
        """The page can look logged in long after its token has expired."""
        self._refused = True

    def allow_guest(self) -> None:
        self.was_member = self._refused = False

    def problem(self, state: PageState) -> Problem | None:
        if self._refused:
            return errors.LOGIN_REFUSED()
        if self.guest and (not self._guests or (state.loaded and not state.composer)):
            return answer_errors.LOGIN_REQUIRED()
        return errors.LOGIN_EXPIRED() if self.guest and self.was_member else None
