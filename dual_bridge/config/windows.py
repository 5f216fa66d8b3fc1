"""Checking the names given to the windows."""

from dual_bridge.config.config import Config
from dual_bridge.core.errors import config as errors
from dual_bridge.core.limits import MAX_WINDOWS
from dual_bridge.core.phrase import UsageError


def check_windows(config: Config, where: str, count: tuple[int, int] = (1, MAX_WINDOWS)) -> None:
    """`where` says where the names were given; `count` is the least and most that will do."""
    names, (least, most) = config.settings.windows, count
    if not least <= len(names) <= most:
        if least == most:
            raise UsageError(errors.WINDOW_COUNT_EXACT(where=where, count=least))
        raise UsageError(errors.WINDOW_COUNT(where=where, least=least, most=most))
    for name in sorted(config.profiles.keys() & config.settings.apis.keys()):
        raise UsageError(errors.NAME_TAKEN(file=str(config.paths.config_file), name=name))
    given = [(name, where) for name in names]
    given += [(name, f"{config.paths.config_file}: [options]") for name in config.settings.options]
    if all(name in config.profiles for name, _where in given):
        return
    from dual_bridge.config.endpoints import endpoint_names

    known = [*config.profiles, *endpoint_names(config.settings)]
    for name, place in given:
        if name not in known:
            problem = errors.UNKNOWN_WINDOW(where=place, name=f'"{name}"', known=", ".join(known))
            raise UsageError(problem)
