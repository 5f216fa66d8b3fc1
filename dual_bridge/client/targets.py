"""From the names that a person gives to windows: which to write to, and each one's options."""

import re
from collections.abc import Iterable, Mapping, Sequence

from dual_bridge.config.config import Config
from dual_bridge.config.load import with_changes
from dual_bridge.config.windows import check_windows
from dual_bridge.core.errors import jobs as job_errors
from dual_bridge.core.errors import prompt as errors
from dual_bridge.core.errors import relay as relay_errors
from dual_bridge.core.errors import window as window_errors
from dual_bridge.core.phrase import BridgeError, UsageError
from dual_bridge.core.prompt import Options
from dual_bridge.core.roles import checked_roles
from dual_bridge.store.history import LAST, History
from dual_bridge.store.records import Conversation

Target = int | str  # a window's number, or its site's name
To = Target | Sequence[Target] | None


def names_in(to: To) -> list[str]:
    """None, "both" and "all" name nothing in particular."""
    given = [] if to is None else [to] if isinstance(to, int | str) else to
    names = [name for each in given for name in re.split(r"[,\s]+", str(each).strip().lower())]
    if to is not None and not any(names):
        raise UsageError(errors.BAD_TARGET(value='""', sites="-"))
    return [] if {"both", "all"} & set(names) else list(filter(None, names))


def windows_named(to: To, sites: Mapping[int, str]) -> tuple[int, ...]:
    """A site's name stands for the first window that has it."""
    numbers = []
    for name in names_in(to):
        if re.fullmatch("[0-9]{1,4}", name):
            if int(name) not in sites:
                raise UsageError(errors.NO_SUCH_WINDOW(window=name))
            numbers.append(int(name))
        elif name in sites.values():
            numbers.append(min(number for number in sites if sites[number] == name))
        else:
            known = ", ".join(dict.fromkeys(sites.values()))
            raise UsageError(errors.BAD_TARGET(value=f'"{name}"', sites=known))
    return tuple(sorted(set(numbers) or sites))


def sites_of(config: Config) -> dict[int, str]:
    return dict(enumerate(config.settings.windows, 1))


def with_sites(config: Config, sites: Sequence[str], where: str) -> Config:
    config = with_changes(config, {"windows": list(sites)})
    check_windows(config, where)
    return config


def options_by_window(
    model: str | Mapping[Target, str] | None, common: Options, sites: Mapping[int, str]
) -> dict[int, Options]:
    """`model` is for all windows, or given by window or site, with "" for the rest."""
    given = {"": model} if isinstance(model, str) else model or {}
    by_name = {str(name).strip().lower(): value for name, value in given.items()}
    for name in filter(None, by_name):
        windows_named(name, sites)
    return {
        number: common.model_copy(
            update={"model": by_name.get(str(number)) or by_name.get(site) or by_name.get("")}
        )
        for number, site in sites.items()
    }


def roles_by_window(
    given: Iterable[tuple[Target | None, str]], sites: Mapping[int, str]
) -> dict[int, str]:
    """Those that name no window go, in order, to the windows that are left."""
    roles, unnamed = {}, []
    for target, role in given:
        if target is None:
            unnamed.append(role)
        for window in () if target is None else windows_named(target, sites):
            if window in roles:
                raise UsageError(relay_errors.TWO_ROLES(window=window))
            roles[window] = role
    free = [window for window in sites if window not in roles]
    if len(unnamed) > len(free):
        raise UsageError(relay_errors.TOO_MANY_ROLES(count=len(sites)))
    return checked_roles(roles | dict(zip(free, unnamed, strict=False)))


def to_continue(history: History, name: str) -> Conversation:
    """The stored conversation that a prompt can be added to."""
    stored = history.conversation(name)
    if name.strip().lower() == LAST and not stored.running:
        # A send that never left is no conversation to go on in.
        if (latest := history.latest(("chat", "relay", "recipe", "compare"), sent=True)) is None:
            raise BridgeError(window_errors.NOTHING_STORED())
        stored = latest
    if stored.running:
        raise BridgeError(job_errors.STILL_RUNNING(id=stored.short_id))
    return stored


def with_stored_sites(config: Config, stored: Conversation) -> Config:
    """Each window gets the site that it had. One that took no part only keeps the numbering."""
    sites = sites_of(config) | {window.number: window.site for window in stored.windows}
    filled = [sites.get(number, sites[max(sites)]) for number in range(1, max(sites) + 1)]
    return with_sites(config, filled, stored.short_id)
