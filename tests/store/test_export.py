import json

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from dual_bridge.core.errors import answer as errors
from dual_bridge.store.export import render
from dual_bridge.store.records import Run
from tests.store.turns import turn

HOSTILE = (
    "</title></style></div><script>alert(1)</script><img src=//x.invalid onerror=alert(1)> &lt;\n"
    "![x](http://x.invalid/a.png)\n```html\n<iframe src=x></iframe>\n```\n| a |\n| <b> |\nend"
    " **<i>** `<u>`"
)
ID = turn().conversation_id


@pytest.fixture
def exported(history):
    def export(format, *turns):
        history.save(*turns)
        return render(history.transcript(ID), format)

    return export


def test_on_the_page_chat_text_stays_text_and_nothing_can_be_fetched(history, exported):
    history.save_run(Run("r", ID, HOSTILE, "done", HOSTILE))
    fields = dict.fromkeys(("reasoning", "model", "site", "step", "url"), HOSTILE)
    page = BeautifulSoup(exported("html", turn(HOSTILE, HOSTILE, **fields)), "html.parser")
    assert {tag.name for tag in page.find_all()} == {
        *("html", "head", "meta", "title", "style", "body", "header", "section", "article"),
        *("h1", "h2", "h3", "p", "div", "details", "summary", "b", "code"),
    }
    assert not {"src", "href", "onerror"} & {name for tag in page.find_all() for name in tag.attrs}
    assert "url(" not in page.style.string and "@import" not in page.style.string
    assert "default-src 'none'" in page.find(attrs={"http-equiv": True})["content"]
    assert page.section.get_text().count(HOSTILE) == 3
    assert HOSTILE in page.select_one(".result").get_text()


def test_answers_to_one_prompt_stand_side_by_side(exported):
    turns = [turn("all", window=n) for n in (1, 2, 3)] + [turn("a"), turn("b", window=3)]
    rows = BeautifulSoup(exported("html", *turns), "html.parser").find_all("section")
    columns = [[cell["style"][-1] for cell in row.find_all("article")] for row in rows]
    assert columns == [["1", "2", "3"], ["1"], ["3"]]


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
