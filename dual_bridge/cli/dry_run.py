"""`--dry-run`: what would go to each window, and how."""

from collections.abc import Mapping
from typing import Any, NoReturn

import typer

from dual_bridge.config.config import Config
from dual_bridge.config.context import Context
from dual_bridge.config.fitting import fitted, limits_of
from dual_bridge.core.phrase import Problem
from dual_bridge.core.plain import printable, safe_json
from dual_bridge.core.prompt import FileInfo, Prompt
from dual_bridge.core.routing import page_length
from dual_bridge.i18n import _


def dry_run(
    config: Config, sites: Mapping[int, str], prompt: Prompt, context: Context, as_json: bool
) -> NoReturn:
    """Exits with 1 if a window would refuse the prompt."""
    skipped = [name for names in context.skipped.values() for name in names]
    plans = [_plan(config, window, site, prompt) for window, site in sites.items()]
    if as_json:
        lines = [safe_json({**plan, "skipped": skipped}) for plan in plans]
    else:
        lines = [_file_line(file, _("as text")) for file in prompt.text_files]
        lines += [_file_line(file, _("upload")) for file in prompt.attachments]
        lines += [f"{'':>13}  {_('skipped'):<10} {name}" for name in skipped]
        lines += [*map(_window_line, plans), _("Nothing was sent.")]
    print(printable("\n".join(lines)))
    raise typer.Exit(1 if any(plan["error"] for plan in plans) else 0)


def _plan(config: Config, window: int, site: str, prompt: Prompt) -> dict[str, Any]:
    chat = limits_of(config, site)
    result = fitted(prompt, chat)
    error = result if isinstance(result, Problem) else None
    overflows = isinstance(result, Prompt) and result.text != prompt.text
    ways = [(file, "context-upload" if overflows else "text") for file in prompt.text_files]
    ways += [(file, "upload") for file in prompt.attachments]
    return {
        "window": window,
        "site": site,
        "characters": page_length(prompt.text),
        "limit": chat.max_prompt_chars,
        "files": [{"name": file.name, "size": file.size, "as": way} for file, way in ways],
        "error": error and {"code": error.code, "message": error.message},
    }


def _file_line(file: FileInfo, way: str) -> str:
    return f"{file.size:>11,} B  {way:<10} {file.name}"


def _window_line(plan: dict[str, Any]) -> str:
    name = _("Window {window} ({site})").format(**plan)
    count, limit = f"{plan['characters']:,}", plan["limit"]
    if limit:
        size = _("{count} characters, of at most {limit}.").format(count=count, limit=f"{limit:,}")
    else:
        size = _("{count} characters; no limit is known.").format(count=count)
    if error := plan["error"]:
        return f"{name}: {size} {error['code']}: {error['message']}"
    if any(file["as"] == "context-upload" for file in plan["files"]):
        return f"{name}: {size} {_('The text files would go as one upload.')}"
    return f"{name}: {size}"
