"""What changed in an answer between two previews."""

from typing import Self

from dual_bridge.core.model import Frozen
from dual_bridge.core.turn import Answer


class Delta(Frozen):
    """The start of the text and of the reasoning is kept; `rest` holds what follows it now."""

    kept_text: int = 0
    kept_reasoning: int = 0
    rest: Answer = Answer()

    @classmethod
    def between(cls, old: Answer, new: Answer) -> Self:
        text, reasoning = _shared(old.text, new.text), _shared(old.reasoning, new.reasoning)
        rest = {"text": new.text[text:], "reasoning": new.reasoning[reasoning:]}
        return cls(kept_text=text, kept_reasoning=reasoning, rest=new.model_copy(update=rest))

    def apply(self, old: Answer) -> Answer:
        text = old.text[: self.kept_text] + self.rest.text
        reasoning = old.reasoning[: self.kept_reasoning] + self.rest.reasoning
        return self.rest.model_copy(update={"text": text, "reasoning": reasoning})


def _shared(old: str, new: str) -> int:
    """The length of their common start, by bisection, since comparing slices is fast."""
    if new.startswith(old):
        return len(old)
    low, high = 0, min(len(old), len(new))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if old[low:middle] == new[low:middle] else (low, middle - 1)
    return low
