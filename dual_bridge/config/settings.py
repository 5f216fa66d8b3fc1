"""Every setting and its default."""

import re
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from dual_bridge.core.limits import RELAY_HARD_CAP
from dual_bridge.core.model import Frozen
from dual_bridge.core.prompt import Options
from dual_bridge.core.rules import Rules
from dual_bridge.i18n import _


def debugging_address(value: object) -> int | str:
    """A port, or a URL with its scheme."""
    text = str(value).strip()
    try:
        if text.isdecimal() and 0 < int(text) < 65536:
            return int(text)
        url = text if "://" in text else f"http://{text}"
        parts = urlsplit(url)
        has_port = parts.port or (url == text and parts.port is None)
        if parts.scheme in ("http", "https", "ws", "wss") and parts.hostname and has_port:
            return url
    except ValueError:
        pass
    raise ValueError(_('a port such as 9222, or a URL such as "http://127.0.0.1:9222"'))


def _lower_case(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name.strip().lower() for name in names)


class BrowserSettings(Frozen):
    cdp: Annotated[int | str, BeforeValidator(debugging_address)] = Field(
        9222, description="The debugging port on 127.0.0.1, or its URL."
    )
    path: str | None = Field(None, description="The browser to start; else the first found.")
    profile: str | None = Field(
        None, description="The folder of its profile; else browser-profile in the data folder."
    )
    flags: tuple[str, ...] = Field((), description="Extra flags for the browser.")
    turns_per_site: int = Field(
        3, ge=1, le=100, description="Answers at once on one site, over all bridges; more wait."
    )


class RelaySettings(Frozen):
    consent: bool = Field(False, description="Answers may pass from one provider to another.")
    debounce_ms: int = Field(800, ge=0, le=600_000, description="The wait before a forward.")
    max_iterations: int = Field(
        10, ge=1, le=RELAY_HARD_CAP, description="Forwards in a relay, both ways together."
    )
    stop_phrase: str = Field("", description="An answer that holds it ends the relay.")
    images: bool = Field(False, description="Also forward the images that a model makes.")
    stop_on_repeat: bool = Field(True, description="End when the answers keep nearly repeating.")

    @property
    def rules(self) -> Rules:
        is_default = "max_iterations" not in self.model_fields_set
        ending = (self.stop_phrase, self.stop_on_repeat)
        return Rules(self.max_iterations, self.debounce_ms / 1000, *ending, is_default)


class Timeouts(Frozen):
    connect_s: float = Field(30, gt=0, description="For the browser, and for a tab to be ready.")
    injection_s: float = Field(
        15, gt=0, description="To fill and send, and for the site's request."
    )
    upload_s: float = Field(300, gt=0, description="For the site to take one file.")
    image_s: float = Field(180, gt=0, description="For the page to load an image to be saved.")
    generation_s: float = Field(300, gt=0, description="Without a sign of life from the site.")
    turn_s: float = Field(3600, gt=0, description="For one answer in all.")
    resume_s: float = Field(5, gt=0, description="For the page to resume a broken stream.")


class HistorySettings(Frozen):
    enabled: bool = Field(True, description="Store turns.")
    keep_days: int = Field(
        0, ge=0, description="Delete conversations unused for longer; 0 keeps all."
    )


class UiSettings(Frozen):
    language: Literal["auto", "en", "ru"] = Field(
        "auto", description="The language; auto follows the locale."
    )
    theme: Literal["dark", "light"] = Field("dark", description="The colours.")
    bell: bool = Field(False, description="Ring after a long answer and at a relay's end.")
    updates_per_second: int = Field(10, ge=1, le=60, description="Screen updates per window.")


class LogSettings(Frozen):
    level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="The least severe lines to log."
    )
    chat_text: bool = Field(False, description="Also log prompts and answers.")


def _host(name: str) -> str:
    if not re.fullmatch(r"([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?", name):
        raise ValueError("give a host name, with a port if need be, as in host.docker.internal")
    return name.lower()


def _origin(url: str) -> str:
    if not re.fullmatch(r"[A-Za-z][\w+.-]*://[^\s/*]+/?", url):
        raise ValueError("give a scheme, host and port only, as in http://localhost:3000")
    return url.lower().removesuffix("/")


_Host = Annotated[str, AfterValidator(_host)]
_Origin = Annotated[str, AfterValidator(_origin)]


class ServeSettings(Frozen):
    port: int = Field(
        8765, ge=0, le=65535, description="The port on 127.0.0.1; 0 takes any free one."
    )
    queue: int = Field(8, ge=1, le=1000, description="Requests that may wait per site.")
    history: bool = Field(False, description="Store served turns.")
    temporary: bool = Field(False, description="Use temporary chats, where a site has them.")
    ignore_sampling: bool = Field(True, description="Ignore sampling options; else refuse them.")
    context_openings: tuple[str, ...] = Field(
        (
            "<system-reminder>",
            "Current runtime context",
            "Time sampled while preparing",
            "<goal_round>",
            "<environment_context>",
            "<user_instructions>",
            "<turn_aborted>",
            "# AGENTS.md instructions",
        ),
        description="A part of a user message that starts with one of these is context.",
    )
    keep_alive_s: float = Field(3, gt=0, description="Between signs of life to a waiting caller.")
    disconnect_grace_s: float = Field(
        5, ge=0, description="How long a caller may stay away before its generation is stopped."
    )
    failure_memory_s: float = Field(
        120, ge=0, description="How long an identical request gets the same failure."
    )
    max_body_bytes: int = Field(8_000_000, gt=0, description="The largest request.")
    allowed_hosts: tuple[_Host, ...] = Field(
        (), description="Further names in a request's Host, such as host.docker.internal."
    )
    allowed_origins: tuple[_Origin, ...] = Field(
        (), description="Web pages that may call, such as http://localhost:3000."
    )


class ApiSettings(Frozen):
    """One endpoint. A preset's name fills in what is left out."""

    base_url: str | None = Field(None, description="An OpenAI-compatible address, with /v1.")
    model: str | None = Field(None, description="The model to ask.")
    region: str | None = Field(None, description="Model Studio's region.")
    workspace: str | None = Field(None, description="Model Studio's workspace id.")
    key_env: str | None = Field(None, description="The environment variable with the key.")
    max_tokens: int | None = Field(None, gt=0, description="The longest answer.")
    thinking: bool | None = Field(None, description="Model Studio's enable_thinking.")


class Settings(Frozen):
    windows: Annotated[tuple[str, ...], AfterValidator(_lower_case)] = Field(
        ("qwen", "chatgpt"), description="The site or API endpoint of each window, in order."
    )
    browser: BrowserSettings = Field(default_factory=BrowserSettings)
    relay: RelaySettings = Field(default_factory=RelaySettings)
    timeouts: Timeouts = Field(default_factory=Timeouts)
    history: HistorySettings = Field(default_factory=HistorySettings)
    ui: UiSettings = Field(default_factory=UiSettings)
    log: LogSettings = Field(default_factory=LogSettings)
    serve: ServeSettings = Field(default_factory=ServeSettings)
    keys: dict[str, str] = Field(default_factory=dict, description="Keys by action.")
    sites: dict[str, dict[str, Any]] = Field(default_factory=dict, description="Profile keys.")
    options: dict[str, Options] = Field(
        default_factory=dict, description="By site: model, effort, search and temporary."
    )
    apis: dict[str, ApiSettings] = Field(default_factory=dict)
