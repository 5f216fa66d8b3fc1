"""The shipped site profiles, with the person's overrides and own sites."""

import difflib
import functools
import tomllib
from collections.abc import Mapping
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
def shipped_profiles() -> dict[str, dict[str, Any]]:
    files = sorted(Path(sites.__file__).parent.glob("*/profile.toml"))
    return {file.parent.name: tomllib.loads(file.read_text("utf-8")) for file in files}


def resolve_profiles(tables: Mapping[str, Mapping[str, Any]], file: str) -> dict[str, Profile]:
    shipped = shipped_profiles()
    profiles = {}
    for name in {**shipped, **tables}:
        at = ("sites", name)
        own = tidy(tables.get(name, {}), Profile, file, at)
        if own.get("name", name) != name:
            near = f"sites.{name}.title"
            raise UsageError(errors.MISSPELT_KEY(file=file, key=f"sites.{name}.name", near=near))
        table = _overridden(shipped[name], own) if name in shipped else _defined(name, own, file)
        profiles[name] = checked(Profile, {**table, "name": name}, file, at)
    return profiles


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
        if near := difflib.get_close_matches(name, shipped_profiles(), 1, cutoff=0.75):
            raise UsageError(errors.MISSPELT_SITE(file=file, name=name, near=near[0]))
        raise UsageError(errors.MISSING_KEY(file=file, key=f"sites.{name}.url", valid=_URL_EXAMPLE))
    if own.get("capture") == "network":
        raise UsageError(errors.NO_DECODER(file=file, key=f"sites.{name}.capture"))
    return {"title": name, **own}
