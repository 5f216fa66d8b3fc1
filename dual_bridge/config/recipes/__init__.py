"""The built-in recipes and the person's own. A file's name is its recipe's."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dual_bridge.config.config import Config
from dual_bridge.config.paths import Paths
from dual_bridge.config.textfile import read_toml
from dual_bridge.core.errors import recipe as errors
from dual_bridge.core.phrase import BridgeError, Problem, UsageError
from dual_bridge.core.recipe import Recipe
from dual_bridge.core.recipe_check import read_recipe, step_named
from dual_bridge.core.recipe_course import Order

BUILT_IN = Path(__file__).with_name("builtin")


@dataclass(frozen=True)
class Entry:
    """It has either a `recipe` or a `problem`."""

    name: str
    origin: Path
    recipe: Recipe | None = None
    problem: Problem | None = None

    @property
    def built_in(self) -> bool:
        return self.origin.parent == BUILT_IN


def list_recipes(paths: Paths) -> list[Entry]:
    """The person's own take the place of built-in ones with the same name."""
    return [read_entry(file) for file in _files(paths).values()]


def read_entry(file: Path) -> Entry:
    try:
        return Entry(file.stem.lower(), file, read_recipe(read_toml(file), str(file)))
    except BridgeError as error:
        return Entry(file.stem.lower(), file, problem=error.problem)


def locate(name: str, paths: Paths) -> Path:
    """By its name, or by the path of its file."""
    files = _files(paths)
    if name.lower().endswith(".toml"):
        return Path(name).expanduser()
    if name.lower() not in files:
        raise UsageError(errors.UNKNOWN_RECIPE(name=f'"{name}"', names=", ".join(files)))
    return files[name.lower()]


def find_recipe(name: str, paths: Paths, windows: int) -> tuple[str, Recipe]:
    """A recipe that can run in this many windows, and its proper name."""
    file = locate(name, paths)
    recipe = read_recipe(read_toml(file), str(file))
    for step in recipe.steps:
        if step.window > windows:
            where = step_named(step.id)
            raise UsageError(errors.NO_SUCH_WINDOW(file=str(file), where=where, window=step.window))
    return file.stem.lower(), recipe


def windows_needed(config: Config, name: str, variables: Mapping[str, str]) -> tuple[int, ...]:
    """All that can be refused about a run is refused here, before a tab is touched."""
    name, recipe = find_recipe(name, config.paths, len(config.settings.windows))
    order = Order.of(name, recipe, "", variables, len(config.settings.windows))
    if (needed := order.fewest_forwards) > (limit := order.limit(config.settings.relay.rules)):
        raise UsageError(errors.OVER_THE_LIMIT(needed=needed, limit=limit))
    return order.windows


def _files(paths: Paths) -> dict[str, Path]:
    files = (file for folder in (BUILT_IN, paths.recipes_dir) for file in sorted(folder.glob("*")))
    return {
        file.stem.lower(): file
        for file in files
        if file.suffix.lower() == ".toml" and not file.name.startswith(".")
    }
