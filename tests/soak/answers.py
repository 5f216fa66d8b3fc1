"""What the sites say, and the faults in their streams. No two texts are alike."""

import random

from dual_bridge.mocks import (
    Cut,
    DropStop,
    Fail,
    HandOff,
    KeepAlive,
    Pause,
    Preamble,
    Reply,
    Search,
    Think,
)

_FAULT_SHARE = 0.12
_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшэюя", "你好白天模型回答问题")
# Each comes back unchanged from the rendered page as well, where a turn is read after a fault.
_AWKWARD = (
    "```py\nif a_b * c:\n    print('$& ${x} </script>')\n```",
    "- one 🙂\n- two `x`",
    "**Bold** and *slanted*",
    "## A heading",
)


def prose(chance, words):
    def word():
        return "".join(chance.choices(chance.choice(_ALPHABETS), k=chance.randint(3, 9)))

    return " ".join(word() for _ in range(words))


def _faults(chance, head, tail, site):
    wait = chance.uniform(0, 0.4)
    resume = Cut("resume", after_s=wait, replay=chance.random() < 0.5)
    faults = {
        "cut": (head, Cut()),
        "cut, closed in good order": (head, Cut(clean=True)),
        "cut, the site goes on": (head, Cut(), tail),
        "cut before any byte": (Cut(), head, tail),
        "cut and resumed": (head, resume, tail),
        "error in mid-answer": (head, Fail(in_stream=True)),
        "pause": (head, Pause(3 * wait), KeepAlive(), tail),
        "pause with no Stop button": (head, DropStop(), Pause(3 * wait), tail),
        "search": (Search(), head, tail),
    }
    if site == "chatgpt":
        faults["hand-off"] = (HandOff(), head, tail)
        faults["preamble"] = (Preamble(prose(chance, 5)), Pause(wait), head, tail)
    return faults


class Answers:
    def __init__(self, seed):
        self.fault_of = {}  # by prompt
        self.words = None  # of every answer, if set
        self._seed = seed
        self._count = 0

    def reply(self, site, prompt):
        self._count += 1
        chance = random.Random(f"{self._seed} {self._count}")
        words = self.words or (1500 if chance.random() < 0.02 else chance.randint(8, 60))
        head = f"{prose(chance, 8)}\n\n{chance.choice(_AWKWARD)}\n\n{prose(chance, 4)}"
        tail = f" {prose(chance, words)}."
        steps = self.steps(chance, site, prompt, head, tail)
        chunk = (len(head) + len(tail)) // chance.choice((1, 3, 12)) + 1
        return Reply(*steps, chunk=chunk, pace=chance.choice((0, 0, 0.01)))

    def steps(self, chance, site, prompt, head, tail):
        thought = [Think(prose(chance, 12))] * chance.randint(0, 1)
        if chance.random() < _FAULT_SHARE:
            return self.faulty(None, chance, site, prompt, head, tail)
        return (*thought, head, tail)

    def faulty(self, name, chance, site, prompt, head, tail):
        """With the fault of that name, or with any."""
        faults = _faults(chance, head, tail, site)
        name = self.fault_of[prompt.text] = name or chance.choice(list(faults))
        return faults[name]
