"""The component tags that ChatGPT's page draws as blocks of their own."""

import re

from ..markup import code_block, to_html

# Code comes first, since a tag inside it is the model's own text. An open tag runs to the end.
_PART = re.compile(
    r"^(?P<fence>`{3,}).*?(?:^(?P=fence)|\Z)|`[^`\n]+`"
    r"|<(?P<name>CodeBlock|WritingBlock)(?P<attributes>[^>]*)>(?P<body>.*?)(?:</(?P=name)>|\Z)",
    re.DOTALL | re.MULTILINE,
)


def render(markdown: str) -> str:
    html, at = [], 0
    for part in _PART.finditer(markdown):
        if not part["name"]:
            continue
        html.append(to_html(markdown[at : part.start()]))
        if part["name"] == "CodeBlock":
            language = re.search(r'language="([^"]*)"', part["attributes"])
            block = code_block(language[1] if language else "", part["body"].strip("\n") + "\n")
            html.append(f'<div data-component="code">{block}</div>')
        else:
            html.append(f'<div data-component="draft">{to_html(part["body"])}</div>')
        at = part.end()
    return "".join([*html, to_html(markdown[at:])])
