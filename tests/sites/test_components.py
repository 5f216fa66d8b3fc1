"""Components become Markdown, and what only looks like one stays."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dual_bridge.sites.components import CODE, TEXT, convert

KINDS = {"CodeBlock": CODE, "WritingBlock": TEXT}


def code(inner, attributes=' language="py" editable'):
    return f"<CodeBlock{attributes}>{inner}</CodeBlock>"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("A\n\n" + code("\na\n\n\n    b\n") + "\n\nZ", "A\n\n```py\na\n\n\n    b\n```\n\nZ"),
        ("A:" + code("x = 1") + "Z", "A:\n\n```py\nx = 1\n```\n\nZ"),
        (code("\n  indented\n", ""), "```\n  indented\n```"),
        (code("\n```sh\nls\n```\n"), "````py\n```sh\nls\n```\n````"),
        (code('\n<Foo a="1"/> &amp; `\n') + "\n`x`", '```py\n<Foo a="1"/> &amp; `\n```\n`x`'),
        (code("\nf(" + code("x") + ")\n"), "```py\nf(" + code("x") + ")\n```"),
        (
            code("\n# <CodeBlock>\n") + "\n" + code("\nb\n"),
            "```py\n# <CodeBlock>\n```\n```py\nb\n```",
        ),
        ("1. Run\n   " + code("\n   a\n\n     b\n   "), "1. Run\n   ```py\n   a\n\n     b\n   ```"),
        ("1. Run\n   " + code("\na\n  b\n"), "1. Run\n   ```py\n   a\n     b\n   ```"),
        ('A\n<CodeBlock language="py">\nstill stream', "A\n```py\nstill stream\n```"),
        ("1. Run\n\n    " + code("\n    a\n    "), "1. Run\n\n    ```py\n    a\n    ```"),
        ('A <CodeBlock language="p', "A "),
        (
            '<WritingBlock id="1" variant="email"># Hi\n\nAll</WritingBlock>\n\nZ',
            "# Hi\n\nAll\n\nZ",
        ),
        ('<WritingBlock\nid="1"\no={[{a:"}>"}]}\n>\nHi\n</WritingBlock>', "Hi"),
        ('<WritingBlock id="1">```\n<Foo a="1"/>\n```</WritingBlock>', '```\n<Foo a="1"/>\n```'),
        ('<WritingBlock id="1">A\n\n' + code("\nb\n") + "</WritingBlock>", "A\n\n```py\nb\n```"),
    ],
)
def test_known_components_become_markdown(source, expected):
    converted = convert(source, KINDS)
    assert (converted.text, converted.notes) == (expected, ())


@pytest.mark.parametrize(
    ("source", "expected", "names"),
    [
        ('A <Tip kind="x">inner</Tip> Z', "A inner Z", "Tip"),
        (
            "A\n\n<LearningViz>\n  one\n  two\n</LearningViz>\n\nZ",
            "A\n\none\ntwo\n\nZ",
            "LearningViz",
        ),
        ("A\n\n<MapWidgetV2 at={{x: [1, 2]}} f={() => a > b}/>\n\nZ", "A\n\nZ", "MapWidgetV2"),
        (
            'A\n\n<Outer a="1">\n{/* why */}\n<Inner b="2">x</Inner>\n</Outer>',
            "A\n\nx",
            "Inner, Outer",
        ),
        ("{@body const a = {b: 1}}\nA", "A", "@body"),
    ],
)
def test_an_unknown_component_keeps_its_text_and_is_named(source, expected, names):
    converted = convert(source, KINDS)
    assert converted.text == expected
    assert [(n.code, n.params["names"]) for n in converted.notes] == [("UNKNOWN_COMPONENT", names)]


@pytest.mark.parametrize(
    "text",
    [
        "```jsx\n" + code("x") + '\n<Foo a="1"/>\n```\n',
        '~~~\n<Foo a="1"/>\n~~~',
        '> ```\n> <Foo a="1"/>\n> ```',
        'Code:\n\n    <Foo a="1">x</Foo>\n',
        '`<Foo a="1"/>` and ``<CodeBlock language="c">`` and \\<Foo a="1"/>',
        '<div class="a"><b>x</b><br/></div> <BR/> <A HREF="x">y</A>',
        "List<String>, Map<K, List<HttpClient>>, <T extends FooBar>, a <B and C> d",
        "<Answer>42</Answer>, then <App />",
        "The <CodeBlock> tag, and <https://a.example/>",
        '{"name": "write", "arguments": {"text": "<MyButton a={1}>Hi</MyButton>"}}',
        "{/* a comment */} <i>",
    ],
)
def test_what_the_model_wrote_as_text_stays(text):
    converted = convert(text, KINDS)
    assert (converted.text, converted.notes) == (text, ())


TOKENS = [
    *('<CodeBlock a="1">', "</CodeBlock>", '<WritingBlock a="1">', "</WritingBlock>"),
    *("<FooBar>", "</FooBar>", "<FooBar/>", "```", "`", "\n", "\n\n", "    ", "{/* */}", "№"),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(TOKENS), max_size=16))
def test_no_arrangement_of_tags_loses_or_doubles_a_word(tokens):
    assert convert("".join(tokens), KINDS).text.count("№") == tokens.count("№")
