"""What a mock says when it has no script: a small worked example, different every time."""

import codecs
import itertools
import math
import re
from collections import Counter

from .script import Reply, Think

_serials = itertools.count()  # shared, so that two mocks in a relay take different subjects


def _word_counts(_: int, words: list[str]) -> tuple[str, str]:
    common = Counter(word.lower() for word in words).most_common(3) or [("(none)", 0)]
    rows = "".join(f"| {word[:20]} | {count} |\n" for word, count in common)
    return "Counting words", (
        f"I cannot understand your message, but I can measure it: **{len(words)}** in all. "
        f"These come up most:\n\n| word | times |\n|---|---|\n{rows}\n"
        "- Reasoning is kept apart from the answer.\n"
        "- Tables, lists and code arrive as Markdown.\n\n"
        "```python\nfrom collections import Counter\n\n"
        "print(Counter(message.lower().split()).most_common(3))\n```"
    )


def _euclid(n: int, _: list[str]) -> tuple[str, str]:
    a, b = 42 * (n + 7), 30 * (n + 3)
    steps: list[str] = []
    x, y = a, b
    while y:
        steps.append(f"{len(steps) + 1}. {x} divided by {y} leaves **{x % y}**")
        x, y = y, x % y
    return "An old algorithm", (
        f"Euclid finds the greatest common divisor of {a} and {b} by remainders alone:\n\n"
        + "\n".join(steps)
        + f"\n\nSo it is **{x}**. The whole method fits in two lines:\n\n"
        "```python\ndef gcd(a, b):\n    return gcd(b, a % b) if b else a\n```"
    )


def _cipher(_: int, words: list[str]) -> tuple[str, str]:
    plain = [word for word in words if word.isascii() and word.isalpha()][-4:] or ["bridge"]
    pairs = "\n".join(f"- {word[:20]} → `{codecs.encode(word[:20], 'rot13')}`" for word in plain)
    return "A very weak cipher", (
        f"ROT13 moves each letter halfway round the alphabet:\n\n{pairs}\n\n"
        "```sh\necho \"$secret\" | tr 'A-Za-z' 'N-ZA-Mn-za-m'\n```\n\n"
        "> Applying it twice is *not* twice as safe."
    )


def _hailstones(n: int, _: list[str]) -> tuple[str, str]:
    path = [n + 6]
    while path[-1] != 1:
        path.append(3 * path[-1] + 1 if path[-1] % 2 else path[-1] // 2)
    return "Hailstone numbers", (
        "Take a number. Halve it if it is even; otherwise triple it and add one.\n\n"
        f"- Start: **{path[0]}**\n- First moves: {' → '.join(map(str, path[1:7]))}\n"
        f"- Peak: **{max(path)}**\n- Moves to reach 1: **{len(path) - 1}**\n\n"
        "```javascript\nconst next = (n) => (n % 2 ? 3 * n + 1 : n / 2);\n```\n\n"
        "Nobody has proved that every start comes down. 🌧️"
    )


def _bases(n: int, _: list[str]) -> tuple[str, str]:
    value = 97 * n + 58
    return "One number, three spellings", (
        f"Here is {value} as a computer might write it:\n\n| base | digits |\n|---|---|\n"
        f"| 2 | `{value:b}` |\n| 8 | `{value:o}` |\n| 16 | `{value:x}` |\n\n"
        f'```rust\nfn main() {{\n    println!("{{0:b}} {{0:o}} {{0:x}}", {value});\n}}\n```'
    )


def _birthdays(n: int, _: list[str]) -> tuple[str, str]:
    guests = 12 + n % 47
    chance = 1 - math.perm(365, guests) / 365**guests
    return "Shared birthdays", (
        f"At a party of {guests}, the chance that two guests share a birthday is about "
        f"**{chance:.0%}**. It feels too high, because:\n\n"
        "1. You think of matches with *your own* day.\n"
        f"2. Any pair will do, and there are {math.comb(guests, 2)} pairs.\n\n"
        f"```python\n1 - math.perm(365, {guests}) / 365**{guests}\n```"
    )


def _folding(n: int, _: list[str]) -> tuple[str, str]:
    folds = 14 + n % 23
    heights = "\n".join(f"- {k} folds: {2**k / 10_000:,.1f} m" for k in range(folds, folds + 9, 3))
    return "Folding paper", (
        f"A sheet is a tenth of a millimetre thick, and each fold doubles that:\n\n{heights}\n\n"
        "```sql\nSELECT folds, power(2, folds) / 10000 AS metres FROM attempts;\n```\n\n"
        "Growth like this is why a relay has a limit."
    )


def _primes(n: int, _: list[str]) -> tuple[str, str]:
    start = 50 * (n + 1)
    found = [k for k in range(start, start + 50) if all(k % d for d in range(2, math.isqrt(k) + 1))]
    return "Hunting primes", (
        f"From {start} to {start + 50}, these survive trial division: "
        f"{', '.join(f'**{prime}**' for prime in found) or 'none'}.\n\n"
        "- Divisors need checking only up to the square root.\n"
        "- They thin out, yet never run out.\n\n"
        "```go\nfor d := 2; d*d <= n; d++ {\n\tif n%d == 0 {\n\t\treturn false\n\t}\n}\n```"
    )


_SUBJECTS = (_word_counts, _euclid, _cipher, _hailstones, _bases, _birthdays, _folding, _primes)


def demo_reply(title: str, prompt: str) -> Reply:
    serial = next(_serials)
    heading, body = _SUBJECTS[serial % len(_SUBJECTS)](serial, re.findall(r"[^\W_]+", prompt))
    opening = re.sub(r"[\\`*_#<>\[\]|$~]", "", prompt.strip().partition("\n")[0][:200]).strip()
    quoted = opening if len(opening) <= 60 else opening[:59] + "…"
    return Reply(
        Think(f"The message has {len(prompt)} characters. I am no model, so: {heading.lower()}."),
        f"### {heading}\n\nYou wrote “{quoted}”. I am a **mock** of {title}, so here is "
        f"prepared example {serial + 1}.\n\n{body}",
        chunk=12,
        pace=0.02,
    )
