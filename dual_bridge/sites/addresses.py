"""What a tab's URL says of its conversation, account, project and temporary mode."""

import re
from urllib.parse import parse_qsl, urljoin, urlsplit

from dual_bridge.sites.profile import Profile

_ID_PARAMETER = re.compile(r"(c|chat|conversation|thread|session)([-_]?id)?|id", re.IGNORECASE)


def path_of(url: str) -> str:
    return urlsplit(url).path.rstrip("/")


def conversation_key(url: str) -> str:
    """The parts of a URL that can name a conversation, on a site whose scheme is not known."""
    parts = urlsplit(url)
    ids = [value for name, value in parse_qsl(parts.query) if _ID_PARAMETER.fullmatch(name)]
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    return "?".join([path_of(url) + route.rstrip("/"), *ids])


def same_conversation(one: str | None, other: str | None) -> bool:
    """Of two lasting URLs. A site may add the project's name to the path once it has loaded."""
    if not one or not other:
        return False
    short, long = sorted(map(path_of, (one, other)), key=len)
    return long.endswith(short) or (
        short.split("/")[-2:] == long.split("/")[-2:] and same_start_page(one, other)
    )


def same_start_page(one: str, other: str) -> bool:
    """Whether two paths agree, but for a readable name after an id (`ID` and `ID-my-project`)."""
    ours, theirs = path_of(one).split("/"), path_of(other).split("/")
    pairs = (sorted(pair) for pair in zip(ours, theirs, strict=True))
    return len(ours) == len(theirs) and all(f"{b}-".startswith(f"{a}-") for a, b in pairs)


def is_provisional(profile: Profile, url: str) -> bool:
    return bool(profile.provisional_path and re.fullmatch(profile.provisional_path, path_of(url)))


def is_temporary(profile: Profile, url: str) -> bool:
    if not profile.temporary_url:
        return False
    mark, parts = urlsplit(profile.temporary_url), urlsplit(url)
    if not (mark.query or mark.fragment):
        return f"{path_of(url)}/".startswith(f"{path_of(profile.temporary_url)}/")
    given = dict(parse_qsl(parts.query, keep_blank_values=True))
    return mark.fragment in ("", parts.fragment) and all(
        name in given and value in ("", given[name])
        for name, value in parse_qsl(mark.query, keep_blank_values=True)
    )


def as_temporary(profile: Profile, url: str) -> str | None:
    """The start page `url` in temporary mode; None if the site has no address for that."""
    if not profile.temporary_url:
        return None
    mark, parts = urlsplit(profile.temporary_url), urlsplit(url)
    path = parts.path if path_of(url) and (mark.query or mark.fragment) else mark.path
    return parts._replace(path=path, query=mark.query, fragment=mark.fragment).geturl()


def new_chat_url(profile: Profile, url: str) -> str | None:
    """Where a new chat starts from `url`; None at an address that the profile does not know."""
    path = path_of(url)
    for pattern, template in profile.new_chat_paths:
        if match := re.fullmatch(pattern, path):
            start = urljoin(profile.url, match.expand(template))
            break
    else:
        pages = ("/", profile.url, profile.temporary_url or "/")
        known = path in map(path_of, pages) or profile.lasting_url(url)
        if profile.conversation_path and not (known or is_provisional(profile, url)):
            return None
        start = profile.url
    return as_temporary(profile, start) if is_temporary(profile, url) else start
