"""`serve` in a terminal: what it says at the start and after each request, until a signal."""

import time
from collections.abc import Sequence
from contextlib import suppress

import trio

from dual_bridge.config.attachments import remove_abandoned_folders
from dual_bridge.config.config import Config
from dual_bridge.config.signals import ending_signals
from dual_bridge.core.errors import serve as errors
from dual_bridge.core.phrase import Problem, UsageError
from dual_bridge.core.plain import printable
from dual_bridge.i18n import _, ngettext
from dual_bridge.provider.job import Job
from dual_bridge.provider.state import State
from dual_bridge.server.models import Models
from dual_bridge.server.run import listen, serving
from dual_bridge.server.token import find_token


def serve(config: Config, sites: Sequence[str]) -> int:
    """Returns the exit status, as a shell gives it for the signal."""
    for name in sites:
        if name not in config.profiles:
            raise UsageError(errors.NOT_A_SITE(name=name))
    models = Models({name: config.profiles[name] for name in sites})
    token, kept_in = find_token(config.paths)
    State(config.paths).read()
    remove_abandoned_folders()

    async def until_signal() -> int:
        with (
            listen(config.settings.serve.port) as listener,
            trio.open_signal_receiver(*ending_signals()) as signals,
        ):
            async with serving(listener, config, models, token, _report) as url:
                _say(_("Serving on {url}").format(url=url))
                _say(_("Models: {models}").format(models=", ".join(models.sites)))
                _say(_("Bearer token: in {place}").format(place=kept_in))
                _say(_("Tool calls are taught by prompt, and run by the caller. Ctrl+C ends it."))
                return 128 + await anext(signals)

    return trio.run(until_signal)


def _report(job: Job) -> None:
    result = job.result
    if isinstance(result, Problem):
        words = f"{result.code}: {result.message}"
    elif result is not None:
        count = len(result.text)
        words = ngettext(
            "answered with {count} character.", "answered with {count} characters.", count
        ).format(count=count)
        if result.calls:
            words = _("called {names}.").format(names=", ".join(c.name for c in result.calls))
        words = " ".join([words, *(note.message for note in result.notes)])
    else:
        return
    _say(f"{time.strftime('%H:%M:%S')} {job.site}: {words}")


def _say(line: str) -> None:
    with suppress(OSError):  # a closed terminal is no reason to fail a caller
        print(printable(line), flush=True)
