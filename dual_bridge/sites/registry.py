"""The sites that have a decoder: each folder whose decoder.py defines DECODER."""

import importlib
from functools import cache
from pathlib import Path
from typing import Any

from dual_bridge.core.prompt import Options
from dual_bridge.sites.base import SiteDecoder
from dual_bridge.sites.decoder import Opened


@cache
def site_names() -> tuple[str, ...]:
    return tuple(sorted(file.parent.name for file in Path(__file__).parent.glob("*/decoder.py")))


def new_decoder(name: str) -> SiteDecoder[Any] | None:
    """A decoder for one tab; None for a site that is read from its page."""
    if name not in site_names():
        return None
    decoder: SiteDecoder[Any] = importlib.import_module(f"{__package__}.{name}.decoder").DECODER()
    return decoder


def load_time_stream(name: str) -> str | None:
    """The path of the site's stream, if its page opens it once, as it loads.

    A bridge that attached later cannot read it until the tab is reloaded or the page reopens it.
    """
    decoder = new_decoder(name)
    return decoder.load_time_stream if decoder else None


def options_in(name: str, request: Opened) -> Options:
    """What a turn's request asks for, as far as the site's options.py can tell."""
    if not (Path(__file__).parent / name / "options.py").exists():
        return Options()
    options: Options = importlib.import_module(f"{__package__}.{name}.options").options_in(request)
    return options
