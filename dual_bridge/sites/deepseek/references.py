"""DeepSeek's citation marks, as links to the pages that its tools found."""

import re
from typing import Any

from dual_bridge.sites.citations import link_marks
from dual_bridge.sites.markdown import in_prose
from dual_bridge.wire.values import int_at, list_at, text_at

_REFERENCE = re.compile(r"\[reference:(\d{1,4})\]")
_CITATION = re.compile(r"\[citation:(\d{1,4})\]")


def _url(tool: Any) -> str:
    results = list_at(tool, "results")
    return text_at(results, 0, "url") if len(results) == 1 else text_at(tool, "result", "url")


def _with_references(answer: Any, tools: dict[int | None, Any]) -> str:
    """A fragment lists what its marks refer to. A whole search has no address, so its mark goes."""
    text = text_at(answer, "content")
    if not (first := _REFERENCE.search(text)):
        return text
    cited = [tools.get(int_at(each, "id")) for each in list_at(answer, "references")]
    # Marks may be numbered on from an earlier fragment.
    numbers = [int(number) for number in _REFERENCE.findall(text)]
    by_number = dict(enumerate(cited, int(first[1]) if max(numbers) >= len(cited) else 0))
    text = link_marks(text, _REFERENCE, lambda number: _url(by_number.get(number)))

    def unless_known(mark: re.Match[str]) -> str:
        return "" if by_number.get(int(mark[1])) else mark[0]

    return in_prose(text, lambda prose: _REFERENCE.sub(unless_known, prose))


def answer_in(response: Any) -> str:
    fragments = list_at(response, "fragments")
    tools = {int_at(fragment, "id"): fragment for fragment in fragments}
    answers = [fragment for fragment in fragments if text_at(fragment, "type") == "RESPONSE"]
    text = "".join(_with_references(a, tools) for a in answers) or text_at(response, "content")
    found = [page for fragment in fragments for page in list_at(fragment, "results")]
    urls = {
        int_at(page, "cite_index"): text_at(page, "url")
        for page in (*list_at(response, "search_results"), *found)
    }
    return link_marks(text, _CITATION, lambda number: urls.get(number, ""))
