"""Collect the program's messages, merge them into each .po file, and compile it.

Fill in what this lists as untranslated, then run it again.
"""

import ast
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

PACKAGE = Path(__file__).resolve().parents[1] / "dual_bridge"
CATALOGS = sorted(PACKAGE.glob("locales/*/LC_MESSAGES/dual_bridge.po"))

MessageId = str | tuple[str, ...] | list[str]

# Where each call takes its text, by position or by keyword.
_MARKERS = {
    "_": {0: "message"},
    "N_": {0: "message"},
    "ngettext": {0: "singular", 1: "plural"},
    "ErrorWording": {1: "template"},
    "NoteWording": {1: "template"},
}


def in_python(source: str) -> Iterator[MessageId]:
    """By the syntax tree, since Babel's own scanner can miss a call inside an f-string."""
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda node: (node.lineno, node.col_offset)):
        places = _MARKERS.get(getattr(call.func, "id", ""), {})
        named = {keyword.arg: keyword.value for keyword in call.keywords}
        given = [call.args[n] if n < len(call.args) else named.get(k) for n, k in places.items()]
        texts = [str(node.value) for node in given if isinstance(node, ast.Constant)]
        if texts and len(texts) == len(places):
            yield texts[0] if len(texts) == 1 else tuple(texts)


def _in_toml(source: str) -> Iterator[str]:
    """What is shown of a built-in recipe or a site's profile. Prompts are never translated."""
    data = tomllib.loads(source)
    for table in (data, *data.get("variables", {}).values()):
        if isinstance(table, dict):
            yield from (table[key] for key in ("description", "evidence") if key in table)


def extract() -> Catalog:
    template = Catalog()
    for name in sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.*")):
        if find := {".py": in_python, ".toml": _in_toml}.get(Path(name).suffix):
            for id in find((PACKAGE / name).read_text(encoding="utf-8")):
                template.add(id, locations=[(name, 0)])
    return template


def read(file: Path) -> Catalog:
    with file.open("rb") as stream:
        return read_po(stream, abort_invalid=True)


def untranslated(template: Catalog, catalog: Catalog) -> list[MessageId]:
    def is_translated(id: MessageId) -> bool:
        found = catalog.get(id)
        if found is None or found.fuzzy or isinstance(found.id, str) != isinstance(id, str):
            return False
        return all([found.string] if isinstance(found.string, str) else found.string or [""])

    return [message.id for message in template if message.id and not is_translated(message.id)]


def main() -> int:
    template, missing = extract(), 0
    for file in CATALOGS:
        catalog = read(file)
        # A reworded message keeps its old translation, marked fuzzy and left out of the .mo.
        catalog.update(template, update_creation_date=False)
        with file.open("wb") as stream:
            write_po(stream, catalog, width=100, ignore_obsolete=True, include_lineno=False)
        with file.with_suffix(".mo").open("wb") as stream:
            write_mo(stream, catalog)
        for id in untranslated(template, catalog):
            print(f"{file.relative_to(PACKAGE.parent)}: untranslated or fuzzy: {id!r}")
            missing += 1
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
