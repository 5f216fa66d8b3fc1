"""What the doctor says of each window."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from dual_bridge.core.phrase import Note
from dual_bridge.core.turn import Turn
from dual_bridge.doctor.page import Survey

Subject = Literal[
    "browser", "tab", "login", "selectors", "composer", "send", "stop", "reading", "api", "turn",
    "agreement", "options", "uploads",
]  # fmt: skip
# "unseen" is neither good nor bad: the page did not show it, or an earlier failure hid it.
Verdict = Literal["ok", "warning", "failed", "unseen"]


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    message: str
    code: str | None = None


@dataclass
class Findings:
    """One window's. A later finding on a subject replaces the earlier one."""

    window: int
    site: str
    title: str
    found: dict[Subject, Finding] = field(default_factory=dict)
    survey: Survey | None = None
    after: Survey | None = None  # once the test turn is over
    turn: Turn | None = None
    traffic: Callable[[], list[dict[str, Any]]] | None = None

    def add(self, subject: Subject, verdict: Verdict, what: str | Note) -> None:
        if isinstance(what, str):
            self.found[subject] = Finding(verdict, what)
        else:
            self.found[subject] = Finding(verdict, what.message, what.code)

    @property
    def failed(self) -> bool:
        return any(each.verdict == "failed" for each in self.found.values())

    @property
    def pick_command(self) -> str:
        return f"dual-bridge doctor --pick --sites {self.site}"
