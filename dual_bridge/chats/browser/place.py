"""Which conversation a tab is in, and where its next new chat belongs."""

import math
from urllib.parse import urljoin

from dual_bridge.chrome.page import PageState
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.sites import addresses
from dual_bridge.sites.addresses import conversation_key, is_provisional, is_temporary
from dual_bridge.sites.profile import Profile

# How long after a new chat's turn a new URL is taken to be that chat's own.
_NAMING_S = 15
# How long after the person used a link or a button a new URL is taken to be their doing.
_STEERING_S = 3


class Place:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._address = ""
        # Remembered, since a conversation's URL may not tell it, and a login page's never does.
        self._start: str | None = profile.url
        self._page: PageState | None = None
        self._turn_seen_at: float | None = None
        self._began_empty = False
        self._unnamed = False  # a new chat that has yet to get its URL
        self._renamable_until = -math.inf  # its first URL may be replaced by another
        self._steered_at = -math.inf
        self._temporary = False  # by the page's own mark
        self.url: str | None = None

    @property
    def has_turns(self) -> bool:
        return self._turn_seen_at is not None

    @property
    def is_new_chat(self) -> bool:
        page = self._page
        if not page or page.has_messages or page.busy or self.has_turns or self.url:
            return False
        return self._is_start(self._address) if self._start else page.loaded

    @property
    def is_temporary(self) -> bool:
        marked = self._temporary or (self._page and self._page.temporary)
        began_so = not self.url and is_temporary(self._profile, self._start or "")
        return bool(marked or began_so or is_temporary(self._profile, self._address))

    def new_chat_url(self, *, temporary: bool = False) -> str:
        """Where a new chat is in the same account, project and mode. BridgeError if unknown.

        With `temporary_switch`, a temporary one starts there too, and is then switched.
        """
        profile, page, start = self._profile, self._page, self._start
        if page and page.project and profile.owns(project := urljoin(profile.url, page.project)):
            start = project
        if not start:
            raise BridgeError(errors.PLACE_UNKNOWN(url=self._address))
        if profile.temporary_switch or not (temporary or self.is_temporary):
            return start
        # A project may take the mark in its address, and still save the chat.
        if not self.is_temporary and addresses.path_of(start) != addresses.path_of(profile.url):
            raise BridgeError(errors.NO_TEMPORARY_HERE(url=start))
        if not (start := addresses.as_temporary(profile, start)):
            raise BridgeError(errors.TEMPORARY_NOT_KEPT())
        return start

    def check_arrival(self, start: str) -> None:
        """A site redirects from a project that is gone, or an account that is logged out."""
        profile, here = self._profile, self._address
        lost_mode = is_temporary(profile, start) and not is_temporary(profile, here)
        usual = start in (profile.url, addresses.as_temporary(profile, profile.url))
        if lost_mode or not (usual or addresses.same_start_page(start, here)):
            raise BridgeError(errors.PLACE_NOT_KEPT(wanted=start, url=here))

    def page_seen(self, page: PageState, *, in_turn: bool) -> None:
        if page.composer and (self.has_turns or not in_turn):  # until then, as it was before
            self._page = page

    def turn_seen(self, now: float) -> None:
        if not self.has_turns and not self.url:
            empty = bool(self._page and not self._page.has_messages)
            self._unnamed = empty or self._is_start(self._address) or self._provisional
            self._began_empty = self._unnamed
            self._start = self._start or (self._address if empty else None)
        self._temporary |= bool(self._page and self._page.temporary)
        self._turn_seen_at = now

    def steered(self, now: float) -> None:
        """Before a turn it does not count: a suggested prompt is a button too."""
        if self.has_turns:
            self._steered_at = now

    def moved(self, address: str, now: float, *, new_document: bool) -> bool:
        """Follow the tab, and say whether this is another conversation."""
        profile = self._profile
        if not profile.owns(address) or profile.is_login_page(address):
            return False
        url = None if is_temporary(profile, address) else profile.lasting_url(address)
        start = addresses.new_chat_url(profile, address)
        by_site = not new_document and now - self._steered_at > _STEERING_S
        if self.url:
            same = addresses.same_conversation(self.url, url)
            if not same and url and by_site and now <= self._renamable_until:
                same, self._renamable_until = True, -math.inf
        elif self._is_same_page(address):
            same = not (new_document and self.has_turns)
        elif same := by_site and self._is_named(address, now):
            self._unnamed = is_provisional(profile, address)
            self._renamable_until = now + _NAMING_S if profile.renames_new_chat else -math.inf
        # A page that has not shown its composer yet may still redirect.
        switched = not same and bool(self._address and (self.url or url or self._was_used))
        if not same or self._start in (None, profile.url):
            self._start = start or (self._start if same else None)
        if not same:
            self._turn_seen_at = None
            self._steered_at = self._renamable_until = -math.inf
            self._began_empty = self._unnamed = self._temporary = False
        if new_document:
            self._page = None
        self._address, self.url = address, url
        return switched

    @property
    def _provisional(self) -> bool:
        return is_provisional(self._profile, self._address)

    @property
    def _was_used(self) -> bool:
        return self.has_turns or self._page is not None

    def _is_start(self, address: str) -> bool:
        start = addresses.new_chat_url(self._profile, address)
        return bool(start and conversation_key(start) == conversation_key(address))

    def _is_same_page(self, address: str) -> bool:
        profile, before = self._profile, self._address
        same_mode = is_temporary(profile, before) == is_temporary(profile, address)
        return bool(before) and same_mode and conversation_key(before) == conversation_key(address)

    def _is_named(self, address: str, now: float) -> bool:
        """Whether the site is giving a new chat its URL."""
        profile, seen_at = self._profile, self._turn_seen_at
        # Without `provisional_path`, any address that is not a lasting one may be provisional.
        unsure = self._began_empty and not profile.provisional_path and profile.lasting_url(address)
        if not (self._unnamed or unsure) or seen_at is None or self._is_start(address):
            return False
        # A temporary chat may never get one, so once its turn is over a saved one is another.
        saved = profile.lasting_url(address) and not is_temporary(profile, address)
        left_mode = saved and is_temporary(profile, self._start or "")
        return now - seen_at <= (0 if left_mode else _NAMING_S)
