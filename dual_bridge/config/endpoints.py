"""API endpoints: the presets, and those under [apis] in config.toml."""

import ipaddress
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from dual_bridge.config.settings import ApiSettings, Settings
from dual_bridge.core.errors import keys as errors
from dual_bridge.core.phrase import UsageError
from dual_bridge.sites.profile import origin_of


@dataclass(frozen=True)
class Preset:
    title: str
    base_url: str | None = None
    model: str | None = None
    key_variable: str | None = None
    # Where the vendor's own tools read an address that goes with `key_variable`. Never followed.
    url_variable: str | None = None
    limit_field: str = "max_tokens"
    # Whether "insufficient_quota" means tokens per minute, and not an empty account.
    quota_passes: bool = False
    # Each region's shared host, if it has one. The first region is the default.
    regions: Mapping[str, str | None] = field(default_factory=dict)


PRESETS = {
    "openai": Preset(
        "OpenAI API",
        "https://api.openai.com/v1",
        "gpt-5.4-mini",
        key_variable="OPENAI_API_KEY",
        url_variable="OPENAI_BASE_URL",
        limit_field="max_completion_tokens",
    ),
    "qwen-api": Preset(
        "Qwen API",
        model="qwen3.7-plus",
        key_variable="DASHSCOPE_API_KEY",
        url_variable="DASHSCOPE_COMPATIBLE_BASE_URL",
        quota_passes=True,
        regions={
            "ap-southeast-1": "dashscope-intl.aliyuncs.com",
            "us-east-1": "dashscope-us.aliyuncs.com",
            "cn-beijing": "dashscope.aliyuncs.com",
            "cn-hongkong": "cn-hongkong.dashscope.aliyuncs.com",
            "ap-northeast-1": None,
            "eu-central-1": None,
        },
    ),
    "ollama": Preset("Ollama", "http://127.0.0.1:11434/v1"),
    "llamacpp": Preset("llama.cpp", "http://127.0.0.1:8080/v1"),
    "lmstudio": Preset("LM Studio", "http://127.0.0.1:1234/v1"),
}


@dataclass(frozen=True)
class Endpoint:
    """`key_variable` is the preset's only at the vendor's own address."""

    name: str
    title: str
    base_url: str
    origin: str
    model: str | None
    key_variable: str | None
    url_variable: str | None
    max_tokens: int | None
    limit_field: str
    thinking: bool | None
    quota_passes: bool
    regions: tuple[str, ...]

    @property
    def loopback(self) -> bool:
        host = urlsplit(self.origin).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    @property
    def may_carry_key(self) -> bool:
        return self.origin.startswith("https:") or self.loopback


def endpoint_names(settings: Settings) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*PRESETS, *settings.apis]))


def endpoint_title(name: str) -> str:
    return PRESETS[name].title if name in PRESETS else name


def unknown_endpoint(settings: Settings) -> UsageError:
    """Does not quote the name, since people give a key in its place."""
    return UsageError(errors.UNKNOWN_ENDPOINT(known=", ".join(endpoint_names(settings))))


def find_endpoint(name: str, settings: Settings) -> Endpoint:
    """The endpoint of that name with its preset filled in. UsageError if it is set up wrongly."""
    if name not in endpoint_names(settings):
        raise unknown_endpoint(settings)
    preset = PRESETS.get(name, Preset(name))
    own = settings.apis.get(name, ApiSettings())
    if own.key_env and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,79}", own.key_env):
        raise UsageError(errors.BAD_KEY_VARIABLE(name=name))

    base_url = (own.base_url or "").strip() or preset.base_url
    if not base_url and preset.regions:
        base_url = _regional_url(name, preset, own)
    if not base_url:
        raise UsageError(errors.NO_BASE_URL(name=name))
    origin = origin_of(base_url)
    if origin is None or re.search(r"[?#@\\\s\x00-\x1f]", base_url):
        raise UsageError(errors.BAD_BASE_URL(name=name))

    vendors = _is_vendors(origin, preset)
    return Endpoint(
        name=name,
        title=preset.title,
        base_url=base_url.rstrip("/").removesuffix("/chat/completions"),
        origin=origin,
        model=own.model or preset.model,
        key_variable=own.key_env or (preset.key_variable if vendors else None),
        url_variable=None if own.key_env else preset.url_variable,
        max_tokens=own.max_tokens,
        limit_field=preset.limit_field,
        thinking=own.thinking,
        quota_passes=preset.quota_passes,
        regions=tuple(preset.regions),
    )


def _regional_url(name: str, preset: Preset, own: ApiSettings) -> str:
    region = own.region or os.environ.get("DASHSCOPE_REGION") or next(iter(preset.regions))
    workspace = own.workspace or os.environ.get("DASHSCOPE_WORKSPACE_ID")
    if region not in preset.regions:
        known = ", ".join(preset.regions)
        raise UsageError(errors.UNKNOWN_REGION(region=region, title=preset.title, known=known))
    if workspace and not re.fullmatch(r"[A-Za-z0-9-]{1,63}", workspace):
        raise UsageError(errors.BAD_WORKSPACE(name=name, title=preset.title))
    host = f"{workspace}.{region}.maas.aliyuncs.com" if workspace else preset.regions[region]
    if host is None:
        raise UsageError(errors.WORKSPACE_NEEDED(name=name, region=region))
    return f"https://{host}/compatible-mode/v1"


def _is_vendors(origin: str, preset: Preset) -> bool:
    if preset.base_url:
        return origin == origin_of(preset.base_url)
    return any(
        (host and origin == f"https://{host}")
        or re.fullmatch(rf"https://[a-z0-9-]+\.{region}\.maas\.aliyuncs\.com", origin)
        for region, host in preset.regions.items()
    )
