"""What the person asks a headless command for: the text, its targets, and consent."""

import sys
from collections.abc import Sequence
from pathlib import Path

from dual_bridge.cli.question import agrees
from dual_bridge.config.config import Config
from dual_bridge.config.load import with_changes
from dual_bridge.config.textfile import decode_argument, read_stdin, with_files
from dual_bridge.core.errors import prompt as errors
from dual_bridge.core.errors import relay as relay_errors
from dual_bridge.core.phrase import UsageError
from dual_bridge.core.routing import check_prompt
from dual_bridge.i18n import _


def read_prompt(text: str, files: Sequence[Path] | None) -> str:
    prompt = read_stdin() if text == "-" else decode_argument(text, "TEXT")
    prompt = with_files(prompt, files) if files else prompt
    check_prompt(prompt)
    return prompt


def targets_named(to: str, config: Config) -> tuple[int, ...]:
    windows = tuple(range(1, len(config.settings.windows) + 1))
    if to.lower() in ("both", "all"):
        return windows
    if not (to.isascii() and to.isdigit() and len(to) == 1):
        raise UsageError(errors.BAD_TARGET(value=f'"{to}"'))
    if int(to) not in windows:
        raise UsageError(errors.NO_SUCH_WINDOW(window=to))
    return (int(to),)


def with_consent(config: Config, yes: bool) -> Config:
    """Consent for this run: remembered, given by `--yes`, or asked for on a terminal."""
    if not (yes or config.settings.relay.consent):
        question = _("Answers will pass from one provider to the other. Go on?")
        if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            raise UsageError(relay_errors.CONSENT_REQUIRED())
        if not agrees(question):
            raise UsageError(relay_errors.CONSENT_REQUIRED())
    return with_changes(config, {"relay.consent": True})
