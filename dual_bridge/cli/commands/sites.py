"""`dual-bridge sites`: the sites that the bridge knows, and what that knowledge rests on."""

import json
from typing import TYPE_CHECKING

import typer

from dual_bridge.cli.options import Json

if TYPE_CHECKING:
    from dual_bridge.config.config import Config

app = typer.Typer()


@app.command()
def sites(as_json: Json = False) -> None:
    """List the sites, and the evidence that each rests on. None is checked live."""
    from dual_bridge.cli.startup import configured
    from dual_bridge.core.plain import printable

    with configured() as config:
        for line in _json_lines(config) if as_json else _listing(config):
            print(printable(line))


def _own_keys(config: "Config", name: str) -> list[str]:
    return sorted(config.settings.sites.get(name, ()))


def _json_lines(config: "Config") -> list[str]:
    return [
        json.dumps(
            {
                "name": name,
                "title": profile.title,
                "url": profile.url,
                "capture": profile.capture,
                "evidence": profile.evidence,
                "checked_live": False,
                "overridden": _own_keys(config, name),
            }
        )
        for name, profile in config.profiles.items()
    ]


def _listing(config: "Config") -> list[str]:
    import shutil
    import textwrap

    from dual_bridge.config.endpoints import endpoint_names
    from dual_bridge.i18n import _

    def wrapped(text: str, indent: str = "") -> list[str]:
        width = max(40, shutil.get_terminal_size((100, 0)).columns)
        return textwrap.wrap(
            text, width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
        )

    lines, indent = [], " " * (max(map(len, config.profiles)) + 2)
    for name, profile in config.profiles.items():
        read = (
            _("read from the network") if profile.capture == "network" else _("read from the page")
        )
        lines.append(f"{name:{len(indent)}}{profile.title}, {profile.url}, {read}")
        lines += wrapped(_("Evidence: {evidence}").format(evidence=_(profile.evidence)), indent)
        if keys := _own_keys(config, name):
            lines += wrapped(_("Set in config.toml: {keys}").format(keys=", ".join(keys)), indent)
    live = _(
        "None is checked live: a site may have changed since. `dual-bridge doctor` tests yours."
    )
    apis = _("API endpoints, which can stand in for any site: {names}")
    names = ", ".join(endpoint_names(config.settings))
    return [*lines, "", *wrapped(live), *wrapped(apis.format(names=names))]
