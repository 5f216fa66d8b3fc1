"""The interface components that newer models write into an answer, as Markdown."""

import html
import re

from dual_bridge.sites.chatgpt.markers import Sources, cite
from dual_bridge.sites.markdown import bounded, in_prose, link, prose_of

_ATTRIBUTES = r"""(?:\s(?:"[^"\n]{0,2000}"|=>|[^<>"]){0,2000}+)?"""
_NAMES = "Cite|MemoryCite|Entity|Link|AsyncImage"
_INLINE = re.compile(rf"<({_NAMES})(?=\s+\w+=){_ATTRIBUTES}(?<=/)>")
_ATTRIBUTE = re.compile(r'\b(\w+)="([^"]*)"')
_LAYOUT = re.compile(rf"</?(?:box|row|grid|grid-item|divider){_ATTRIBUTES}/?>")
_OPEN_INLINE = re.compile(rf"<(?:{_NAMES})\s+\w+=[^<>]{{0,2000}}\Z")
_NOT_WORDS = re.compile(
    r"<(?:=>|[^<>]){1,4000}+>|\{[^{}]*\}|\ue200[^\ue200\ue201]*\ue201|\]\([^()]*\)"
)
# An escape at the start of a line, or after a number there, keeps a list from forming.
_ESCAPE = re.compile(r"^ *\d*\\[-+.)=]|\\([!\"%&'()+,\-./:;=?@^{}])|\\.", re.M)
_DRAFT = re.compile(r"^:::writing(?:\{.*\})? *(?:\n|\Z)|^::: *(?:\n|\Z)", re.M)
_TAIL_LETTERS = 16


def _inline(match: re.Match[str], sources: Sources) -> str:
    if match[1] == "Cite":
        return cite(re.findall(r'"(\w+)"', match[0]), sources)
    given = {key: html.unescape(value) for key, value in _ATTRIBUTE.findall(match[0])}
    if match[1] == "Link":
        return link(given.get("title", ""), given.get("url", "")) if "url" in given else match[0]
    return given.get("value", "") if match[1] == "Entity" else ""


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _has_caught_up(rendition: str, source: str) -> bool:
    """The rendition lags behind the source, whose last words it must hold."""
    source = _INLINE.sub(lambda tag: f"<x>{_inline(tag, {})}<x>", source)
    runs = [letters for run in _NOT_WORDS.split(source) if (letters := _letters(run))]
    return not runs or runs[-1][-_TAIL_LETTERS:] in _letters(rendition)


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


def as_markdown(source: str, rendition: str, sources: Sources) -> str:
    """`rendition` is the site's own Markdown for the answer. Unknown tags stay as sent."""
    prose = prose_of(source) if "<" in source else ""
    # Only a model that has a rendition writes layout; from any other, <row> is just text.
    has_layout = bool(rendition and _LAYOUT.search(prose))
    if not (has_layout or _INLINE.search(prose) or _OPEN_INLINE.search(prose)):
        return _without_drafts(source)
    if rendition and _has_caught_up(rendition, source):
        return _without_drafts(_unescaped(rendition, source))

    inline = bounded(lambda match: _inline(match, sources))

    def convert(part: str) -> str:
        part = _INLINE.sub(inline, part)
        return _LAYOUT.sub("", part) if has_layout else part

    return _without_drafts(_OPEN_INLINE.sub("", in_prose(source, convert)))
