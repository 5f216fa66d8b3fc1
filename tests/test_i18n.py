import gettext
import io
import plistlib
import re
import sys

import pytest
import trio

from dual_bridge.cli.app import main
from dual_bridge.cli.question import agrees
from dual_bridge.core.errors import answer, serve
from dual_bridge.core.recipe import Recipe
from dual_bridge.core.recipe_course import Course, Order
from dual_bridge.engine import Command, Session
from dual_bridge.i18n import _, ngettext, set_language
from dual_bridge.server.failure import failure_of
from dual_bridge.tui.keymap import Keymap, on_latin_layout
from scripts import translations
from tests.engine.driver import driven
from tests.engine.test_relay import begin
from tests.tui.driver import bridge, on_asyncio

RUSSIAN, ENGLISH = "Настройки", "Settings"
# What a person may copy into a file or a shell: {placeholders}, `commands`, --flags, some_keys.
LITERALS = re.compile(r"\{[^}]*\}|`[^`]+`|(?<![\w-])--[a-z][a-z-]*|\b[A-Za-z]+_[A-Za-z_]+\b")


@pytest.fixture(scope="module")
def template():
    return translations.extract()


@pytest.fixture(scope="module", params=translations.CATALOGS, ids=lambda file: file.parts[-3])
def po(request):
    return request.param, translations.read(request.param)


@pytest.fixture
def no_locale(monkeypatch):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def test_every_message_is_translated(template, po):
    assert len(template) > 700
    assert translations.untranslated(template, po[1]) == [], "run `make translations`"


def test_the_compiled_catalogue_says_what_its_source_does(po):
    file, catalog = po
    compiled = gettext.GNUTranslations(io.BytesIO(file.with_suffix(".mo").read_bytes()))
    for message in filter(lambda message: message.id, catalog):
        if message.pluralizable:
            found = [compiled.ngettext(*message.id, count) for count in (21, 3, 11)]
        else:
            found = [compiled.gettext(message.id)]
        assert found == forms(message.string), "run `make translations`"


def test_placeholders_commands_flags_and_keys_stay_as_they_are(po):
    for message in filter(lambda message: message.id, po[1]):
        wanted = set(LITERALS.findall(forms(message.id)[-1]))
        for form in forms(message.string):
            assert set(LITERALS.findall(form)) == wanted, message.id
            assert form.count("{") == form.count("}") == len(re.findall(r"\{\w+\}", form))


def test_messages_are_found_in_f_strings_plurals_and_wordings():
    source = """
f"{_('a')}", N_("b" "c"), ngettext("d", "ds", n), _(variable), other("no")
ErrorWording("CODE", "e", True), NoteWording("CODE", template="f")
"""
    assert list(translations.in_python(source)) == ["a", "bc", ("d", "ds"), "e", "f"]


def test_russian_has_three_plural_forms_and_nothing_stays_nothing():
    set_language("ru")
    turns = [ngettext("{count} turn", "{count} turns", n).format(count=n) for n in (1, 2, 12, 21)]
    assert turns == ["1 ход", "2 хода", "12 ходов", "21 ход"]
    assert _("") == ""


@pytest.mark.parametrize(
    ("variables", "word"),
    [
        ({"LANG": "ru_RU.UTF-8"}, RUSSIAN),
        ({"LANG": "ru_UA.KOI8-U", "LC_ALL": "", "LANGUAGE": ""}, RUSSIAN),
        ({"LANG": "en_US.UTF-8", "LC_MESSAGES": "ru_RU"}, RUSSIAN),
        ({"LC_MESSAGES": "ru_RU", "LC_ALL": "C.UTF-8"}, ENGLISH),
        ({"LANGUAGE": "kk:ru:en", "LANG": "kk_KZ.UTF-8"}, RUSSIAN),
        ({"LANGUAGE": "en_GB:ru", "LANG": "ru_RU.UTF-8"}, ENGLISH),
        ({"LANG": "Russian_Russia.1251"}, RUSSIAN),
        ({"LANG": "de_DE.UTF-8"}, ENGLISH),
        ({"LANGUAGE": "::../?"}, ENGLISH),
    ],
)
def test_the_locale_chooses_the_language(no_locale, monkeypatch, variables, word):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    set_language("auto")
    assert _("Settings") == word


def test_the_setting_overrules_the_locale(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "ru")
    set_language("en")
    assert _("Settings") == ENGLISH


@pytest.mark.parametrize(
    ("languages", "word"),
    [(["ru-RU", "en-RU"], RUSSIAN), (["en-RU", "ru-RU"], ENGLISH), (7, ENGLISH)],
)
def test_macos_is_asked_when_no_variable_is_set(no_locale, monkeypatch, tmp_path, languages, word):
    file = tmp_path / "Library" / "Preferences" / ".GlobalPreferences.plist"
    file.parent.mkdir(parents=True)
    file.write_bytes(plistlib.dumps({"AppleLanguages": languages}, fmt=plistlib.FMT_BINARY))
    with monkeypatch.context() as macos:
        macos.setenv("HOME", str(tmp_path))
        macos.setattr(sys, "platform", "darwin")
        set_language("auto")
        assert _("Settings") == word


def test_an_error_keeps_its_code_in_a_command_that_reads_no_settings(monkeypatch, capsys):
    monkeypatch.setenv("LANGUAGE", "ru")
    monkeypatch.setattr(sys, "argv", ["dual-bridge", "decode", "-", "--site", "x"])
    with pytest.raises(SystemExit, match="2"):
        main()
    assert capsys.readouterr().err.startswith(f"{answer.NOT_DECODABLE.code}: Для «x» нет декодера")


def test_callers_of_serve_get_the_same_errors_in_any_language():
    problems = [answer.LOGIN_REQUIRED(), serve.QUEUE_FULL(), serve.CONTEXT_TOO_LONG(param="x")]
    english = [failure_of(problem).body for problem in problems]
    set_language("ru")
    assert [failure_of(problem).body for problem in problems] == english


async def test_the_mark_of_a_note_reaches_the_model_untranslated(home, autojump_clock):
    async with driven(home, relay__max_iterations=2, ui__language="ru") as d:
        set_language("ru")
        await begin(d, seconds=0.1)
        await d.must(Command(Session.add_note, "Короче.", (1,)))
        await trio.sleep(100)
    assert d.one.sent[1].endswith("(the user), not from the other model:\nКороче.")


def test_a_recipe_speaks_russian_to_the_person_only():
    steps = [
        {"id": "a", "window": 1, "prompt": "{{text}}"},
        {"id": "b", "window": 2, "prompt": "{{a.diff}}"},
    ]
    recipe = Recipe.model_validate({"steps": steps, "result": "{{a.diff}}"})
    course = Course(Order.of("mine", recipe, "go", {}))
    (first,), (second,) = course.stages()
    course.answered(first, "same")
    set_language("ru")
    assert "No change." in course.prompt(second)
    assert course.result() == "Без изменений."


@pytest.mark.parametrize(
    ("typed", "agreed"), [("y\n", True), ("Да\n", True), ("н\n", False), ("\n", False), ("", None)]
)
def test_a_question_on_the_command_line_takes_a_russian_answer(monkeypatch, typed, agreed):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    assert agrees("?") is agreed


def test_every_cyrillic_letter_stands_for_the_key_that_it_is_on():
    for letter, key in zip(
        "йцукенгшщзхъфывапролджэячсмитьбюё", "qwertyuiop[]asdfghjkl;'zxcvbnm,.`", strict=True
    ):
        if key != ",":  # it separates keys in the settings
            keys = Keymap({"stop": f"alt+{key}"})
            assert keys.action_for(on_latin_layout(f"alt+{letter}"), "app") == "stop", letter


@on_asyncio
async def test_the_screen_changes_language_at_once_and_its_main_keys_fit(home):
    async with bridge(home) as person:
        await person.sends("hello", "qwen answer 1")
        await person.opens("f8", "Settings")
        person.press(*["down"] * 10, "enter")
        await person.sees("English")
        person.press("enter")
        await person.sees("Русский", "Язык", "Настройки", "Esc закрыть")
        await person.closes()
        await person.sees("диалог выкл", "Пишите в оба окна", "F4 стоп", "^Q выход", "F1 помощь")
        await person.sees("Вы · ", "qwen answer 1")
        await person.opens("f2", "Ответы будут передаваться")
        await person.closes("т")  # the N key
        assert not person.app.session.config.settings.relay.consent
