"""Telling a conversation that goes round in circles from one that gets somewhere.

Likeness alone cannot: two revisions of a long text are far more alike than two ways to say
thanks. So courtesies are set aside, and what is left must be new. In a long text or a program any
change is new; in a short remark, a few changed words are not.
"""

import re
import unicodedata
from collections import deque
from dataclasses import dataclass
from difflib import SequenceMatcher

STALE_IN_A_ROW = 4  # twice from each side
_REMEMBERED = 8
_REMARK_WORDS = 60
_REMARK_LINES = 3
_LONGEST_READ = 20_000  # characters; reading more would delay the forward
_ALIKE = 0.75
_COURTESY_WORDS = 20

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# This and `_COURTESY` take 8 ms to compile, which is left to the first relay.
_WORD = rf"[{_CJK}]|[^\W{_CJK}]+"
_CLAUSE_END = re.compile(r"[.!?,;:\n。、…—]+")
_CODE = re.compile(r"```|[{}=<>]|\w\(")
_COURTESY = (
    r"\b(?:thank|grateful|appreciat|you.?re (?:\w+ )?welcome|you are (?:\w+ )?welcome|pleasure"
    r"|glad|happy to|kind words|(?:so|very|too) kind|likewise|you too|same to you|any ?time\b"
    r"|(?:good)?bye\b|farewell|take care|see you|talk soon|until next time|all the best|cheers"
    r"|best wishes|wish(?:ing)? you|have an? \w+ (?:day|one|evening)|feel free|let me know"
    r"|here to help|here (?:if|when)|anything else|(?:i|we) (?:\w+ )?agree|agreed\b|well said"
    r"|if you (?:ever )?(?:have|need)|hesitate|reach out|means a lot|delight|enjoy"
    r"|no problem|(?:great|nice|lovely|wonderful) (?:chat|talk|convers)"
    r"|спасибо|благодар|пожалуйста|не за что|рад[аы]?\b|приятно|взаимно|до свидания|до встречи"
    r"|до связи|всего (?:\w+ )?(?:доброго|хорошего|наилучшего)|(?:хорошего|отличного) дня|удачи"
    r"|обращай|соглас(?:ен|на)|(?:вам|тебе) тоже|и (?:вам|тебе)\b|желаю|добрые слова"
    r"|если (?:\w+ ){0,4}(?:вопрос|понадоб|нужн)|на связи|пишите)"
    r"|谢|謝|感激|客气|不用客|再见|拜拜|祝你|祝您|很高兴|荣幸|随时|保重|同意|愉快|彼此彼此|下次"
    r"|如果.{0,6}(?:问题|需要)|欢迎"
)


@dataclass(frozen=True)
class _Gist:
    words: tuple[str, ...]
    only_courtesy: bool
    remark: bool


def _gist(text: str) -> _Gist:
    if len(text) > _LONGEST_READ:
        return _Gist((text,), only_courtesy=False, remark=False)
    text = unicodedata.normalize("NFKC", text)
    if _CODE.search(text):
        # In a program a sign, a capital or an indent is a change.
        lines = (line.rstrip() for line in text.splitlines())
        kept = tuple(line for line in lines if line and (_CODE.search(line) or _said(line)[0]))
        return _Gist(kept, only_courtesy=False, remark=False)
    words, courtesies = _said(text)
    return _Gist(
        tuple(words),
        only_courtesy=courtesies > 0 and len(words) <= max(2, courtesies * 3 // 4),
        remark=len(words) <= _REMARK_WORDS and text.strip().count("\n") < _REMARK_LINES,
    )


def _said(text: str) -> tuple[list[str], int]:
    """The words that are not courtesies, and the number of those that are."""
    words: list[str] = []
    courtesies = 0
    for clause in _CLAUSE_END.split(text.casefold()):
        found = re.findall(_WORD, clause)
        if len(found) <= _COURTESY_WORDS and re.search(_COURTESY, clause):
            courtesies += len(found)
        else:
            words += found
    return words, courtesies


def _numbers(gist: _Gist) -> list[str]:
    return [word for word in gist.words if any(map(str.isdigit, word))]


def _repeats(new: _Gist, old: _Gist) -> bool:
    if new.words == old.words:
        return True
    if not (new.remark and old.remark) or _numbers(new) != _numbers(old):
        return False
    return SequenceMatcher(None, old.words, new.words, autojunk=False).ratio() >= _ALIKE


class Repetition:
    def __init__(self) -> None:
        self._recent: deque[_Gist] = deque(maxlen=_REMEMBERED)
        self._stale = 0

    def is_loop(self, prompt: str, answer: str) -> bool:
        """Take the next answer, from either side."""
        gist = _gist(answer)
        builds_on_prompt = len(answer) > len(prompt) and prompt in answer
        stale = gist.only_courtesy or (
            not builds_on_prompt and any(_repeats(gist, old) for old in self._recent)
        )
        self._recent.append(gist)
        self._stale = self._stale + 1 if stale else 0
        return self._stale >= STALE_IN_A_ROW


def holds_phrase(text: str, phrase: str) -> bool:
    """In any letter case, and not as part of a longer word."""
    words = phrase.casefold().split()
    if not words:
        return False
    letter = rf"[^\W_{_CJK}]"
    before = rf"(?<!{letter})" if re.match(letter, words[0]) else ""
    after = rf"(?!{letter})" if re.match(letter, words[-1][-1]) else ""
    pattern = before + r"\s+".join(map(re.escape, words)) + after
    return re.search(pattern, text.casefold()) is not None
