"""What the person asks a command for: the prompt, its windows and options, and consent."""

import os
import re
import select
import stat
import sys
from collections.abc import Mapping, Sequence

from dual_bridge.cli.prompt_flags import PromptFlags
from dual_bridge.cli.question import agrees
from dual_bridge.client import targets
from dual_bridge.config.config import Config
from dual_bridge.config.context import Context
from dual_bridge.config.load import with_changes
from dual_bridge.config.textfile import decode_argument, read_stdin
from dual_bridge.core.errors import files as file_errors
from dual_bridge.core.errors import relay as relay_errors
from dual_bridge.core.notes import files as notes
from dual_bridge.core.phrase import UsageError
from dual_bridge.core.plain import printable
from dual_bridge.core.prompt import Options, Prompt
from dual_bridge.core.routing import check_prompt, is_blank
from dual_bridge.i18n import _


def read_context(flags: PromptFlags, *, piped: bool = False) -> Context:
    """The files of `--file`, after standard input if `piped` or if - is among them."""
    paths = [path for path in flags.files or () if str(path) != "-"]
    context = Context(flags.exclude or (), flags.encoding)
    if piped or len(paths) < len(flags.files or ()):
        if is_blank(text := read_stdin(flags.encoding)):
            raise UsageError(file_errors.EMPTY_PIPE())
        context.add_piped(text)
    for note in context.add(paths).notes:
        print(printable(note.message), file=sys.stderr)
    return context


def check_files(flags: PromptFlags) -> None:
    """Refuse a wrong `--file` before a screen opens, while its error can be read."""
    Context(flags.exclude or (), flags.encoding).add(flags.files or ()).prompt("")


def read_prompt(text: str, dash: str | None, flags: PromptFlags) -> tuple[Prompt, Context]:
    """`dash` is what follows the text on the command line."""
    if dash not in (None, "-"):
        raise UsageError(file_errors.SECOND_TEXT(text=f'"{dash}"'))
    uses = [text, dash, *map(str, flags.files or ())].count("-")
    if uses > 1:
        raise UsageError(file_errors.PIPE_TWICE())
    encoding = flags.encoding
    words = read_stdin(encoding) if text == "-" else decode_argument(text, "TEXT", encoding)
    context = read_context(flags, piped=dash == "-")
    prompt = context.prompt(words)
    check_prompt(prompt.text)
    if not uses and _is_piped():
        print(notes.PIPE_NOT_SENT().message, file=sys.stderr)
    return prompt, context


def prompt_to_send(
    config: Config,
    sites: Mapping[int, str],
    text: str,
    dash: str | None,
    flags: PromptFlags,
    as_json: bool,
) -> Prompt:
    """With `--dry-run`, the command ends here, having listed what would go to `sites`."""
    prompt, context = read_prompt(text, dash, flags)
    if flags.dry_run:
        from dual_bridge.cli.dry_run import dry_run

        dry_run(config, sites, prompt, context, as_json)
    return prompt


def _is_piped() -> bool:
    """Without reading it: a script may share its standard input with us."""
    try:
        status = os.fstat(descriptor := sys.stdin.fileno())
    except (AttributeError, OSError, ValueError):
        return False
    if not stat.S_ISFIFO(status.st_mode):
        return stat.S_ISREG(status.st_mode) and status.st_size > 0
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        try:
            _winapi.PeekNamedPipe(msvcrt.get_osfhandle(descriptor))
        except OSError:  # closed, and empty
            return False
        return True
    (pipe := select.poll()).register(descriptor, select.POLLIN)
    return pipe.poll(0) != [(descriptor, select.POLLHUP)]  # closed, and empty


def options_of(flags: PromptFlags, sites: Mapping[int, str]) -> dict[int, Options]:
    models: dict[targets.Target, str] = {}
    for given in flags.models or ():
        site, _sign, name = decode_argument(given, "--model").rpartition("=")
        if not name.strip() or site in models:
            raise UsageError(file_errors.BAD_MODEL(value=f'"{given}"'))
        models[site] = name.strip()
    common = Options(effort=flags.effort, search=flags.search, temporary=flags.temporary or None)
    return targets.options_by_window(models, common, sites)


def relay_settings(
    max_iterations: int | None, debounce_ms: int | None, stop_phrase: str | None = None
) -> dict[str, object]:
    return {
        "relay.max_iterations": max_iterations,
        "relay.debounce_ms": debounce_ms,
        "relay.stop_phrase": stop_phrase and decode_argument(stop_phrase, "--stop-phrase"),
    }


def roles_of(flags: Sequence[str], sites: Mapping[int, str]) -> dict[int, str]:
    """Only a single word before `=` names a window, since a typed role may hold one too."""
    pairs: list[tuple[targets.Target | None, str]] = []
    for text in (decode_argument(flag, "--role") for flag in flags):
        named = re.fullmatch(r"\s*([\w.-]+)\s*=(.*)", text, re.DOTALL)
        pairs.append((named[1], named[2]) if named else (None, text))
    return targets.roles_by_window(pairs, sites)


def with_targets(config: Config, to: str | None) -> Config:
    """A site that `--to` names, and that no window has, gets a window after the others."""
    from dual_bridge.config.endpoints import endpoint_names

    windows, known = config.settings.windows, {*config.profiles, *endpoint_names(config.settings)}
    more = [name for name in dict.fromkeys(targets.names_in(to)) if name in known - {*windows}]
    return targets.with_sites(config, [*windows, *more], "--to") if more else config


def with_consent(config: Config, yes: bool) -> Config:
    """Consent for this run: remembered, given by `--yes`, or asked for on a terminal."""
    if not (yes or config.settings.relay.consent):
        question = _("Answers will pass from one provider to the other. Go on?")
        if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            raise UsageError(relay_errors.CONSENT_REQUIRED())
        if not agrees(question):
            raise UsageError(relay_errors.CONSENT_REQUIRED())
    return with_changes(config, {"relay.consent": True})
