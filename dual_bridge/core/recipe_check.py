"""Reading a recipe, so that all that is wrong with it is found before anything is sent."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from dual_bridge.core.errors import recipe as errors
from dual_bridge.core.phrase import Problem, UsageError
from dual_bridge.core.recipe import FORMAT, PLACEHOLDER, Council, Recipe, Repeat, Step, Variable
from dual_bridge.i18n import _

_OF_ANSWERS = (None, "first", "all", "diff")
_OF_INPUTS = (None, "quoted")
_BUILT_IN = ("text", "round", "verdict")
_EXAMPLES = {
    "version": "version = 1",
    "description": 'description = "What it is for"',
    "variables": '[variables] tone = { default = "plain" }',
    "default": 'default = "plain"',
    "steps": "[[steps]]",
    "id": 'id = "draft"',
    "window": "window = 1",
    "prompt": 'prompt = "{{text}}"',
    "first_prompt": 'first_prompt = "{{text}}"',
    "alongside": "alongside = true",
    "model": 'model = "NAME"',
    "effort": 'effort = "high"',
    "search": "search = true",
    "temporary": "temporary = true",
    "repeat": "[repeat]",
    "repeat.steps": 'steps = ["write", "review"]',
    "rounds": "rounds = 3",
    "until_approved": 'until_approved = "review"',
    "result": 'result = "{{merge}}"',
    "council": "[council]",
    "answer": 'answer = "Be brief."',
    "rank": 'rank = "Review each answer."',
    "write": 'write = "Write one answer."',
}


def read_recipe(document: Mapping[str, Any], file: str) -> Recipe:
    """UsageError names the file and the step."""
    table = _lower_keys(document)
    version = table.get("version")
    if type(version) is int and version > FORMAT:
        raise UsageError(errors.NEWER_FORMAT(file=file, version=version))
    if isinstance(variables := table.get("variables"), dict):  # `name = value` is its default
        table["variables"] = {
            name: value if isinstance(value, dict) else {"default": value}
            for name, value in variables.items()
        }
    try:
        recipe = Recipe.model_validate(table)
    except ValidationError as error:
        raise UsageError(_explain(error, table, file)) from error
    if recipe.council:
        _check_council(recipe, recipe.council, file)
        return recipe
    if not recipe.steps:
        where, example = _("top level"), _EXAMPLES["steps"]
        raise UsageError(errors.MISSING_KEY(file=file, where=where, key="steps", example=example))
    _check_names(recipe, file)
    _check_order(recipe, file)
    _check_templates(recipe, file)
    return recipe


def step_named(name: object) -> str:
    return _("step {name}").format(name=name)


def _lower_keys(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key.lower().replace(" ", "_"): _lower_keys(each) for key, each in value.items()}
    return [_lower_keys(each) for each in value] if isinstance(value, list) else value


def _explain(error: ValidationError, table: dict[str, Any], file: str) -> Problem:
    # A misspelt key is also a missing one; the first is the better hint.
    detail = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    model: type[BaseModel]
    match detail["loc"]:
        case ("steps", int(index), *rest):
            given = table["steps"][index]
            name = given.get("id") if isinstance(given, dict) else None
            where, model, key = step_named(name or index + 1), Step, (rest or ["steps"])[0]
        case ("repeat", key, *_rest):
            where, model = "[repeat]", Repeat
        case ("council", key, *_rest):
            where, model = "[council]", Council
        case ("variables", variable, key) if key != "[key]":
            where, model = f"[variables.{variable}]", Variable
        case location:
            where, model, key = _("top level"), Recipe, location[0]
    key = str(key)
    if detail["type"] == "extra_forbidden":
        return errors.UNKNOWN_KEY(
            file=file, where=where, key=key, keys=", ".join(model.model_fields)
        )
    example = _EXAMPLES["repeat.steps" if (model, key) == (Repeat, "steps") else key]
    wording = errors.MISSING_KEY if detail["type"] == "missing" else errors.BAD_VALUE
    return wording(file=file, where=where, key=key, example=example)


def _check_council(recipe: Recipe, council: Council, file: str) -> None:
    keys = sorted(recipe.model_fields_set - {"version", "description", "council"})
    placeholders = [match[0] for _key, text in council for match in PLACEHOLDER.finditer(text)]
    for name in keys + placeholders:
        raise UsageError(errors.NOT_IN_COUNCIL(file=file, name=name))


def _check_names(recipe: Recipe, file: str) -> None:
    taken = set(_BUILT_IN)
    named = [(name, "[variables]") for name in recipe.variables]
    for name, where in named + [(step.id, step_named(step.id)) for step in recipe.steps]:
        if name in taken:
            raise UsageError(errors.NAME_TAKEN(file=file, where=where, name=name))
        taken.add(name)


def _check_order(recipe: Recipe, file: str) -> None:
    if repeat := recipe.repeat:
        ids = tuple(step.id for step in recipe.steps)
        start = ids.index(repeat.steps[0]) if repeat.steps[0] in ids else 0
        if ids[start : start + len(repeat.steps)] != repeat.steps:
            raise UsageError(errors.BAD_REPEAT(file=file, where="[repeat] steps"))
        if repeat.until_approved not in (None, *repeat.steps):
            raise _unknown(file, "[repeat]", str(repeat.until_approved), list(repeat.steps))
        if isinstance(repeat.rounds, str) and repeat.rounds not in recipe.variables:
            raise _unknown(file, "[repeat]", repeat.rounds, ["3", *recipe.variables])
    for stage in recipe.stages():
        for index, step in enumerate(stage):
            where = step_named(step.id)
            shares_window = step.window in (other.window for other in stage[:index])
            apart = recipe.repeats(step) != recipe.repeats(stage[0])
            if shares_window or apart or (step.alongside and index == 0):
                raise UsageError(errors.NOTHING_BESIDE(file=file, where=where))
            if step.first_prompt and not recipe.repeats(step):
                raise UsageError(errors.NOT_REPEATED(file=file, where=where, name="first_prompt"))


def _check_templates(recipe: Recipe, file: str) -> None:
    repeat = recipe.repeat
    repeated = set(repeat.steps if repeat else ())
    answered: set[str] = set()
    used: set[str] = set()
    reviewer = repeat.until_approved if repeat else None
    after_reviewer: set[str] = set()  # approval in round 1 leaves these unanswered
    for stage in recipe.stages():
        for step in stage:
            where = step_named(step.id)
            known = answered if recipe.repeats(step) else answered - after_reviewer
            used |= _check_template(step.first_prompt or step.prompt, recipe, known, file, where)
            if step.first_prompt:
                used |= _check_template(step.prompt, recipe, known | repeated, file, where)
        if reviewer in answered:
            after_reviewer |= {step.id for step in stage} & repeated
        answered |= {step.id for step in stage}
    result = recipe.result or f"{{{{{recipe.steps[-1].id}}}}}"
    _check_template(result, recipe, answered - after_reviewer, file, "result")
    if "text" not in used:
        raise UsageError(errors.TEXT_UNUSED(file=file, where="[[steps]]", name="{{text}}"))


def _check_template(
    template: str, recipe: Recipe, answered: set[str], file: str, where: str
) -> set[str]:
    """Returns the names that it uses."""
    forms: dict[str, tuple[str | None, ...]] = {
        **dict.fromkeys(("text", *recipe.variables), _OF_INPUTS),
        **dict.fromkeys((step.id for step in recipe.steps), _OF_ANSWERS),
    }
    reviewer = recipe.repeat.until_approved if recipe.repeat else None
    if recipe.repeat:
        forms["round"] = (None,)
    if reviewer:
        forms["verdict"] = (None,)
    used = set()
    for match in PLACEHOLDER.finditer(template):
        name, form = match[1].lower(), match[2] and match[2].lower()
        if name not in forms:
            raise _unknown(file, where, match[0], [f"{{{{{each}}}}}" for each in forms])
        if form not in forms[name]:
            valid = [".".join(filter(None, (name, each))) for each in forms[name]]
            raise _unknown(file, where, match[0], [f"{{{{{each}}}}}" for each in valid])
        needs = reviewer if name == "verdict" else name if forms[name] is _OF_ANSWERS else None
        if needs and needs not in answered:
            raise UsageError(errors.NOT_YET_KNOWN(file=file, where=where, name=match[0]))
        used.add(name)
    return used


def _unknown(file: str, where: str, name: str, names: list[str]) -> UsageError:
    return UsageError(
        errors.UNKNOWN_NAME(file=file, where=where, name=name, names=", ".join(names))
    )
