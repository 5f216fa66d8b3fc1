import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from textual.strip import Strip

from dual_bridge.tui.look import look_named
from dual_bridge.tui.transcript import blocks
from dual_bridge.tui.transcript.blocks import Body
from dual_bridge.tui.transcript.layout import KEPT_RENDERED, Layout
from dual_bridge.tui.transcript.message import Content, Message

LOOK = look_named("dark")


def strips(body, text, width=40, live=False):
    return [
        Strip(line) for block in body.blocks(text, live=live) for line in block.draw(width, LOOK)
    ]


def shown(text, width=40):
    return [strip.text.rstrip() for strip in strips(Body(markdown=True), text, width)]


def layout_of(*texts, live=False):
    layout = Layout(LOOK)
    layout.restyle(40, LOOK)
    layout.messages = [Message(str(n), Content("model", t, live=live)) for n, t in enumerate(texts)]
    return layout


def rows(layout, height=10):
    return [Strip(row.line).text.rstrip() for row in layout.arrange(height)]


def test_a_sign_is_shown_in_the_form_whose_width_terminals_agree_on():
    assert shown("\u26a0\ufe0f Careful") == ["\u26a0 Careful"]


@pytest.fixture
def drawn(monkeypatch):
    """The text of every piece that is rendered."""
    texts, draw = [], blocks._piece_lines
    monkeypatch.setattr(
        blocks, "_piece_lines", lambda piece, *rest: texts.append(piece.text) or draw(piece, *rest)
    )
    return texts


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("A List<T> in a <div>", ["A List<T> in a <div>"]),
        ("<script>\nalert(1)\n</script>", ["<script>", "alert(1)", "</script>"]),
        ("[bold]x[/] [/red] :smile:", ["[bold]x[/] [/red] :smile:"]),
        ("a\x1b]0;title\x07b &#x202e;c", ["a␛]0;title␇b \ufffdc"]),
        ("```\x1b[2J\n\x1b[2J\n```", [" ␛[2J", " ␛[2J"]),
        (r"\(a*b*c\) and $$x_1*y_1*z$$", ["a*b*c and x₁*y₁*z"]),
        (r"$\binom{n}{k}$ costs $5 or $6", [r"$\binom{n}{k}$ costs $5 or $6"]),
        ("So\n\\[\na^2\n+ b\n\\]", ["So", "", "  a² + b"]),
        ("| | a |\n|-|-|\n| b | c |", ["  │ a", "──┼──", "b │ c"]),
        ("See [1].\n\n[1]: https://a.example", ["See [1].", "", "[1]: https://a.example"]),
        ("# T\n**b**\n\n3. c\n   - d\n4. e", ["T", "", "b", "", "3. c", "   • d", "4. e"]),
        ("````md\n```\n\nin\n```\n````\nout", [" md", " ```", "", " in", " ```", "", "out"]),
    ],
)
def test_markdown_is_rendered_and_everything_else_stays_text(source, lines):
    assert shown(source) == lines


@pytest.mark.parametrize(
    "source",
    [
        ">" * 500 + " needle",
        "- " * 60 + "needle",
        "*a " * 700 + "needle" + " a*" * 200,
        "|" + "h|" * 30 + "\n|" + "-|" * 30 + "\n|" + "x|" * 29 + "needle|",
        "|a|b|\n|-|-|\n" + "|1|2|\n" * 100 + "|needle|3|",
        "|a|\n|-|\n|`x|needle`|",
    ],
    ids=["quotes", "lists", "emphasis", "wide table", "long table", "pipe in a cell"],
)
def test_no_shape_of_answer_hides_its_text(source):
    assert "needle" in "".join(shown(source))


def test_only_web_addresses_are_links():
    source = (
        "[a](https://a.example/x) [b](javascript:x) ![c](file:///c) <ftp://d> http://e.example."
    )
    segments = [segment for strip in strips(Body(markdown=True), source) for segment in strip]
    links = {segment.style.link for segment in segments if segment.style}
    assert links - {None} == {"https://a.example/x", "http://e.example"}


def test_code_is_highlighted():
    [_label, line] = strips(Body(markdown=True), "```python\nreturn 'x'\n```")
    colours = {segment.text: segment.style.color for segment in line}
    assert (colours["return"], colours["x"]) == (LOOK.relay.color, LOOK.model.color)


FRAGMENTS = ["\n", "\n\n", "```", "~~~", "py", "- ", "1. ", "  ", "> ", "|", "-|", "# ", "\t", "\r"]
TEXTS = st.lists(st.sampled_from([*FRAGMENTS, "word ", "你好", "👩‍💻", "\x1b", "**"]), max_size=40)


@settings(max_examples=100)
@given(TEXTS, st.integers(1, 7), st.integers(12, 50))
def test_a_streamed_text_looks_like_the_whole_one_and_fits(parts, step, width):
    text, streamed = "".join(parts), Body(markdown=True)
    for end in range(0, len(text), step):
        streamed.blocks(text[:end], live=True)
    lines = strips(streamed, text, width, live=True)
    assert lines == strips(Body(markdown=True), text, width, live=True)
    assert all(line.cell_length <= width and "\x1b" not in line.text for line in lines)


@pytest.mark.parametrize(
    ("start", "more"),
    [("", "A paragraph.\n\n"), ("```python\n", "x = 1\n"), ("", "- item\n"), ("", "line\n")],
)
def test_an_update_renders_only_the_end_of_a_long_answer(drawn, start, more):
    text = start + more * 3000
    layout = layout_of(text, live=True)
    layout.arrange(20)
    drawn.clear()
    layout.messages[0].change(Content("model", text + more + "last", live=True))
    assert "last" in rows(layout, 20)[-1]
    assert 0 < sum(map(len, drawn)) < 500


def test_only_what_is_in_view_is_rendered_and_little_is_kept(drawn):
    layout = layout_of(*(f"answer {number}" for number in range(1000)))
    assert rows(layout)[-1] == "answer 999"
    assert len(drawn) < 10
    for _page in range(30):
        layout.scroll(-20)
        layout.arrange(20)
    kept = [block for message in layout.messages for block in message.blocks if block.lines]
    assert len(kept) <= KEPT_RENDERED


def test_the_view_follows_until_the_reader_scrolls_and_then_holds_still():
    texts = [f"{number} " + "a word or two " * (number % 7) for number in range(30)]
    layout = layout_of(*texts)
    before = rows(layout)
    layout.scroll(-4)
    scrolled = rows(layout)
    assert scrolled[4:] == before[:-4]
    layout.messages.append(Message("new", Content("model", "the newest")))
    layout.messages.insert(0, Message("old", Content("model", "much older\n\n" * 50)))
    assert rows(layout) == scrolled
    layout.scroll(1000)
    rows(layout)
    layout.messages.append(Message("newer", Content("model", "followed")))
    assert rows(layout)[-1] == "followed"


def test_scrolling_back_through_guessed_heights_skips_no_line():
    layout = layout_of(*("| a | b |\n|-|-|\n| 1 | 2 |\n\n" + "wrap " * n for n in range(20)))
    seen = rows(layout)
    while layout.top:
        layout.scroll(-1)
        seen.insert(0, rows(layout)[0])
    assert seen == rows(layout, 1000)
