"""The shipped site profiles, with the person's overrides and own sites."""

import difflib
import functools
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dual_bridge import sites
from dual_bridge.config.check import check_name, checked, tidy
from dual_bridge.core.errors import config as errors
from dual_bridge.core.phrase import UsageError
from dual_bridge.sites.profile import Profile, origin_of

_URL_EXAMPLE = '"http://127.0.0.1:8001"'


@functools.cache
def _shipped_files() -> dict[str, Path]:
    files = sorted(Path(sites.__file__).parent.glob("*/profile.toml"))
    return {file.parent.name: file for file in files}


@functools.cache
def _shipped(name: str) -> dict[str, Any]:
    return tomllib.loads(_shipped_files()[name].read_text("utf-8"))


def shipped_profiles() -> dict[str, dict[str, Any]]:
    return {name: _shipped(name) for name in _shipped_files()}


class _Profiles(Mapping[str, Profile]):
    """A profile that the person has not changed is read at its first use; most runs need two."""

    def __init__(self, changed: dict[str, Profile]) -> None:
        self._profiles: dict[str, Profile | None] = {**dict.fromkeys(_shipped_files()), **changed}

    def __getitem__(self, name: str) -> Profile:
        profile = self._profiles[name] or _resolved(name, {}, str(_shipped_files()[name]))
        self._profiles[name] = profile
        return profile

    def __contains__(self, name: object) -> bool:
        return name in self._profiles

    def __iter__(self) -> Iterator[str]:
        return iter(self._profiles)

    def __len__(self) -> int:
        return len(self._profiles)


def resolve_profiles(tables: Mapping[str, Mapping[str, Any]], file: str) -> Mapping[str, Profile]:
    return _Profiles({name: _resolved(name, table, file) for name, table in tables.items()})


def _resolved(name: str, given: Mapping[str, Any], file: str) -> Profile:
    at = ("sites", name)
    own = tidy(given, Profile, file, at)
    if own.get("name", name) != name:
        near = f"sites.{name}.title"
        raise UsageError(errors.MISSPELT_KEY(file=file, key=f"sites.{name}.name", near=near))
    is_shipped = name in _shipped_files()
    table = _overridden(_shipped(name), own) if is_shipped else _defined(name, own, file)
    return checked(Profile, {**table, "name": name}, file, at)


def _overridden(shipped: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    table = {**shipped, **own}
    url = own.get("url")
    if isinstance(url, str) and (origin := origin_of(url)):
        if origin != origin_of(shipped["url"]):
            table["other_origins"] = own.get("other_origins", ())
        given = urlsplit(url)
        if given.path in ("", "/") and not given.query and not given.fragment:
            table["url"] = origin + urlsplit(shipped["url"])._replace(scheme="", netloc="").geturl()
    return table


def _defined(name: str, own: Mapping[str, Any], file: str) -> dict[str, Any]:
    check_name(name, "sites", file)
    if "url" not in own:
        if near := difflib.get_close_matches(name, _shipped_files(), 1, cutoff=0.75):
            raise UsageError(errors.MISSPELT_SITE(file=file, name=name, near=near[0]))
        raise UsageError(errors.MISSING_KEY(file=file, key=f"sites.{name}.url", valid=_URL_EXAMPLE))
    if own.get("capture") == "network":
        raise UsageError(errors.NO_DECODER(file=file, key=f"sites.{name}.capture"))
    return {"title": name, **own}
