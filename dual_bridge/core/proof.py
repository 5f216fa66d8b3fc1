"""Whether a turn's request and stream bear out the options that were set for it."""

from collections.abc import Sequence

from dual_bridge.core.choices import Choice, Choices, words_of
from dual_bridge.core.notes import options as notes
from dual_bridge.core.phrase import Note
from dual_bridge.core.prompt import Options

_SMALLER = {"mini", "nano", "lite"}


def _is_same(chosen: str, reported: str, offered: Sequence[Choice]) -> bool | None:
    """Compares a menu's label with an id. None if they cannot be compared."""
    ours, theirs = set(words_of(chosen)), set(words_of(reported))
    others = [set(words_of(each.name)) for each in offered if each.name != chosen]
    rivals = [words for words in others if words and words <= theirs and not words <= ours]
    if ours and ours <= theirs:
        return not any(ours < words for words in rivals) and not (theirs - ours) & _SMALLER
    versions = [{word for word in words if word[0].isdigit()} for words in (ours, theirs)]
    if rivals or theirs in others or (all(versions) and not versions[0] & versions[1]):
        return False
    return None


def _name_note(
    option: str, chosen: str, reports: Sequence[str | None], offered: Sequence[Choice]
) -> Note | None:
    verdicts = {each: _is_same(chosen, each, offered) for each in reports if each}
    if "auto" in words_of(chosen) and any(verdicts.values()):
        return None  # the site's own pick is what was asked for
    if used := next((name for name, same in verdicts.items() if same is False), None):
        return notes.OTHER_USED(option=option, wanted=chosen, used=used)
    if any(verdicts.values()):
        return None
    if verdicts:
        return notes.NOT_COMPARABLE(option=option, wanted=chosen, used=next(iter(verdicts)))
    return notes.NOT_REPORTED(option=option)


def check_used(
    chosen: Options, offered: Choices, requested: Options, answered_by: str | None
) -> list[Note]:
    """A note for each option that the site did not use, or of which it says nothing."""
    found: list[Note | None] = []
    if chosen.model:
        reports = (answered_by, requested.model)
        found.append(_name_note("model", chosen.model, reports, offered.models))
    if chosen.effort:
        found.append(_name_note("effort", chosen.effort, (requested.effort,), offered.efforts))
    if chosen.search is not None:
        if requested.search is None:
            found.append(notes.NOT_REPORTED(option="search"))
        elif requested.search != chosen.search:
            found.append(notes.SEARCH_ON() if requested.search else notes.SEARCH_OFF())
    if chosen.temporary and not requested.temporary:
        unknown = requested.temporary is None
        found.append(notes.NOT_REPORTED(option="temporary") if unknown else notes.NOT_TEMPORARY())
    return [note for note in found if note]
