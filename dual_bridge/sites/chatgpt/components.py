"""The components that newer models write into an answer, and the site's own rendition of them."""

import re

from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Note
from dual_bridge.core.plain import well_formed
from dual_bridge.sites import components
from dual_bridge.sites.chatgpt.markers import Sources, cite
from dual_bridge.sites.components import CODE, INLINE, TEXT, Component, Kind
from dual_bridge.sites.markdown import blocks, in_prose, link, prose_of
from dual_bridge.sites.reading import Said
from dual_bridge.wire.values import text_at

_LAYOUT_TAG = re.compile(r"<(box|row|grid|grid-item|divider|carousel|table-row|list-item)[\s/>]")
_TAG_NAME = re.compile(r"<([\w.-]+)")
_BOXES = "box row col grid grid-item card carousel carousel-item list text caption divider spacer"
_LAYOUT = {
    **dict.fromkeys(_BOXES.split(), TEXT),
    **dict.fromkeys(("badge", "icon"), INLINE),
    "title": Kind(lambda title: f"**{title.inner}**", block=True),
    "list-item": Kind(lambda item: f"- {item.inner}", block=True),
}
_INLINE_NAMES = frozenset({"Cite", "MemoryCite", "Entity", "Link", "AsyncImage"})
_ENTITY = re.compile(r'<Entity\b[^<>]*?\bvalue="([^"]*)"[^<>]*>')
_ADDRESS = re.compile(r"\]\((https?://[^\s)?]+)")
_SUBJECT_CHARS = 200
_NOT_WORDS = re.compile(
    r"<(?:=>|[^<>]){1,4000}+>|\{[^{}]*\}|\ue200[^\ue200\ue201]*\ue201|\]\([^()]*\)"
)
# An escape at the start of a line, or after a number there, keeps a list from forming.
_ESCAPE = re.compile(r"^ *\d*\\[-+.)=]|\\([!\"%&'()+,\-./:;=?@^{}])|\\.", re.M)
_DRAFT = re.compile(r"^:::writing(?:\{.*\})? *(?:\n|\Z)|^::: *(?:\n|\Z)", re.M)
_TAIL_LETTERS = 16


def _kinds(sources: Sources, told: list[Note]) -> dict[str, Kind]:
    def citation(tag: Component) -> str:
        return tag.inner + cite(re.findall(r"\w+", " ".join(tag.attributes.values())), sources)

    def anchor(tag: Component) -> str | None:
        given = tag.attributes
        if not given.keys() & {"url", "href", "ref"}:
            return None
        page = sources.get(given.get("ref", "").strip('{}"'))
        url = given.get("url") or given.get("href") or text_at(page, "url")
        return link(tag.inner or given.get("title") or text_at(page, "title"), url)

    def draft(tag: Component) -> str:
        if subject := tag.attributes.get("subject"):
            told.append(notes.DRAFT_SUBJECT(subject=well_formed(subject[:_SUBJECT_CHARS])))
        return tag.inner

    return {
        "CodeBlock": CODE,
        "WritingBlock": Kind(draft, block=True),
        "Cite": Kind(citation),
        "Link": Kind(anchor),
        "Entity": Kind(lambda tag: tag.inner or tag.attributes.get("value")),
        "MemoryCite": INLINE,
        "AsyncImage": INLINE,
    }


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _has_caught_up(rendition: str, source: str) -> bool:
    """The rendition lags behind the source, whose last words it must hold."""
    source = _ENTITY.sub(r"<x>\1<x>", source)
    runs = [letters for run in _NOT_WORDS.split(source) if (letters := _letters(run))]
    return not runs or runs[-1][-_TAIL_LETTERS:] in _letters(rendition)


def _with_exact_code(rendition: str, converted: str) -> str | None:
    """The rendition collapses blank lines in code. None if it lacks a block altogether."""
    exact = {_letters(code): code for is_code, code in blocks(converted) if is_code}
    pieces = list(blocks(rendition))
    if exact.keys() - {_letters(piece) for is_code, piece in pieces if is_code}:
        return None
    return "".join(
        exact.get(_letters(piece), piece).rstrip("\n") + "\n" * piece.endswith("\n")
        if is_code
        else piece
        for is_code, piece in pieces
    )


def _unescaped(rendition: str, source: str) -> str:
    """Drop the backslashes that Markdown does not need and the model did not write."""
    written = set(re.findall(r"\\(.)", source))

    def plain(match: re.Match[str]) -> str:
        return match[1] if match[1] and match[1] not in written else match[0]

    return in_prose(rendition, lambda prose: _ESCAPE.sub(plain, prose))


def _without_drafts(text: str) -> str:
    if ":::writing" not in text:
        return text
    depth = 0

    def unwrap(match: re.Match[str]) -> str:
        nonlocal depth
        opens = match[0].startswith(":::w")
        if not (opens or depth):
            return match[0]
        depth += 1 if opens else -1
        return ""

    plain = in_prose(text, lambda prose: _DRAFT.sub(unwrap, prose))
    return plain.removesuffix("\n") if text.endswith("\n:::") else plain


def as_markdown(source: str, rendition: str, sources: Sources) -> Said:
    """`rendition` is the site's own Markdown for the answer. It is used where it loses nothing."""
    shown = prose_of(rendition) if "<" in source else ""
    literal = set(_TAG_NAME.findall(shown))  # the site itself shows these as text
    # Only a model that has a rendition writes layout; from any other, <row> is just text.
    has_layout = bool(shown and set(_LAYOUT_TAG.findall(prose_of(source))) - literal)

    def is_component(name: str, has_attributes: bool) -> bool:
        if name in literal:
            return False
        if name[0].islower():
            return has_layout and ("-" in name or "." in name)
        return bool(shown and not name.isupper()) or components.looks_like_component(
            name, has_attributes
        )

    told: list[Note] = []
    kinds = _kinds(sources, told) | (_LAYOUT if has_layout else {})
    converted = components.convert(source, kinds, is_component)
    text = converted.text
    is_wanted = has_layout or (converted.known & _INLINE_NAMES and not converted.unknown)
    if rendition and is_wanted and _has_caught_up(rendition, source):
        keeps_links = set(_ADDRESS.findall(text)) <= set(_ADDRESS.findall(rendition))
        if keeps_links or "\ue200" in rendition:
            text = _with_exact_code(_unescaped(rendition, source), text) or text
    return Said(_without_drafts(text), notes=(*told[:1], *converted.notes))
