"""A caller's JSON Schema, against which arguments and structured output are checked."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from jsonschema import Draft4Validator, Draft202012Validator, SchemaError, validators
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

_MAX_REASON_CHARS = 300


@dataclass(frozen=True)
class Schema:
    text: str  # compact JSON

    @classmethod
    def of(cls, value: dict[str, Any]) -> "Schema":
        """ValueError if nothing could be checked against it."""
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        _validator(text)
        return cls(text)

    def violation(self, value: Any) -> str | None:
        """What is wrong with the value, in words for the model."""
        try:
            error = best_match(_validator(self.text).iter_errors(value))
        except (RecursionError, re.error, Unresolvable, OverflowError):
            return "it cannot be checked against the schema"
        if error is None:
            return None
        # The message begins with the value, which may be a whole file.
        return f"at {error.json_path}, {error.message[-_MAX_REASON_CHARS:]}"


# Clients send the same schemas with every request, and checking one takes milliseconds.
@lru_cache(maxsize=512)
def _validator(text: str) -> Validator:
    schema = json.loads(text)
    declared = isinstance(schema.get("$schema"), str) and validators.validator_for(
        schema, default=Draft202012Validator
    )
    # Generators still write draft 4's tuples and exclusive bounds without saying so.
    for draft in (declared or Draft202012Validator, Draft4Validator):
        try:
            draft.check_schema(schema, format_checker=None)  # type: ignore[call-arg]
        except SchemaError:
            continue
        _check_references(schema)
        lenient = validators.extend(draft, {"pattern": _pattern})  # type: ignore[no-untyped-call]
        validator: Validator = lenient(schema, registry=Registry())  # the default one fetches URLs
        return validator
    raise ValueError("not a JSON Schema")


def _pattern(validator: Validator, pattern: str, value: Any, schema: Any) -> Iterator[Any]:
    try:
        yield from Draft202012Validator.VALIDATORS["pattern"](validator, pattern, value, schema)
    except re.error:  # JavaScript's syntax, such as \p{L}: the caller's own check remains
        return


def _check_references(schema: dict[str, Any]) -> None:
    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
    pending: list[Any] = [schema]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending += node
        elif isinstance(node, dict):
            pending += node.values()
            if isinstance(reference := node.get("$ref"), str):
                try:
                    resolver.lookup(reference)
                except (Unresolvable, AttributeError, TypeError) as error:
                    raise ValueError("a $ref leads outside the schema") from error
