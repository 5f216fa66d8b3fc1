"""What both apps answer, and their own record of it. Runs in the apps' environment."""

import hashlib
import json
import os
import re
from pathlib import Path

# Spelt as the page reader spells Markdown, since a page does not show how its source was spelt.
BODIES = [
    "Some **bold**, some *italic*, `inline_code` and a [link](https://example.com/a?b=1).\n\n"
    "Привет, 你好 🙂 and 1 < 2 & 3.",
    "## Steps\n\n1. Boil.\n2. Pour.\n   - slowly\n   - all of it\n\n> Hot!\n\n---\n\n~~End~~",
    'Run this:\n\n```python\ndef greet(name):\n    if name:\n\n        return f"<{name}>"\n```',
    "| Tea | Minutes |\n| --- | --- |\n| green | 2 |\n| **black** | 4 |\n\nThat is all.",
]
PAUSE_S = 0.02

_records = Path(os.environ["RECORDS"])


def answer(name, prompt, files=()):
    """The pieces of the next answer. A prompt of "say: TEXT" is answered with TEXT.

    The app fails where a piece would hold a "¡". `files` are pairs of a name and a path.
    """
    count = len(_records.read_text("utf-8").splitlines())
    body = BODIES[count % len(BODIES)]
    text = prompt[5:] if prompt.startswith("say: ") else f"{name} answer {count + 1}.\n\n{body}"
    with _records.open("a", encoding="utf-8") as file:
        digests = {
            name: hashlib.sha256(Path(path).read_bytes()).hexdigest() for name, path in files
        }
        print(json.dumps({"prompt": prompt, "answer": text, "files": digests}), file=file)
    for piece in re.findall(r".{1,6}", text, re.DOTALL):
        if "¡" in piece:
            raise RuntimeError("The model broke down.")
        yield piece
    while _records.with_name("held").exists():
        yield ""
