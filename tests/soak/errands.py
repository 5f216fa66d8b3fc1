"""The messages of the processes beside the relay, each known at the sites by a mark in its text."""

import itertools
import json
import random
import re
from dataclasses import dataclass, field

from dual_bridge.mocks import Pause, Reply

from .answers import prose

TOOL = "look_up"
CORRECTION = "The client could not use your last reply"
_MARK = re.compile(r"errand(\d+)")


@dataclass(frozen=True)
class Said:
    text: str
    calls: tuple[str, ...] = ()  # the argument of each


@dataclass
class Errand:
    number: int
    site: str
    files: list
    earlier: tuple[int, ...]  # the errands that its conversation must already hold
    replies: list[str]  # of which kind each of the site's replies is; the last one repeats
    chance: random.Random
    exchanges: list = field(default_factory=list)  # (the server's record, what it meant or None)
    got: list[Said] = field(default_factory=list)  # all that its sender was given as complete
    stopped_at: float | None = None

    def __post_init__(self):
        self.text = f"errand{self.number} {prose(self.chance, 6)}"


def marks_in(text):
    return [int(number) for number in _MARK.findall(text)]


class Errands:
    def __init__(self, seed, answers):
        self.by_number = {}
        self._seed = seed
        self._answers = answers
        self._numbers = itertools.count(1)
        self._latest = {}  # by conversation

    def new(self, site, files, earlier, *replies):
        number = next(self._numbers)
        chance = random.Random(f"{self._seed} errand {number}")
        errand = Errand(number, site, files, tuple(earlier), list(replies), chance)
        self.by_number[number] = errand
        return errand

    def reply(self, site, prompt):
        """What the site says to any prompt, the relay's too."""
        if marks := marks_in(prompt.text):
            errand = self._latest[prompt.conversation] = self.by_number[max(marks)]
        elif prompt.text.startswith(CORRECTION) and prompt.conversation in self._latest:
            errand = self._latest[prompt.conversation]
        else:
            return self._answers.reply(site, prompt)
        kind = errand.replies[min(len(errand.exchanges), len(errand.replies) - 1)]
        steps, meant = self._steps(kind, errand.chance, site, prompt)
        errand.exchanges.append((prompt, meant))
        return Reply(*steps, chunk=errand.chance.choice((7, 60, 600)))

    def _steps(self, kind, chance, site, prompt):
        text, words = prose(chance, 8), (prose(chance, 2), prose(chance, 2))
        first, second = (_call(TOOL, word) for word in words)
        head, tail, meant = text + first, second, Said(text, words)
        match kind:
            case "text" | "slow text":
                head, tail = text, f" {prose(chance, 20)}."
                meant = Said(head + tail)
                if kind == "slow text":
                    return (head, Pause(2), tail), meant
            case "repairable call":
                tail = second.replace('"}}', '",}}')
            case "unknown tool":
                tail, meant = _call(f"other_{chance.randrange(10**9)}", words[1]), None
            case "runaway":
                return (head, tail, f"\n[RESULT 1]\n{prose(chance, 9)}", Pause(1), " End."), meant
            case "cut between calls":
                return self._answers.faulty("cut", chance, site, prompt, head, tail), meant
        return self._answers.steps(chance, site, prompt, head, tail), meant


def _call(name, word):
    call = json.dumps({"name": name, "arguments": {"word": word}}, ensure_ascii=False)
    return f"\n[CALL]\n{call}\n[/CALL]"
