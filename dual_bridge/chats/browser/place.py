"""Which conversation a tab is in, told from its URL."""

from urllib.parse import urlsplit

from dual_bridge.sites.profile import Profile

# How long after a fresh chat's turn a lasting URL is taken to be that chat's own.
_NAMING_S = 15


class Place:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._path: str | None = None
        self._turn_seen_at: float | None = None
        self.url: str | None = None

    @property
    def has_turns(self) -> bool:
        return self._turn_seen_at is not None

    @property
    def at_home(self) -> bool:
        return self._path == urlsplit(self._profile.url).path.rstrip("/")

    def turn_seen(self, now: float) -> None:
        self._turn_seen_at = now

    def forget_turns(self) -> None:
        self._turn_seen_at = None

    def moved(self, url: str, now: float, *, new_document: bool) -> bool:
        """Follow the tab, and say whether this is another conversation."""
        if not self._profile.owns(url) or self._profile.is_login_page(url):
            return False
        before, self._path = self._path, urlsplit(url).path.rstrip("/")
        named, self.url = self.url, self._profile.lasting_url(url)
        if before is None:
            return False
        if named:
            switched = self.url != named
        elif self.url:
            switched = self._turn_seen_at is None or now - self._turn_seen_at > _NAMING_S
        else:
            switched = self.has_turns and (new_document or (self.at_home and before != self._path))
        if switched:
            self.forget_turns()
        return switched
