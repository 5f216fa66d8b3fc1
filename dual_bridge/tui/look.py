"""The themes, and the styles of text that is drawn line by line."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from rich.style import Style
from textual.app import App
from textual.theme import BUILTIN_THEMES, Theme

THEMES = {
    "dark": Theme(
        name="dark",
        primary="#7aa2f7",
        secondary="#bb9af7",
        accent="#7dcfff",
        success="#9ece6a",
        warning="#e0af68",
        error="#f7768e",
        foreground="#d5d9e5",
        background="#16181f",
        surface="#20232d",
        panel="#2a2e3b",
        variables={"quiet": "#8b92a8", "edge": "#414760"},
    ),
    "light": Theme(
        name="light",
        dark=False,
        primary="#2456c4",
        secondary="#7a3fc0",
        accent="#0b6e8a",
        success="#2c7230",
        warning="#8f5a00",
        error="#c0263f",
        foreground="#22252e",
        background="#fcfcfd",
        surface="#eff0f4",
        panel="#e0e3ea",
        variables={"quiet": "#60677a", "edge": "#b4bac9"},
    ),
    # For NO_COLOR: the terminal's own colours, so that emphasis must come from weight and shape.
    "plain": replace(
        BUILTIN_THEMES["ansi-dark"],
        name="plain",
        variables={
            **BUILTIN_THEMES["ansi-dark"].variables,
            "quiet": "ansi_default",
            "edge": "ansi_default",
            "block-cursor-text-style": "reverse",
            "block-cursor-blurred-text-style": "reverse",
            "input-cursor-text-style": "reverse",
            "button-focus-text-style": "bold reverse",
        },
    ),
}


def _in_eight_colours(name: str, *, edge: str, primary: str) -> Theme:
    """The nearest colour to a usual edge is the background's, or a bright one that shows as it."""
    theme = THEMES[name]
    variables = {**theme.variables, "edge": edge}
    return replace(theme, name=f"{name}-8", primary=primary, variables=variables)


THEMES["dark-8"] = _in_eight_colours("dark", edge="#aaaaaa", primary="#00aaaa")
THEMES["light-8"] = _in_eight_colours("light", edge="#000000", primary="#0000aa")


@dataclass(frozen=True)
class Look:
    quiet: Style
    edge: Style
    user: Style
    relay: Style
    model: Style
    warning: Style
    error: Style
    accent: Style
    code: Style

    def speaker(self, window: int) -> Style:
        colours = (self.model, self.warning, self.accent, self.relay)
        return colours[(window - 1) % len(colours)]


@cache
def look_named(name: str) -> Look:
    if name == "plain":
        none, dim = Style(), Style(dim=True)
        return Look(dim, dim, none, none, none, none, none, none, none)
    theme = THEMES.get(name, THEMES["dark"])
    return Look(
        quiet=Style(color=theme.variables["quiet"]),
        edge=Style(color=theme.variables["edge"]),
        user=Style(color=theme.primary),
        relay=Style(color=theme.secondary),
        model=Style(color=theme.success),
        warning=Style(color=theme.warning),
        error=Style(color=theme.error),
        accent=Style(color=theme.accent),
        code=Style(bgcolor=theme.surface),
    )


def look_of(app: App[Any]) -> Look:
    return look_named(app.theme)
