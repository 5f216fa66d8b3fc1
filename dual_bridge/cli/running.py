"""A recipe without a screen. All that can be refused is refused before a tab is touched."""

from collections.abc import Sequence
from pathlib import Path

from dual_bridge.cli.headless import Work
from dual_bridge.cli.printer import Printer
from dual_bridge.cli.request import read_prompt
from dual_bridge.config.config import Config
from dual_bridge.config.load import with_changes
from dual_bridge.config.recipes import find_recipe
from dual_bridge.config.textfile import decode_argument
from dual_bridge.config.windows import check_windows
from dual_bridge.core.errors import recipe as errors
from dual_bridge.core.phrase import UsageError
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.recipe_course import Order
from dual_bridge.engine import Run, Session
from dual_bridge.i18n import _
from dual_bridge.store.history import History
from dual_bridge.store.records import SHORT_ID


def starting(
    config: Config,
    printer: Printer,
    recipe_name: str,
    text: str,
    files: Sequence[Path] | None,
    assignments: Sequence[str] | None,
    fresh: bool,
) -> Work:
    name, recipe = find_recipe(recipe_name, config.paths, len(config.settings.windows))
    variables = dict(map(_assignment, assignments or ()))
    needed = Order.of(name, recipe, "", variables).fewest_forwards
    if needed > (limit := config.settings.relay.max_iterations):
        raise UsageError(errors.OVER_THE_LIMIT(needed=needed, limit=limit))
    prompt = read_prompt(text, files)

    async def work(session: Session) -> bool:
        run = await session.run_recipe(recipe_name, Prompt(text=prompt), variables, fresh=fresh)
        return await _follow(session, run, printer)

    return work


def carrying_on(
    config: Config, printer: Printer, conversation_id: str, keep_sites: bool
) -> tuple[Config, Work]:
    """The windows get the sites that the run had, unless `keep_sites`."""
    with History.of(config) as history:
        stored = history.conversation(conversation_id)
        if not history.runs(stored.id):
            raise UsageError(errors.NOTHING_TO_RESUME(id=conversation_id))
    if not keep_sites:
        sites = dict(enumerate(config.settings.windows, 1))
        sites |= {window.number: window.site for window in stored.windows}
        config = with_changes(config, {"windows": list(sites.values())})
        check_windows(config, "--sites")

    async def work(session: Session) -> bool:
        if (run := session.last_run) is None:
            raise UsageError(errors.NOTHING_TO_RESUME(id=conversation_id))
        await session.ready()
        if run.active:
            await session.carry_on()
        return await _follow(session, run, printer)

    return config, work


def _assignment(text: str) -> tuple[str, str]:
    key, sign, value = decode_argument(text, "--var").partition("=")
    if not (sign and key.strip()):
        raise UsageError(errors.BAD_ASSIGNMENT(value=f'"{text}"'))
    return key.strip(), value


async def _follow(session: Session, run: Run, printer: Printer) -> bool:
    if await run.wait() == "halted" and session.config.settings.history.enabled:
        command = f"dual-bridge run --carry-on {session.conversation.id[:SHORT_ID]}"
        printer.say(_("To go on from this step: {command}").format(command=command))
    return run.state == "done"
