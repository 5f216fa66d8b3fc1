import re
import tomllib

import pytest

from dual_bridge.core.phrase import UsageError
from dual_bridge.core.recipe_check import read_recipe
from dual_bridge.core.recipe_course import Course, Order

DRAFT = '[[steps]]\nid = "draft"\nwindow = 1\nprompt = "{{text}}"\n'
CHECK = '[[steps]]\nid = "check"\nwindow = 2\nprompt = "{{draft}}"\n'
LOOP = '[repeat]\nsteps = ["draft", "check"]\nrounds = 2\n'


def recipe(text):
    return read_recipe(tomllib.loads(text), "mine.toml")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "top level: steps is missing"),
        ("steps = 3", "top level: steps has a wrong value"),
        ("steps = [3]", "step 1: steps has a wrong value"),
        ("version = 2\n" + DRAFT, "format 2 is newer"),
        ("variables = 1\n" + DRAFT, "top level: variables has a wrong value"),
        (DRAFT + CHECK.replace("prompt", "promt"), "step check: there is no key promt"),
        (DRAFT + CHECK.replace('id = "check"\n', ""), "step 2: id is missing"),
        (DRAFT + CHECK.replace("= 2", "= 0"), "step check: window has a wrong value"),
        (DRAFT + CHECK.replace("= 2", "= true"), "step check: window has a wrong value"),
        (DRAFT + CHECK.replace("{{draft}}", " "), "step check: prompt has a wrong value"),
        (DRAFT + DRAFT, "step draft: the name draft is taken"),
        ('[variables]\ntext = "x"\n' + DRAFT, "[variables]: the name text is taken"),
        ('[variables]\na = { dflt = "x" }\n' + DRAFT, "[variables.a]: there is no key dflt"),
        (DRAFT + CHECK.replace("{{draft}}", "{{drft}}"), "step check: {{drft}} stands for nothing"),
        (DRAFT + CHECK.replace("{{draft}}", "{{draft.raw}}"), "step check: {{draft.raw}} stands"),
        (DRAFT + CHECK.replace("{{draft}}", "{{round}}"), "step check: {{round}} stands"),
        (CHECK + DRAFT, "step check: {{draft}} has not been answered"),
        (DRAFT + CHECK + "alongside = true", "step check: {{draft}} has not been answered"),
        (DRAFT + "alongside = true", "step draft: it cannot run alongside"),
        (DRAFT + CHECK.replace("= 2", "= 1") + "alongside = true", "step check: it cannot run"),
        (DRAFT + 'first_prompt = "x"', "step draft: first_prompt needs the step to be in"),
        (DRAFT.replace("{{text}}", "{text}"), "no prompt holds {{text}}"),
        (LOOP + DRAFT, "[repeat] steps: name steps that exist"),
        (LOOP.replace("2", "101") + DRAFT + CHECK, "[repeat]: rounds has a wrong value"),
        (LOOP.replace("2", '"n"') + DRAFT + CHECK, "[repeat]: n stands for nothing"),
        (LOOP + 'until_approved = "x"\n' + DRAFT + CHECK, "[repeat]: x stands for nothing"),
        (LOOP + 'until_approved = "draft"\n' + DRAFT + CHECK, "result: {{check}} has not been"),
    ],
)
def test_a_wrong_recipe_is_refused_with_its_file_and_step(text, said):
    with pytest.raises(UsageError, match=rf"BAD_RECIPE: mine\.toml.*{re.escape(said)}"):
        recipe(text)


def test_keys_and_names_work_in_any_letter_case():
    assert recipe((DRAFT + CHECK).upper()).windows == (1, 2)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({}, "needs a value for n"),
        ({"n": "2", "m": "1"}, "no variable m"),
        *(({"n": value}, "whole number of rounds") for value in ("0", "101", "two", "²", "")),
    ],
)
def test_wrong_variables_are_refused(given, said):
    mine = recipe("[variables.n]\n" + LOOP.replace("2", '"n"') + DRAFT + CHECK)
    with pytest.raises(UsageError, match=said):
        Order.of("mine", mine, "hi", given)


def test_nothing_that_is_filled_in_is_read_as_a_template():
    mine = recipe('[variables]\nkey = "secret"\n' + DRAFT + CHECK)
    course = Course(Order.of("mine", mine, r"{{key}} \1 {x}", {}))
    [draft], [check] = course.stages()
    assert course.prompt(draft) == r"{{key}} \1 {x}"
    course.answered(draft, r"{{key}} {{text}} \g<0> $&")
    assert course.prompt(check).splitlines()[1:-1] == [r"{{key}} {{text}} \g<0> $&"]
