"""The doctor's findings, as a table or as JSON lines."""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterator

from dual_bridge.core.plain import printable
from dual_bridge.doctor.findings import Findings, Subject, Verdict
from dual_bridge.i18n import N_, _

_SUBJECTS: dict[Subject, str] = {
    "browser": N_("Browser"),
    "tab": N_("Tab"),
    "login": N_("Login"),
    "selectors": N_("Selectors"),
    "composer": N_("Composer"),
    "send": N_("Send"),
    "stop": N_("Stop"),
    "reading": N_("Page reading"),
    "options": N_("Options"),
    "uploads": N_("Uploads"),
    "api": N_("API"),
    "turn": N_("Test turn"),
    "agreement": N_("Stream"),
}
_VERDICTS: dict[Verdict, str] = {
    "ok": N_("ok"),
    "warning": N_("warning"),
    "failed": N_("FAILED"),
    "unseen": N_("not seen"),
}


def json_lines(windows: list[Findings]) -> Iterator[str]:
    for findings in windows:
        for subject, found in findings.found.items():
            place = {"window": findings.window, "site": findings.site, "check": subject}
            result = {"result": found.verdict, "code": found.code, "message": found.message}
            yield json.dumps(place | result)


def table_lines(windows: list[Findings]) -> Iterator[str]:
    subject_width = max(len(_(word)) for word in _SUBJECTS.values())
    verdict_width = max(len(_(word)) for word in _VERDICTS.values())
    for findings in windows:
        yield _("Window {window} ({site})").format(
            window=findings.window, site=printable(findings.title)
        )
        for subject, found in findings.found.items():
            verdict = _(_VERDICTS[found.verdict])
            head = f"  {_(_SUBJECTS[subject]):{subject_width}}  {verdict:{verdict_width}}  "
            message = f"{found.code}: {found.message}" if found.code else found.message
            yield _row(head, printable(" ".join(message.split())))
        yield ""
    verdicts = {found.verdict for findings in windows for found in findings.found.values()}
    if "failed" in verdicts:
        yield _("Something is wrong. Each failed line names the fix.")
    elif "warning" in verdicts:
        yield _("Nothing failed, but see the warnings.")
    else:
        yield _("Nothing failed.")


def _row(head: str, message: str) -> str:
    if not sys.stdout.isatty():
        return head + message
    return (
        textwrap.fill(
            message,
            max(shutil.get_terminal_size().columns - 1, len(head) + 20),
            initial_indent=head,
            subsequent_indent=" " * len(head),
            break_long_words=False,
            break_on_hyphens=False,
        )
        or head
    )
