"""Checking a table of settings against its model, in words that say how to mend it."""

import difflib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from dual_bridge.core.errors import config as errors
from dual_bridge.core.phrase import Problem, UsageError
from dual_bridge.i18n import _

Model = TypeVar("Model", bound=BaseModel)
Key = tuple[str, ...]


class _Word(str):
    """`true` or `false` where a number belongs: pydantic would count it as 1 or 0."""


def same_key(key: str) -> str:
    """What remains of a key once letter case and the choice of - or _ are set aside."""
    return key.strip().lower().replace("-", "_")


def _model_of(annotation: Any) -> type[BaseModel] | None:
    is_model = get_origin(annotation) is None and isinstance(annotation, type)
    return annotation if is_model and issubclass(annotation, BaseModel) else None


def tidy(table: Any, shape: Any, file: str, at: Key = ()) -> Any:
    """`table` with its keys and choices spelt as `shape` (a model or an annotation) has them."""
    if get_origin(shape) is Literal and isinstance(table, str):
        return table.strip().lower()
    if isinstance(table, bool) and {shape, *get_args(shape)} & {int, float}:
        return _Word(as_toml(table))
    model = _model_of(shape)
    if not isinstance(table, Mapping) or not (model or get_origin(shape) is dict):
        return table
    tidied = {}
    for written, value in table.items():
        if model:
            key = same_key(written)
            inner = field.annotation if (field := model.model_fields.get(key)) else None
        else:
            key, inner = written.strip().lower(), get_args(shape)[1]
            key = same_key(key) if inner is Any else key  # profile keys, as against names
        if key in tidied:
            raise UsageError(errors.REPEATED_KEY(file=file, key=".".join((*at, key))))
        tidied[key] = tidy(value, inner, file, (*at, key))
    return tidied


def checked(model: type[Model], table: Mapping[str, Any], file: str | None, at: Key = ()) -> Model:
    """Without a `file`, the values come from options or a screen."""
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise UsageError(_explain(model, table, error.errors()[0], file, at)) from error


def _explain(model: type[BaseModel], table: Any, error: Any, file: str | None, at: Key) -> Problem:
    path, field, value, owner = list(at), None, table, model
    shape: Any = model
    for part in error["loc"]:
        if inner := _model_of(shape):
            owner, field = inner, inner.model_fields.get(part)
            shape = field.annotation if field else None
        elif get_origin(shape) is dict:
            shape = get_args(shape)[1]
            field = FieldInfo.from_annotation(shape)
        elif (
            part != error["loc"][-1]
            and get_origin(shape) is tuple
            and _model_of(get_args(shape)[0])
        ):
            shape, value = get_args(shape)[0], value[part]
            continue
        else:
            break  # an item of a list, or one branch of a union
        path.append(part)
        value = value.get(part)
    key = ".".join(path)
    if field is None:
        return _unknown(model, owner, path, at, file or "dual-bridge")
    if _model_of(shape) or get_origin(shape) is dict:
        return errors.NOT_A_TABLE(file=file or "dual-bridge", key=key)
    valid = str(error["ctx"]["error"]) if error["type"] == "value_error" else valid_values(field)
    if error["type"] == "missing":
        return errors.MISSING_KEY(file=file or "dual-bridge", key=key, valid=valid)
    if file is None:
        return errors.BAD_OPTION(key=key, value=as_toml(value)[:80], valid=valid)
    return errors.BAD_VALUE(file=file, key=key, value=as_toml(value)[:80], valid=valid)


def _unknown(
    root: type[BaseModel], owner: type[BaseModel], path: list[str], at: Key, file: str
) -> Problem:
    key, name = ".".join(path), path[-1]
    if name in ("key", "api_key", "apikey", "token"):
        return errors.SECRET_IN_FILE(file=file, key=key)
    siblings = [known for known in owner.model_fields if known != "name"]
    elsewhere = [".".join((*at, *k)) for k, _field in leaves(root) if k[-1] == name != "name"]
    near = elsewhere or [
        ".".join((*path[:-1], match)) for match in difflib.get_close_matches(name, siblings, 1)
    ]
    if near:
        return errors.MISSPELT_KEY(file=file, key=key, near=near[0])
    return errors.UNKNOWN_KEY(file=file, key=key, known=", ".join(siblings))


def leaves(model: type[BaseModel], at: Key = ()) -> Iterator[tuple[Key, FieldInfo]]:
    """Every setting of a model and of its sections."""
    for name, field in model.model_fields.items():
        if section := _model_of(field.annotation):
            yield from leaves(section, (*at, name))
        else:
            yield (*at, name), field


def as_toml(value: Any) -> str:
    return value if isinstance(value, _Word) else json.dumps(value, ensure_ascii=False, default=str)


def valid_values(field: FieldInfo) -> str:
    """What a setting takes, with its default as the example."""
    shape: Any = field.annotation
    if get_origin(shape) is Literal:
        return _choices(shape)
    if get_origin(shape) is tuple:
        item = get_args(shape)[0]
        if get_origin(item) is Literal:
            return _("a list of {choices}").format(choices=_choices(item))
        if _model_of(item):
            return _("a list of tables, each under a heading in [[double brackets]]")
        example = as_toml(field.default or ["a", "b"])
        return _("a list of strings, such as {example}").format(example=example)
    kinds = {shape, *get_args(shape)}
    if re.Pattern[str] in kinds:
        return _("a regular expression")
    if bool in kinds:
        return _("true or false")
    if kinds & {int, float}:
        return _number(field, whole=int in kinds)
    return _("a string in quotes")


def _choices(shape: Any) -> str:
    return " | ".join(map(as_toml, get_args(shape)))


def _number(field: FieldInfo, *, whole: bool) -> str:
    bounds = {n: getattr(m, n) for m in field.metadata for n in ("gt", "ge", "le") if hasattr(m, n)}
    kind = _("a whole number") if whole else _("a number")
    if "le" in bounds:
        wording = _("{kind} from {ge} to {le}, such as {example}")
    elif "ge" in bounds:
        wording = _("{kind} from {ge} up, such as {example}")
    else:
        wording = _("{kind} above 0, such as {example}")
    example = 1000 if field.default is None else field.default
    return wording.format(kind=kind, example=example, **bounds)


def check_name(name: str, section: str, file: str) -> None:
    """Names are typed in --sites and used in dotted keys, so they hold no comma, dot or space."""
    if not re.fullmatch(r"\w[\w-]*", name):
        raise UsageError(errors.BAD_NAME(file=file, key=f"{section}.{as_toml(name)}"))
