"""A recipe without a screen. All that can be refused is refused before a tab is touched."""

from collections.abc import Sequence
from pathlib import Path

from dual_bridge.cli.headless import Headless, Work
from dual_bridge.cli.request import read_prompt
from dual_bridge.config.config import Config
from dual_bridge.config.load import with_changes
from dual_bridge.config.recipes import find_recipe
from dual_bridge.config.textfile import decode_argument
from dual_bridge.config.windows import check_windows
from dual_bridge.core.commands import CarryOn, RunRecipe
from dual_bridge.core.errors import recipe as errors
from dual_bridge.core.phrase import UsageError
from dual_bridge.core.recipe_course import Order
from dual_bridge.engine.conversation import load
from dual_bridge.i18n import _
from dual_bridge.store.history import History
from dual_bridge.store.records import SHORT_ID


def starting(
    config: Config,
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

    async def work(headless: Headless) -> bool:
        if not await headless.prepare(recipe.windows, prompt):
            return False
        await headless.command(
            RunRecipe(recipe=recipe_name, text=prompt, variables=variables, fresh=fresh)
        )
        return await _follow(headless)

    return work


def carrying_on(config: Config, conversation_id: str, *, keep_sites: bool) -> tuple[Config, Work]:
    """The windows get the sites that the run had, unless `keep_sites`."""
    with History.of(config) as history:
        stored = load(history, conversation_id)
    if stored is None or not stored.runs:
        raise UsageError(errors.NOTHING_TO_RESUME(id=conversation_id))
    if not keep_sites:
        sites = dict(enumerate(config.settings.windows, 1))
        sites |= {window.number: window.site for window in stored.conversation.windows}
        config = with_changes(config, {"windows": list(sites.values())})
        check_windows(config, "--sites")

    async def work(headless: Headless) -> bool:
        headless.engine.reopen(stored)
        if headless.engine.recipes.last is None:
            raise UsageError(errors.NOTHING_TO_RESUME(id=conversation_id))
        for window in headless.engine.windows.values():
            await window.settled()
        if headless.engine.recipes.current:
            await headless.command(CarryOn())
        return await _follow(headless)

    return config, work


def _assignment(text: str) -> tuple[str, str]:
    key, sign, value = decode_argument(text, "--var").partition("=")
    if not (sign and key.strip()):
        raise UsageError(errors.BAD_ASSIGNMENT(value=f'"{text}"'))
    return key.strip(), value


async def _follow(headless: Headless) -> bool:
    engine = headless.engine
    run = engine.recipes.last
    assert run is not None

    def under_way() -> bool:
        ours = any(each.turn.run_id == run.id and each.turn.step for each in engine.windows.tickets)
        return ours or run.state == "running"

    await headless.until(lambda: not under_way())
    if run.state == "halted" and engine.hub.config.settings.history.enabled:
        command = f"dual-bridge run --carry-on {engine.hub.conversation_id[:SHORT_ID]}"
        headless.printer.say(_("To go on from this step: {command}").format(command=command))
    return run.state == "done"
