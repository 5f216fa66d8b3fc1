"""The files that go with prompts, and how the sites take each one. No two are alike."""

import hashlib
import itertools
import math
import random
import time
from dataclasses import dataclass
from pathlib import Path

_HEADS = {".pdf": b"%PDF-1.7\n", ".png": b"\x89PNG\r\n\x1a\n"}
_EVERY_FAILURE = 5


@dataclass
class File:
    path: Path
    sha256: str
    takes_s: float  # at the site
    fails_once: bool
    held_until: float = 0
    arrived: float | None = None  # the first time


class Files:
    def __init__(self, folder, seed):
        self._by_name = {}
        self._folder = folder
        self._seed = seed
        self._numbers = itertools.count(1)
        folder.mkdir()

    def some(self, chance):
        return [self._new() for _ in range(chance.choice((0, 1, 2)))]

    def sound(self):
        """A document, since Qwen's page does not ask how an image is getting on."""
        file = self._new(".pdf")
        file.fails_once = False
        return file

    def held(self):
        """The site works on it until `held_until` is set, so its prompt cannot leave before."""
        file = self.sound()
        file.held_until = math.inf
        return file

    def status(self, upload, at):
        """For the mocks, whose own options would give every process's uploads the same fate."""
        file = self._by_name[upload.name]
        file.arrived = file.arrived or at
        if time.time() < max(at + file.takes_s, file.held_until):
            return "pending"
        return "failed" if file.fails_once and at == file.arrived else "done"

    def _new(self, suffix=None):
        number = next(self._numbers)
        chance = random.Random(f"{self._seed} file {number}")
        suffix = suffix or chance.choice(list(_HEADS))
        data = _HEADS[suffix] + chance.randbytes(chance.choice((100, 5000, 300_000)))
        path = self._folder / f"{chance.choice(('chart', 'отчёт '))}{number}{suffix}"
        path.write_bytes(data)
        digest, takes_s = hashlib.sha256(data).hexdigest(), chance.choice((0, 0.1, 0.5))
        self._by_name[path.name] = File(path, digest, takes_s, number % _EVERY_FAILURE == 0)
        return self._by_name[path.name]
