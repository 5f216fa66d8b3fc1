"""The models that an endpoint offers."""

import trio

from dual_bridge.chats.api.faults import Broken, NeverSent, Refused
from dual_bridge.chats.api.link import Link, connect
from dual_bridge.chats.api.masking import masked
from dual_bridge.config.config import Config
from dual_bridge.core.errors import api as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.plain import printable

_NO_LIST = (404, 405, 501)
_NAMED_IN_ERROR = 12


async def list_models(name: str, config: Config) -> tuple[str, ...]:
    """Sorted by name; empty if the endpoint offers no list."""
    async with connect(name, config) as link:
        return await listed_models(link, config)


async def choose_model(link: Link, config: Config) -> str:
    """The model that the person set, or else the only one there is."""
    endpoint = link.endpoint
    if endpoint.model:
        return endpoint.model
    models = await listed_models(link, config)
    if len(models) == 1:
        return models[0]
    if not models:
        raise BridgeError(errors.NAME_MODEL(title=endpoint.title, name=endpoint.name))
    shown = ", ".join(models[:_NAMED_IN_ERROR]) + (", …" if models[_NAMED_IN_ERROR:] else "")
    raise BridgeError(errors.CHOOSE_MODEL(title=endpoint.title, name=endpoint.name, models=shown))


async def listed_models(link: Link, config: Config) -> tuple[str, ...]:
    try:
        with trio.fail_after(config.settings.timeouts.connect_s):
            body = await link.client.models()
    except Refused as refusal:
        if refusal.status in _NO_LIST:
            return ()
        raise BridgeError(refusal.problem(link.endpoint, link.key)) from None
    except NeverSent as fault:
        raise BridgeError(fault.problem) from None
    except (Broken, trio.TooSlowError):
        raise BridgeError(errors.NO_MODEL_LIST(title=link.endpoint.title)) from None
    if not isinstance(body, dict | list):
        raise BridgeError(errors.NOT_AN_API(url=link.endpoint.base_url))
    entries = body.get("data") if isinstance(body, dict) else body
    if not isinstance(entries, list):
        return ()
    names = {str(entry["id"]) for entry in entries if isinstance(entry, dict) and entry.get("id")}
    return tuple(sorted(printable(masked(name, link.key)) for name in names))
