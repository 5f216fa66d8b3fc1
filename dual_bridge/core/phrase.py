"""Errors and notes: a code with parameters, put into words only when shown.

A phrase carries its English template, so one that was stored still reads after a rewording.
"""

from dataclasses import dataclass

from pydantic import Field

from dual_bridge.core.model import Frozen
from dual_bridge.i18n import _


class Note(Frozen):
    code: str
    template: str
    params: dict[str, str | int] = Field(default_factory=dict)

    @property
    def message(self) -> str:
        """Plain text. Parameters may be foreign text, so it is never shown as markup."""
        return _(self.template).format_map(self.params)

    @property
    def in_english(self) -> str:
        """For a program that may act on the words, whatever the language of the screen."""
        return self.template.format_map(self.params)


class Problem(Note):
    retryable: bool = False


class BridgeError(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.code)
        self.problem = problem

    @property
    def code(self) -> str:
        return self.problem.code

    @property
    def message(self) -> str:
        return self.problem.message

    @property
    def retryable(self) -> bool:
        return self.problem.retryable

    def __str__(self) -> str:
        return f"{self.problem.code}: {self.problem.message}"

    def __reduce__(self) -> tuple[object, ...]:
        """So that it can leave a process pool. The default calls `__init__` with the code."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class UsageError(BridgeError):
    """Wrong usage or configuration: exit status 2."""


class BridgeWarning(UserWarning):
    """A note from where no session is at hand to show it, such as the reading of settings."""

    def __init__(self, note: Note) -> None:
        super().__init__(note.message)
        self.note = note


@dataclass(frozen=True)
class ErrorWording:
    """One way to say an error. Several wordings may share a code."""

    code: str
    template: str
    retryable: bool = False

    def __call__(self, **params: str | int) -> Problem:
        return Problem(
            code=self.code, template=self.template, params=params, retryable=self.retryable
        )


@dataclass(frozen=True)
class NoteWording:
    code: str
    template: str

    def __call__(self, **params: str | int) -> Note:
        return Note(code=self.code, template=self.template, params=params)
