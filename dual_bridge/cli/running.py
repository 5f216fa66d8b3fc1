"""A recipe without a screen. All that can be refused is refused before a tab is touched."""

from collections.abc import Mapping, Sequence

from dual_bridge.cli.printer import Printer
from dual_bridge.client import targets
from dual_bridge.client.results import RunResult
from dual_bridge.client.session import SessionClient
from dual_bridge.config.config import Config
from dual_bridge.config.recipes import windows_needed
from dual_bridge.config.textfile import decode_argument
from dual_bridge.core.errors import recipe as errors
from dual_bridge.core.errors.jobs import STILL_RUNNING
from dual_bridge.core.phrase import BridgeError, UsageError
from dual_bridge.core.prompt import Prompt
from dual_bridge.store.history import History


def checked_recipe(
    config: Config, name: str, assignments: Sequence[str]
) -> tuple[dict[str, str], tuple[int, ...]]:
    """Its variables, and the windows that it uses."""
    variables = dict(map(_assignment, assignments))
    return variables, windows_needed(config, name, variables)


def halted_run(config: Config, name: str, keep_sites: bool) -> tuple[Config, str]:
    """Its conversation's id. The windows get the sites that the run had, unless `keep_sites`."""
    with History.of(config) as history:
        stored = history.conversation(name)
        if stored.running:
            raise BridgeError(STILL_RUNNING(id=stored.short_id))
        if not history.runs(stored.id):
            raise UsageError(errors.NOTHING_TO_RESUME(id=name))
    return config if keep_sites else targets.with_stored_sites(config, stored), stored.id


async def starting(
    recipe: str,
    prompt: Prompt,
    variables: Mapping[str, str],
    new: bool,
    session: SessionClient,
    printer: Printer,
) -> bool:
    return _ended(await session.run(recipe, prompt, variables=variables, new=new), session, printer)


async def carrying_on(name: str, session: SessionClient, printer: Printer) -> bool:
    if (run := session.engine.last_run) is None:
        raise UsageError(errors.NOTHING_TO_RESUME(id=name))
    await session.engine.ready()
    if run.active:
        await session.engine.carry_on()
    return _ended(await session.result_of(run), session, printer)


def _assignment(text: str) -> tuple[str, str]:
    key, sign, value = decode_argument(text, "--var").partition("=")
    if not (sign and key.strip()):
        raise UsageError(errors.BAD_ASSIGNMENT(value=f'"{text}"'))
    return key.strip(), value


def _ended(run: RunResult, session: SessionClient, printer: Printer) -> bool:
    if run.state == "halted" and session.engine.config.settings.history.enabled:
        printer.offer_to_carry_on(run.conversation_id)
    if run.state == "done":
        printer.excuse_failed_steps()
    return run.state == "done"
