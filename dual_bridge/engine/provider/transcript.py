"""A caller's messages, and the digests by which they are known again."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Role = Literal["user", "assistant", "tool"]


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    text: str


def _link(digest: str, role: str, text: str) -> str:
    # Clients trim the answers that they keep.
    text = text.strip() if role == "assistant" else text
    return hashlib.sha256(f"{digest}\n{role}\n{text}".encode()).hexdigest()


@dataclass(frozen=True)
class Transcript:
    site: str
    system: str
    messages: tuple[Message, ...]
    offers_tools: bool = False

    @cached_property
    def _chain(self) -> list[str]:
        """Entry n stands for the site, the system text and the first n messages."""
        chain = [_link(self.site, "system", self.system)]
        for message in self.messages:
            chain.append(_link(chain[-1], message.role, message.text))
        return chain

    @property
    def digest(self) -> str:
        return self._chain[-1]

    def digest_with(self, answer: str) -> str:
        return _link(self.digest, "assistant", answer)

    @cached_property
    def extends(self) -> dict[str, int]:
        """The digest and length of each shorter transcript in here that ends in an answer."""
        return {
            self._chain[count]: count
            for count, message in enumerate(self.messages[:-1], start=1)
            if message.role == "assistant"
        }
