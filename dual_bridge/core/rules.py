"""The limits and ends that the settings give to a run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rules:
    """The `[relay]` settings, which hold for every run."""

    limit: int
    debounce_s: float
    stop_phrase: str = ""
    stop_on_repeat: bool = True
    limit_is_default: bool = False  # the person has set none
