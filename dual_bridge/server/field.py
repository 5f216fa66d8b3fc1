"""A value in a request's body, which knows its path so that a refusal can name it."""

from dataclasses import dataclass
from typing import Any, TypeVar

from dual_bridge.core.errors import serve as errors
from dual_bridge.server.failure import Failure

T = TypeVar("T")
Word = TypeVar("Word", bound=str)


@dataclass(frozen=True, slots=True)
class Field:
    """Null and absent are the same. A getter with no default requires its value."""

    value: Any
    path: str = ""

    def __getitem__(self, key: str) -> "Field":
        return Field(self.object().get(key), f"{self.path}.{key}" if self.path else key)

    def holds(self, dotted: str) -> bool:
        value = self.value
        for key in dotted.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value not in (None, [], {})

    def object(self) -> dict[str, Any]:
        return self._typed(dict, {})

    def items(self, *, required: bool = False) -> list["Field"]:
        values = self._typed(list, [])
        if required and not values:
            raise self.invalid()
        return [Field(value, f"{self.path}[{index}]") for index, value in enumerate(values)]

    def text(self, default: str | None = None) -> str:
        return self._typed(str, default)

    def flag(self, default: bool) -> bool:
        return self._typed(bool, default)

    def one_of(self, *words: Word, default: Word | None = None) -> Word:
        if (word := self.text(default)) not in words:
            raise self.invalid()
        return word

    def invalid(self) -> Failure:
        return Failure(400, errors.BAD_FIELD(param=self.path))

    def _typed(self, kind: type[T], default: T | None) -> T:
        value = default if self.value is None else self.value
        if not isinstance(value, kind):
            raise self.invalid()
        return value
