import json

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.prompt import FileInfo, Prompt
from dual_bridge.store.export import render
from dual_bridge.store.records import Run
from tests.store.turns import turn

HOSTILE = (
    "</title></style></div><script>alert(1)</script><img src=//x.invalid onerror=alert(1)> &lt;\n"
    "![x](http://x.invalid/a.png)\n```html\n<iframe src=x></iframe>\n```\n| a |\n| <b> |\nend"
    ' **<i>** `<u>` [j](javascript:x) [e]()\n\n```" onclick="x\n```'
)
ID = turn().conversation_id


@pytest.fixture
def exported(history):
    def export(format, *turns):
        history.save(*turns)
        return render(history.transcript(ID), format)

    return export


def page_of(html):
    return BeautifulSoup(html, "html.parser")


def test_on_the_page_chat_text_stays_text_and_nothing_can_be_fetched(history, exported):
    history.save_run(Run("r", ID, HOSTILE, "done", HOSTILE))
    fields = dict.fromkeys(("reasoning", "model", "site", "step", "url"), HOSTILE)
    page = page_of(exported("html", turn(HOSTILE, HOSTILE, **fields)))
    assert not page.find_all(["script", "img", "iframe", "i", "u", "b"])
    assert len(page.find_all("style")) == 1
    assert not [name for tag in page.find_all() for name in tag.attrs if name[:2] in ("on", "sr")]
    assert {link.get("href") for link in page.find_all("a")} == {"http://x.invalid/a.png", None}
    assert "url(" not in page.style.string and "@import" not in page.style.string
    assert "default-src 'none'" in page.find(attrs={"http-equiv": True})["content"]
    assert [each.text for each in page.select("details .source")] == [HOSTILE] * 2
    for answer in page.select(".text"):
        for text in ("<script>alert(1)</script>", "<iframe src=x>", "<i>", "javascript:"):
            assert text in answer.get_text()


def test_the_page_renders_tables_code_maths_and_web_links(exported):
    text = (
        "|a|\n|-|\n|**b**|\n\n```py\nreturn 1\n```\n$x^2$ costs $5 or $6 at https://a.example/p.\n"
        "\n$$\\nosuch{1}$$\n\n|c|\n|-|\n|`d|needle`|"
    )
    answer = page_of(exported("html", turn(text=text))).select_one(".text")
    assert answer.select_one("td strong").text == "b"
    assert answer.select_one("pre .k").text == "return"
    assert [formula.msup.get_text("^") for formula in answer.find_all("math")] == ["x^2"]
    assert answer.a["href"] == "https://a.example/p"
    for kept in ("costs $5 or $6", "$$\\nosuch{1}$$", "needle"):
        assert kept in answer.get_text()


def test_the_page_shows_a_prompt_and_an_answer_once_outside_its_folds(exported):
    asked = [turn("Which?", f"answer {n}", window=n) for n in (1, 2)]
    forward = turn("answer 1", "noted", window=2, source="relay", forwarded_from=("qwen",))
    main = page_of(exported("html", *asked, forward)).main
    assert "from qwen, 1 line" in main.summary.text
    assert main.details.extract().div.text == "answer 1"
    assert [main.get_text().count(text) for text in ("Which?", "answer 1")] == [1, 1]


def test_answers_to_one_prompt_stand_side_by_side(exported):
    turns = [turn("all", window=n) for n in (1, 2, 3)] + [turn("a"), turn("b", window=3)]
    rows = page_of(exported("html", *turns)).find_all("section")
    columns = [[cell["style"][-1] for cell in row.select(".turn")] for row in rows]
    assert columns == [["1", "2", "3"], ["1"], ["3"]]


@pytest.mark.parametrize("format", ["md", "html"])
def test_a_readable_export_holds_no_terminal_escape(exported, format):
    escapes = "\x1b]0;x\x07 \x9b2J &#x202e;"
    text = exported(format, turn(escapes, escapes, reasoning=escapes, model=escapes))
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("format", ["md", "html", "json"])
def test_files_and_the_best_answer_are_shown(history, exported, format):
    file = FileInfo(name="notes.txt", size=12, sha256="ab" * 32)
    marked = turn().model_copy(update={"prompt": Prompt(text="See", text_files=(file,))})
    history.save(marked)
    history.mark_best([marked.id])
    text = exported(format)
    assert "notes.txt" in text and file.sha256 in text
    assert json.loads(text)["best"] == [marked.id] if format == "json" else "★ best" in text


@pytest.mark.parametrize("format", ["md", "html"])
def test_a_doubtful_answer_says_so(exported, format):
    cut = turn(state="incomplete", error=errors.STREAM_CUT())
    text = exported(format, cut, turn(confirmed=False, capture="dom"))
    for caveat in ("incomplete", "STREAM_CUT", "unconfirmed", "read from the page"):
        assert text.count(caveat) == 1


def test_markdown_keeps_the_source_and_closes_a_cut_code_block(exported):
    cut = turn("two\nlines", "**See:**\n````py\n```\nx = ", state="incomplete")
    text = exported("md", cut, turn(window=2))
    assert cut.prompt.text in text and cut.answer.text in text
    assert MarkdownIt().render(text).count("<h2>") == 2


def test_json_is_versioned_exact_and_safe_for_a_terminal(exported):
    text = exported("json", turn("п", "\x1b[2J\x9b\u2028", created_at=0))
    data = json.loads(text)
    assert text.replace("\n", "").isprintable()
    assert (data["version"], data["id"]) == (1, ID)
    assert data["turns"][0]["text"] == "\x1b[2J\x9b\u2028"
    assert data["turns"][0]["created_at"] == "1970-01-01T00:00:00.000+00:00"
