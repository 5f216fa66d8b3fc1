"""TeX formulas as MathML, and as a line of Unicode. None means: show the source instead."""

import html
import re
import unicodedata
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

# The converter would drop a comment, make any control character from its number or entity, and
# expand a macro without limit.
_REFUSED = re.compile(
    r"(?<!\\)%|&#|&\w{2,};|\\(?:(?:re)?new|def\b|let\b|Declare|href|tag|label|unicode)"
)
_ALIGNED = re.compile(r"\\(begin|end)\{(?:aligned|split)\}")
_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom"),
    *("mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover"),
    *("mtable", "mtr", "mtd", "menclose"),
}
_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "linethickness", "notation"),
    *("stretchy", "fence", "form", "accent", "minsize", "maxsize", "movablelimits"),
    *("width", "linebreak", "columnalign", "lspace", "rspace"),
}
_RAISED = str.maketrans(
    "0123456789+−=()abcdefghijklmnoprstuvwxyzT⊤∘∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀᵀ°*"
) | {ord(prime): prime for prime in "′″‴*"}
_LOWERED = str.maketrans("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ")
_ACCENTS = {"^": "\u0302", "~": "\u0303", "¯": "\u0304", "˙": "\u0307", "→": "\u20d7"}
_RELATIONS = set("=<>≤≥≠≈≡∼≃≅∝≪≫∈∉⊂⊆⊃⊇→←↔⇒⇐⇔⟹⟺↦∣")
_OPERATORS = set("+−±∓×÷∪∩∧∨⊕⊗")
_STARTS_A_TERM = {*"([{,;", *_RELATIONS, *_OPERATORS}
_ENDS_A_TERM = {*")]},;.", *_RELATIONS, *_OPERATORS}
_LARGE = set("∑∏∫∬∮⋃⋂")
_SCRIPTS = {"msub": "_", "munder": "_", "msup": "^", "msubsup": "_^", "munderover": "_^"}


class _Unfaithful(Exception):
    """One line of text cannot show this."""


def _tree(tex: str) -> Element | None:
    from latex2mathml.converter import convert_to_element

    if _REFUSED.search(tex):
        return None
    try:
        root: Element = convert_to_element(_ALIGNED.sub(r"\\\1{align*}", tex))
    except Exception:  # its errors share no base class
        return None
    for node in root.iter():
        if node.tag not in _TAGS or re.match(r"\\|&$", node.text or ""):
            return None  # an unknown command comes back as its own name
        node.text = node.text and html.unescape(node.text)
        node.attrib = {name: value for name, value in node.items() if name in _ATTRIBUTES}
    return root


def as_mathml(tex: str, *, display: bool) -> str | None:
    if (root := _tree(tex)) is None:
        return None
    root.set("display", "block" if display else "inline")
    for node in root.iter("mi"):
        node.text = _styled(node) or node.text  # browsers know no variant but "normal"
    return tostring(root, encoding="unicode", short_empty_elements=False)


@lru_cache(512)
def as_unicode(tex: str) -> str | None:
    if (root := _tree(tex)) is None:
        return None
    try:
        lines = (" ".join(line.split()) for line in _text(root).split("\n"))
        return "\n".join(filter(None, lines)) or None
    except (_Unfaithful, RecursionError):
        return None


def _styled(node: Element) -> str | None:
    """The text in the letters of its font, if Unicode has them."""
    text, variant = node.text or "", node.get("mathvariant", "normal")
    if variant in ("normal", "italic") or node.tag == "mtext":
        return text
    font = variant.upper().replace("BOLD-", "BOLD ")
    try:
        names = (re.sub("^(LATIN|GREEK) | ?LETTER", "", unicodedata.name(char)) for char in text)
        return "".join(unicodedata.lookup(f"MATHEMATICAL {font} {name}") for name in names)
    except (KeyError, ValueError):
        return None


def _text(node: Element) -> str:
    match node.tag, list(node):
        case "mi" | "mn" | "mo" | "mtext", [] if (text := _styled(node)) is not None:
            return text
        case "mspace", []:
            narrower = node.get("width", "").startswith(("-", "negative"))
            return "\n" if node.get("linebreak") else "" if narrower else " "
        case "math" | "mrow" | "mstyle" | "mtd", children if not node.get("mathvariant"):
            return _row(children)
        case "menclose", children if node.get("notation") == "box":
            return _row(children)
        case "mtable", rows if all(_is_equation(row) for row in rows):
            return "\n".join(_row([part for cell in row for part in cell]) for row in rows)
        case "mfrac", [above, below] if node.get("linethickness") is None:
            return f"{_grouped(above)}/{_grouped(below)}"
        case "msqrt", [inside]:
            return f"√{_grouped(inside)}"
        case "mroot", [inside, degree]:
            return f"{_script('^', degree, plain=False)}√{_grouped(inside)}"
        case "mover", [base, accent] if len(_text(base)) == 1 and accent.text in _ACCENTS:
            return _text(base) + _ACCENTS[accent.text or ""]
        case tag, [base, *scripts] if len(_SCRIPTS.get(tag, "")) == len(scripts) > 0:
            if tag.startswith("munder") and base.tag != "mo":
                raise _Unfaithful
            stem = _grouped(base) if len(base) and not _is_bracketed(_text(base)) else _text(base)
            return stem + "".join(map(_script, _SCRIPTS[tag], scripts))
    raise _Unfaithful


def _is_equation(row: Element) -> bool:
    """A line of an alignment, and not of a matrix, whose columns would run together."""
    return [cell.get("columnalign") for cell in row] in (["right"], ["right", "left"])


def _row(nodes: list[Element]) -> str:
    texts, line = [_text(node) for node in nodes], ""
    for node, text, following in zip(nodes, texts, [*texts[1:], ""], strict=False):
        last, head = line.rstrip()[-1:], _head(node)
        after_operand = bool(last) and last not in _STARTS_A_TERM
        before_operand = bool(following.strip()) and following[0] not in _ENDS_A_TERM
        if head.tag == "mfrac" and last.isdigit() and re.fullmatch(r"\d+/\d+", text):
            raise _Unfaithful  # a mixed number, which 1(1/2) would turn into a product
        if head.tag == "mroot" and after_operand:
            line += "·"  # its degree is no power of what stands before it
        if head.tag == "mfrac" and (after_operand or before_operand):
            text = f"({text})"
        elif text in _RELATIONS or (text in _OPERATORS and after_operand):
            text = f" {text} "
        elif head.tag in ("mi", "mo") and (len(head.text or "") > 1 or head.text in _LARGE):
            gap = "" if following.startswith("(") and not len(node) else " "
            text = f"{' ' if after_operand else ''}{text}{gap}"  # a function, or a sum
        elif before_operand and (head.tag in ("msqrt", "mroot") or re.search(r"[_^].$", text)):
            text += " "  # what follows is not under the root, or in the script
        elif text in (",", ";") and not (last.isdigit() and re.fullmatch(r"\d{3}", following)):
            text += " "
        line += text
    return line


def _head(node: Element) -> Element:
    """What a node is at heart, without its scripts and braces."""
    wraps = node.tag in _SCRIPTS or (node.tag in ("mrow", "mstyle") and len(node) == 1)
    return _head(node[0]) if wraps and len(node) else node


def _is_bracketed(text: str) -> bool:
    return bool(re.fullmatch(r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]|\|[^|]*\|", text))


def _grouped(node: Element) -> str:
    text = _text(node).strip()
    single = len(text) == 1 or re.fullmatch(r"[0-9.]+", text) or _is_bracketed(text)
    return text if single else f"({text})"


def _script(sign: str, node: Element, *, plain: bool = True) -> str:
    text, table = _text(node).replace(" ", ""), _RAISED if sign == "^" else _LOWERED
    nested = any(inner.tag in _SCRIPTS for inner in node.iter())
    if not nested and all(ord(char) in table for char in text):
        return text.translate(table)
    if not plain:
        raise _Unfaithful
    return sign + _grouped(node)
