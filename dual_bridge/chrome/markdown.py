"""From the reduced markup that `serialize.js` makes of an answer, back to Markdown."""

import re
from typing import Any

from bs4 import Tag
from markdownify import ATX, MarkdownConverter


class _Converter(MarkdownConverter):
    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        code = el.get_text().removesuffix("\n")
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
        return f"\n\n{fence}{el.get('lang', '')}\n{code}\n{fence}\n\n"

    def convert_tex(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        source = el.get_text().strip()
        return f"\n\n$$\n{source}\n$$\n\n" if el.has_attr("display") else f"${source}$"

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return " " if "_inline" in parent_tags else "\n"

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> Any:
        return super().convert_td(el, text.replace("|", "\\|"), parent_tags)  # type: ignore[misc]

    convert_th = convert_td


def to_markdown(html: str) -> str:
    # Nothing is escaped: a `*` or `_` that the page shows stood bare in the source, as a rule.
    converter = _Converter(
        heading_style=ATX,
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        sub_symbol="<sub>",
        sup_symbol="<sup>",
        table_infer_header=True,
    )
    return converter.convert(html).strip()
