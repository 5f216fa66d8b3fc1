"""Writes the generated parts of docs/: python -m tests.docs.reference"""

import inspect
import re
from collections import Counter
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer

from dual_bridge.cli.app import build_app
from dual_bridge.config.check import as_toml, leaves
from dual_bridge.config.settings import ApiSettings, Settings
from dual_bridge.sites.profile import Profile

DOCS = Path(__file__).parents[2] / "docs"
PAGES = ("configuration.md", "commands.md")
GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines
    )


def values(field):
    shape = field.annotation
    shape = get_args(shape)[0] if get_origin(shape) is tuple else shape
    if get_origin(shape) is Literal:
        return f"Values: {', '.join(f'`{choice}`' for choice in get_args(shape))}."
    bounds = {n: getattr(m, n) for m in field.metadata for n in ("ge", "le") if hasattr(m, n)}
    return "From {ge} to {le}.".format(**bounds) if "le" in bounds else ""


def keys(model):
    rows = []
    for key, field in leaves(model):
        if key != ("name",) and get_origin(field.annotation) is not dict:
            unset = field.is_required() or field.default is None
            default = "" if unset else f"`{as_toml(field.default)}`"
            meaning = f"{field.description or ''} {values(field)}".strip()
            rows.append([f"`{'.'.join(key)}`", default, meaning])
    return table(["Key", "Default", "Meaning"], rows)


def parameter(each):
    value = each.metavar or each.name.upper()
    if each.param_type_name == "argument":
        name = value
    else:
        name = ", ".join(each.opts + each.secondary_opts) + ("" if each.is_flag else f" {value}")
    shown = each.default not in (None, "", (), []) and each.default is not False
    default = f" [default: {each.default}]" if shown and each.show_default else ""
    return [f"`{name}`", f"{each.help or ''}{default}".strip()]


def commands(group, name):
    for word, command in sorted(group.commands.items()):
        if command.hidden:
            continue
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} {word}")
            continue
        rows = [tuple(parameter(each)) for each in command.params if not each.hidden]
        yield f"{name} {word}", inspect.cleandoc(command.help or "").replace("\b\n", ""), rows


def command_sections():
    """An option that three commands or more share is explained once."""
    found = list(commands(typer.main.get_command(build_app()), "dual-bridge"))
    uses = Counter(row for _, _, rows in found for row in rows if row[0].startswith("`--"))
    shared = [row for row, count in uses.items() if count >= 3]
    yield "## Shared options\n\n" + table(["Option", "Meaning"], shared)
    for name, about, rows in found:
        own = [row for row in rows if row not in shared]
        also = ", ".join(f"`{re.search(r'--[a-z-]+', row[0])[0]}`" for row in rows if row in shared)
        parts = [f"## {name}\n", f"{about}\n"]
        parts += [table(["Argument or option", "Meaning"], own)] * bool(own)
        parts += [f"Shared options: {also}.\n"] * bool(also)
        yield "\n".join(parts)


SECTIONS = {
    "settings": lambda: keys(Settings),
    "profile": lambda: keys(Profile),
    "endpoint": lambda: keys(ApiSettings),
    "commands": lambda: "\n".join(command_sections()),
}


def regenerated(text):
    return GENERATED.sub(lambda match: f"{match[1]}\n{SECTIONS[match[2]]()}\n{match[3]}", text)


if __name__ == "__main__":
    for page in PAGES:
        text = regenerated((DOCS / page).read_text("utf-8"))
        (DOCS / page).write_text(text, "utf-8", newline="\n")
