"""The one string that z.ai streams, in which reasoning, tool calls and the answer take turns.

The newer stream tells them apart by each piece's phase. The older one wraps reasoning and tool
calls in tags, and edits the string: one edit can hold the end of one and the start of another.
"""

import re
from dataclasses import dataclass
from typing import Literal

from dual_bridge.sites.markdown import paragraphs
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import Gap, check_answer

Kind = Literal["thinking", "answer", "edit"]

_TAG = re.compile(r'<details type="(?:reasoning|tool_calls)"|<glm_block\b')
_SUMMARY = re.compile(r"\A\s*<summary>[^<]*</summary>")


@dataclass
class _Run:
    kind: Kind
    start: int  # in UTF-16 units, as the page counts
    text: Rope


class Content:
    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self._length = 0

    def append(self, kind: Kind, text: str) -> None:
        if not self._runs or self._runs[-1].kind != kind:
            self._runs.append(_Run(kind, self._length, Rope()))
        self._runs[-1].text.append(text)
        self._length += len(text.encode("utf-16-le", "surrogatepass")) // 2
        check_answer(self._length // 2)

    def cut(self, length: int) -> None:
        if not 0 <= length <= self._length:
            raise Gap
        while self._runs and self._runs[-1].start > length:
            self._runs.pop()
        if self._runs:
            self._runs[-1].text.truncate(length - self._runs[-1].start)
        self._length = length

    def split(self) -> tuple[str, str]:
        """The answer and the reasoning."""
        parts = _Parts()
        before: list[_Run] = []
        for run in self._runs:
            if run.kind == "answer":
                parts.add(before, str(run.text))
                before = []
            else:
                before.append(run)
        parts.add(before, "")
        return parts.answer(), paragraphs(*parts.thoughts)


class _Parts:
    def __init__(self) -> None:
        self.thoughts: list[str] = []
        self._passages: list[list[str]] = [[]]  # of the answer, between thoughts and tool calls

    def answer(self) -> str:
        first, *later = map("".join, self._passages)
        texts = [text for text in (first, *(text.lstrip("\n") for text in later)) if text.strip()]
        return paragraphs(*(text.rstrip("\n") for text in texts[:-1]), *texts[-1:])

    def add(self, before: list[_Run], answer: str) -> None:
        """A tag counts only if it opens `before`: in the answer's own pieces it is the model's."""
        head = "".join(str(run.text) for run in before)
        if _TAG.search(head):
            self._add_tagged(head + answer, len(head))
            return
        for run in before:
            if run.kind == "thinking":
                self._interrupt(str(run.text))
            else:
                self._passages[-1].append(str(run.text))
        self._passages[-1].append(answer)

    def _add_tagged(self, text: str, head: int) -> None:
        position, last_closer = 0, text.rfind("\n</details>") + len("\n</details>")
        while tag := _TAG.search(text, position, head):
            self._passages[-1].append(text[position : tag.start()])
            is_thought = "reasoning" in tag[0]
            closer = "</glm_block>" if "glm_block" in tag[0] else "</details>"
            # Reasoning is quoted, so a closing tag that it mentions does not start a line.
            end = text.find(f"\n{closer}", tag.end(), last_closer) + 1 if is_thought else 0
            end = end or text.find(closer, tag.end())
            end, position = (head, head) if end < 0 else (end, end + len(closer))
            body = _SUMMARY.sub("", text[tag.end() : end].partition(">")[2])
            self._interrupt(re.sub("(?m)^> ?", "", body) if is_thought else "")
        self._passages[-1].append(text[position:])

    def _interrupt(self, thought: str) -> None:
        self.thoughts.append(thought.strip())
        self._passages.append([])
