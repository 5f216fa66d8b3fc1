"""What the person lets an agent use: which chats, which files, and which recipes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dual_bridge.config.config import Config
from dual_bridge.config.context import Context
from dual_bridge.config.endpoints import endpoint_title
from dual_bridge.config.load import load_config
from dual_bridge.config.recipes import Entry, list_recipes
from dual_bridge.core.errors import mcp as errors
from dual_bridge.core.errors import recipe as recipe_errors
from dual_bridge.core.phrase import UsageError


@dataclass(frozen=True)
class Offer:
    config: Config
    sites: tuple[str, ...]
    root: Path
    reads_files: bool

    @classmethod
    def of(cls, config: Config, root: Path | None, *, only_windows: bool) -> Self:
        """An API costs money, so a preset that the settings do not name is not offered."""
        settings = config.settings
        more = () if only_windows else (*config.profiles, *settings.apis)
        folder = (root or Path()).resolve()
        if not folder.is_dir():
            raise UsageError(errors.BAD_ROOT(folder=str(root)))
        # Desktop programs start their servers in such places.
        too_wide = folder == folder.parent or Path.home().resolve().is_relative_to(folder)
        sites = tuple(dict.fromkeys([*settings.windows, *more]))
        return cls(config, sites, folder, root is not None or not too_wide)

    def checked_sites(self, given: Sequence[str]) -> list[str]:
        names = " ".join(given).replace(",", " ").lower().split()
        for name in names:
            if name not in self.sites:
                raise UsageError(errors.UNKNOWN_SITE(name=f'"{name}"', known=", ".join(self.sites)))
        return names

    def read(self, files: Sequence[str], exclude: Sequence[str]) -> Context:
        if files and not self.reads_files:
            raise UsageError(errors.NO_ROOT(folder=str(self.root)))
        return Context(exclude, root=self.root).add(files)

    def checked_recipe(self, given: str) -> str:
        """Only a listed name, and never a path: the agent could have written that file."""
        name, known = given.strip().lower(), [entry.name for entry in self._recipes()]
        if name not in known:
            problem = recipe_errors.UNKNOWN_RECIPE(name=f'"{given}"', names=", ".join(known))
            raise UsageError(problem)
        if not self._has_consent():
            raise UsageError(errors.CONSENT_REQUIRED())
        return name

    def describe(self) -> str:
        lines = ["Sites (a login shows only when one is asked):", *map(self._site, self.sites)]
        lines += ["", "Recipes:" if self._has_consent() else "Recipes (the person has not agreed):"]
        for entry in self._recipes():
            if recipe := entry.recipe:
                names = f" Variables: {', '.join(recipe.variables)}." * bool(recipe.variables)
                lines.append(f"- {entry.name}: {recipe.description}{names}")
        files = f"from {self.root}" if self.reads_files else "none; the server has no --root"
        return "\n".join([*lines, "", f"Files: {files}"])

    def _site(self, name: str) -> str:
        facts = ["default"] * (name in self.config.settings.windows)
        if (profile := self.config.profiles.get(name)) is None:
            return f"- {name}: {', '.join([endpoint_title(name), 'an API', *facts])}"
        facts += ["takes images and PDFs"] * bool(profile.file_input)
        if profile.max_prompt_chars:
            facts.append(f"up to {profile.max_prompt_chars:,} characters")
        return f"- {name}: {', '.join([profile.title, *facts])}"

    def _recipes(self) -> list[Entry]:
        return [each for each in list_recipes(self.config.paths) if not each.name.endswith(".toml")]

    def _has_consent(self) -> bool:
        """From the file, where the person may have given or withdrawn it since we started."""
        return self.config.demo or load_config(self.config.paths).settings.relay.consent
