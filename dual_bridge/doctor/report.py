"""`--report`: what a maintainer needs to mend a profile.

Every string in it is a constant of ours, a version number, or has been through `masked`.
"""

import json
import platform
import re
from pathlib import Path
from typing import Any

from dual_bridge import __version__
from dual_bridge.config.atomic import write_private
from dual_bridge.config.config import Config
from dual_bridge.config.paths import Paths
from dual_bridge.config.profiles import shipped_profiles
from dual_bridge.core.errors import doctor as errors
from dual_bridge.core.phrase import UsageError
from dual_bridge.core.turn import Turn
from dual_bridge.doctor.findings import Findings
from dual_bridge.doctor.masking import masked
from dual_bridge.doctor.page import Outline, Survey
from dual_bridge.sites.profile import Profile

FORMAT = 1


def check_destination(file: Path) -> None:
    paths = Paths.find()
    if file.resolve() in (paths.config_file.resolve(), paths.database.resolve()):
        raise UsageError(errors.REPORT_OVER_OURS(file=str(file)))


def write_report(file: Path, config: Config, browser: str | None, windows: list[Findings]) -> None:
    write_private(file, json.dumps(_report(config, browser, windows), indent=2) + "\n")


def _report(config: Config, browser: str | None, windows: list[Findings]) -> dict[str, Any]:
    # Not all four numbers, which would read as an address and tell more than is needed.
    version = re.fullmatch(r"(?:Headless)?(Chrome|Chromium|Edg)/(\d+)[\d.]*", browser or "")
    return {
        "format": FORMAT,
        "versions": {
            "dual_bridge": __version__,
            "python": platform.python_version(),
            "system": platform.system(),
            "browser": version and f"{version[1]} {version[2]}",
        },
        "windows": [_window(findings, config.profiles.get(findings.site)) for findings in windows],
    }


def _window(findings: Findings, profile: Profile | None) -> dict[str, Any]:
    shipped = shipped_profiles().get(findings.site)
    about: dict[str, Any] = {
        "window": findings.window,
        # A name that the person chose can be their employer's.
        "site": findings.site if shipped else "<own site>" if profile else "<api>",
        "checks": {
            subject: {"result": each.verdict, "code": each.code}
            for subject, each in findings.found.items()
        },
        "turn": findings.turn and _turn(findings.turn),
    }
    if not profile:
        return about
    usual = Profile(name=profile.name, **(shipped or {"title": profile.name, "url": profile.url}))
    return {
        **about,
        "capture": profile.capture,
        "overridden": [key for key, value in profile if value != getattr(usual, key)],
        "page": findings.survey and _page(findings.survey),
        "page_after_turn": findings.after and _page(findings.after),
        "streams": findings.traffic and findings.traffic(),
    }


def _turn(turn: Turn) -> dict[str, Any]:
    return {
        "state": turn.state.value,
        "capture": turn.answer.capture,
        "confirmed": turn.confirmed,
        "text_length": len(turn.answer.text),
        "reasoning_length": len(turn.answer.reasoning),
        "error": turn.error and turn.error.code,
        "notes": [note.code for note in turn.notes],
    }


def _page(survey: Survey) -> dict[str, Any]:
    selectors: dict[str, list[dict[str, Any]]] = {}
    for hit in survey.hits:
        counts = {"selector": masked(hit.selector), "present": hit.present, "shown": hit.shown}
        selectors.setdefault(hit.key, []).append(counts)
    return {
        "found_by": {"composer": survey.composer, "send": survey.send, "stop": survey.stop},
        "selectors": selectors,
        "invalid_selectors": len(survey.bad_selectors),
        "editors": [_element(each) for each in survey.editors],
        "buttons": [_element(each) for each in survey.buttons],
        "last_answer": [_element(each) for each in survey.answer],
    }


def _element(outline: Outline) -> str:
    attributes = (
        masked(name) + (f"='{masked(value)}'" if value else "")
        for name, value in outline.attributes
    )
    return " ".join([masked(outline.tag), *attributes])
