"""What every command does first: settings, flags, language, logs and the demo."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from dual_bridge import __version__
from dual_bridge.config.config import Config
from dual_bridge.config.load import build_config, load_config, with_changes
from dual_bridge.config.logs import start_logs
from dual_bridge.config.paths import Paths
from dual_bridge.config.settings import Settings, debugging_address
from dual_bridge.config.windows import check_windows
from dual_bridge.core.errors import config as errors
from dual_bridge.core.limits import MAX_WINDOWS
from dual_bridge.core.phrase import BridgeError, UsageError
from dual_bridge.i18n import set_language

log = logging.getLogger("bridge")


@contextmanager
def configured(
    *,
    cdp: str | None = None,
    sites: str | None = None,
    demo: bool = False,
    demo_tabs: bool = True,
    no_history: bool = False,
    overrides: Mapping[str, object] | None = None,
    window_count: tuple[int, int] = (1, MAX_WINDOWS),
) -> Iterator[Config]:
    """The configuration of this run. Flags and `overrides` are not saved; None means not given."""
    set_language("auto")  # for errors in the very file that names the language
    if demo and cdp is not None:
        raise UsageError(errors.DEMO_WITH_CDP())
    config = build_config(Settings(), Paths.find()) if demo else load_config()
    set_language(config.settings.ui.language)

    flags = {key: value for key, value in (overrides or {}).items() if value is not None}
    if cdp is not None:
        flags["browser.cdp"] = _address(cdp)
    if sites is not None:
        flags["windows"] = [name for name in re.split(r"[,\s]+", sites) if name]
    if no_history:
        flags["history.enabled"] = False
    config = _with_flags(config, flags)
    where = "--sites" if sites is not None else f"{config.paths.config_file}: windows"
    check_windows(config, where, window_count)

    with ExitStack() as stack:
        if demo:
            from dual_bridge.demo import demo_config

            windows = config.settings.windows
            staged = stack.enter_context(demo_config(windows if demo_tabs else ()))
            config = with_changes(staged, {**flags, "windows": list(windows)})
        set_language(config.settings.ui.language)
        stack.enter_context(start_logs(config))
        log.info("dual-bridge %s, windows %s", __version__, ",".join(config.settings.windows))
        try:
            yield config
        except BridgeError as error:
            log.error("%s", error.problem.code)
            raise


def _with_flags(config: Config, flags: Mapping[str, object]) -> Config:
    """A wrong value is named by its flag, which is its setting's last word."""
    try:
        return with_changes(config, flags)
    except UsageError as error:
        params = error.problem.params
        if error.problem.template != errors.BAD_OPTION.template or params["key"] not in flags:
            raise
        flag = "--" + str(params["key"]).rpartition(".")[2].replace("_", "-")
        raise UsageError(errors.BAD_OPTION(**{**params, "key": flag})) from error


def _address(cdp: str) -> int | str:
    try:
        return debugging_address(cdp)
    except ValueError as error:
        problem = errors.BAD_OPTION(key="--cdp", value=f'"{cdp}"', valid=str(error))
        raise UsageError(problem) from error
