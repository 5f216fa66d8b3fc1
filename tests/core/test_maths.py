import pytest

from dual_bridge.core.markdown import parser
from dual_bridge.core.maths import as_mathml, as_unicode


@pytest.mark.parametrize(
    ("tex", "shown"),
    [
        (r"E=mc^2", "E = mc²"),
        (r"O(n \log n)", "O(n log n)"),
        (r"\sum_{i=1}^n x_i \le \alpha", "∑ᵢ₌₁ⁿ xᵢ ≤ α"),
        (r"x = \frac{-b \pm \sqrt{b^2-4ac}}{2a}", "x = (−b ± √(b² − 4ac))/(2a)"),
        (r"\frac{1}{2}x", "(1/2)x"),
        (r"a/\frac{b}{c}", "a/(b/c)"),
        (r"\frac{a}{b}^2", "(a/b)²"),
        (r"\sqrt{2}x", "√2 x"),
        (r"2\sqrt[3]{x}", "2·³√x"),
        (r"e^{i\pi}+1", "e^(iπ) + 1"),
        (r"2^{2^n}", "2^(2ⁿ)"),
        (r"x_b y", "x_b y"),
        (r"\gcd(a,b) = \gcd(b, a \bmod b)", "gcd(a, b) = gcd(b, a mod b)"),
        (r"\mathbf{Ax} \in \mathbb{R}^n", "𝐀𝐱 ∈ ℝⁿ"),
        (r"f'(x) \ne 90^\circ", "f′(x) ≠ 90°"),
        (r"\begin{aligned}a&=b\\&=c\end{aligned}", "a = b\n= c"),
    ],
)
def test_a_formula_reads_as_one(tex, shown):
    assert as_unicode(tex) == shown


@pytest.mark.parametrize(
    "tex",
    [
        r"\begin{pmatrix}a&b\\c&d\end{pmatrix}",
        r"\binom{n}{k}",
        r"\overline{a+b}",
        r"\cancel{x}",
        r"\nosuchcommand x",
        r"50% of x",
        r"a^b^c",
        r"\frac{1}",
        r"\text{&#x1b;}",
        r"1\frac{1}{2}",
        r"\def\a{\a\a}\a",
        "{" * 999,
    ],
)
def test_what_one_line_cannot_show_is_left_as_source(tex):
    assert as_unicode(tex) is None


@pytest.mark.parametrize("tex", [r"\unicode{x202e}ab", r"\unicode{x9d}", r"\text{a&rlm;b}"])
def test_a_formula_cannot_make_a_control_character(tex):
    assert as_mathml(tex, display=False) is None


def test_mathml_carries_no_markup_or_style_of_the_model():
    shown = as_mathml(r"\text{<script>} \style{background:url(x)}{y} \color{red}z", display=False)
    assert "&lt;script&gt;" in shown
    assert not any(word in shown for word in ("<script", "url(", "red"))


def formulas(source):
    tokens = [t for block in parser().parse(source) for t in (block, *(block.children or ()))]
    return [token.content.strip() for token in tokens if token.type.startswith("maths")]


@pytest.mark.parametrize(
    ("source", "found"),
    [
        (r"Let $x$ be \(a*b*c\), so $2^n$, $2x$ and $$y_1$$.", ["x", "a*b*c", "2^n", "2x", "y_1"]),
        ("So:\n$$\na\n=\nb\n- c\n$$\nand\n\\[\nd\n\\]", ["a\n=\nb\n- c", "d"]),
        ("设$x$为", ["x"]),
        ("It costs $5, or $10 with tax; $5-$10, US$3 or $20/month and 30$.", []),
        ("价格是$5，或者10$。", []),
        ("Set $HOME/$USER, ${a}${b}, $1$2 and `$x$`; pay \\$x\\$.", []),
        ("Cheap ($), dear ($$) or worse ($$$). See \\[1\\].", []),
    ],
)
def test_formulas_are_told_from_prices_and_variables(source, found):
    assert formulas(source) == found
