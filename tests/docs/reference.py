"""Writes the generated parts of docs/: python -m tests.docs.reference"""

import inspect
import re
from collections import defaultdict
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer

from dual_bridge.cli.app import build_app
from dual_bridge.config.check import as_toml, leaves
from dual_bridge.config.settings import ApiSettings, Settings
from dual_bridge.sites.control import Control
from dual_bridge.sites.profile import Profile

DOCS = Path(__file__).parents[2] / "docs"
PAGES = ("api.md", "commands.md", "configuration.md", "profiles.md")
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


def default(field):
    unset = field.is_required() or field.default in (None, ())
    return "" if unset else f"`{as_toml(field.default)}`"


def fields(model):
    for key, field in leaves(model):
        if get_origin(field.annotation) is not dict:
            yield f"`{'.'.join(key)}`", field


def meaning(field):
    return f"{field.description} {values(field)}".strip()


def settings():
    rows = [[key, default(field), meaning(field)] for key, field in fields(Settings)]
    return table(["Key", "Default", "Meaning"], rows)


def keys(model, chosen=lambda field: True):
    """For a model in which few keys have a default."""
    rows = [
        [key, meaning(field) + (f" Default: {default(field)}." if default(field) else "")]
        for key, field in fields(model)
        if field is not Profile.model_fields["name"] and chosen(field)
    ]
    return table(["Key", "Meaning"], rows)


def is_selectors(field):
    others = (Profile.model_fields[key] for key in ("file_types", "turn_requests"))
    return field.annotation == tuple[str, ...] and field not in others


def option(each):
    value = "" if each.is_flag else f" {each.metavar or each.name.upper()}"
    shown = each.default not in (None, "", (), []) and each.default is not False
    default = f" [default: {each.default}]" if shown and each.show_default else ""
    return f"`{', '.join(each.opts + each.secondary_opts)}{value}`", f"{each.help}{default}"


def commands(group, name=""):
    """Each command's name, arguments, summary and options."""
    for word, command in sorted(group.commands.items()):
        if command.hidden:
            continue
        if hasattr(command, "commands"):
            yield from commands(command, f"{name}{word} ")
            continue
        shown = [each for each in command.params if not each.hidden]
        arguments = [each for each in shown if each.param_type_name == "argument"]
        yield (
            name + word,
            [each.metavar or each.name.upper() for each in arguments if each.metavar != "-"],
            inspect.cleandoc(command.help).partition("\n\n")[0],
            [option(each) for each in shown if each not in arguments],
        )


def shared_options(found):
    """The options that several commands have, by those commands."""
    takers, groups = defaultdict(list), defaultdict(list)
    for name, _, _, options in found:
        for each in options:
            takers[each].append(name)
    for each, names in takers.items():
        if len(names) > 1:
            groups[tuple(names)].append(each)
    return groups


def command_reference():
    found = list(commands(typer.main.get_command(build_app())))
    groups = shared_options(found)
    shared = {each for options in groups.values() for each in options}
    summaries, own = [], []
    for name, arguments, summary, options in found:
        summaries.append([f"`{' '.join([name, *arguments])}`", summary])
        own += [[f"`{name} {each[0][1:]}", each[1]] for each in options if each not in shared]
    parts = [table(["Command", "Does"], summaries), "## Shared options\n"]
    for names, options in sorted(groups.items(), key=lambda group: -len(group[0])):
        parts.append(f"In {', '.join(f'`{name}`' for name in names)}:\n")
        parts.append("".join(f"- {flag}: {words}\n" for flag, words in options))
    return "\n".join([*parts, "## Options of one command\n", table(["Option", "Meaning"], own)])


SECTIONS = {
    "settings": settings,
    "profile": lambda: keys(Profile, lambda field: not is_selectors(field)),
    "selectors": lambda: keys(Profile, is_selectors),
    "control": lambda: keys(Control),
    "endpoint": lambda: keys(ApiSettings),
    "commands": command_reference,
}


def regenerated(text):
    return GENERATED.sub(lambda match: f"{match[1]}\n{SECTIONS[match[2]]()}\n{match[3]}", text)


if __name__ == "__main__":
    for page in PAGES:
        text = regenerated((DOCS / page).read_text("utf-8"))
        (DOCS / page).write_text(text, "utf-8", newline="\n")
