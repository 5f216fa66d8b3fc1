"""A key goes to its own origin, and nowhere else."""

import gc
import os
from functools import partial

import pytest
import trio

from dual_bridge.chats.api.models import list_models
from dual_bridge.config.endpoints import find_endpoint
from dual_bridge.config.keys import remove_key, set_key
from dual_bridge.config.load import with_changes
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.status import ChatState
from dual_bridge.mocks.script import Cut, Http, Reply
from tests.chats.api.endpoint import error
from tests.chats.api.running import api_config, running

KEY = "sk-planted-Zq81vXw4Tn07LpHe52"


@pytest.fixture
def config(endpoint, home):
    config = api_config(home, endpoint.url)
    set_key(find_endpoint("local", config.settings), KEY, config.paths)
    return config


async def send(config, name="local"):
    async with running(name, config) as run:
        return await run.send("Hi")


async def test_the_key_is_sent_until_it_is_removed(config, endpoint):
    async with running("local", config) as run:
        await run.send("One")
        remove_key("local", config.paths)
        await run.send("Two")
    assert [seen.headers.get("authorization") for seen in endpoint.requests] == [
        f"Bearer {KEY}",
        None,
    ]


async def test_a_chat_that_lacks_its_key_becomes_ready_once_it_is_set(endpoint, home):
    config = api_config(home, endpoint.url, {"apis.local.key_env": "UNSET_FOR_THIS_TEST"})
    async with running("local", config) as run:
        assert run.chat.status.state is ChatState.UNAUTHENTICATED
        assert (await run.send("Hi")).error.code == "LOGIN_REQUIRED"
        set_key(find_endpoint("local", config.settings), KEY, config.paths)
        await run.until_state(ChatState.READY)
    assert (run.commits, endpoint.requests) == (0, [])


async def test_nothing_goes_to_a_changed_base_url(config, elsewhere):
    moved = with_changes(config, {"apis.local.base_url": elsewhere.url})
    assert (await send(moved)).error.code == "KEY_WITHHELD"
    with pytest.raises(BridgeError, match="KEY_WITHHELD"):
        await list_models("local", moved)
    assert elsewhere.requests == []


@pytest.mark.parametrize("status", [301, 302, 307, 308])
async def test_nothing_follows_a_redirect(config, endpoint, elsewhere, status):
    endpoint.models = Http(status, headers={"location": f"{elsewhere.url}/chat/completions"})
    endpoint.script(endpoint.models)
    assert "redirect" in (await send(config)).error.message
    with pytest.raises(BridgeError, match="redirect"):
        await list_models("local", config)
    assert (len(endpoint.requests), elsewhere.requests) == (2, [])


async def test_the_sdks_variables_neither_move_a_request_nor_join_it(
    endpoint, elsewhere, home, monkeypatch
):
    monkeypatch.setenv("OPENAI_BASE_URL", elsewhere.url)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {KEY}\nX-Key: {KEY}")
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    for name in ("local", "openai"):
        assert (await send(api_config(home, endpoint.url, name=name), name)).state == "completed"
    assert KEY not in repr(endpoint.requests)
    assert elsewhere.requests == []


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # httpcore drops a refused socket unclosed
async def test_a_socks_proxy_is_used(home, monkeypatch, nursery):
    greetings = []

    async def proxy(stream):
        greetings.append(await stream.receive_some())
        await stream.send_all(b"\x05\xff")  # it refuses, so nothing is looked up

    (listener,) = await nursery.start(partial(trio.serve_tcp, proxy, 0, host="127.0.0.1"))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{listener.socket.getsockname()[1]}")
    outcome = await send(api_config(home, "https://api.invalid/v1"))
    gc.collect()
    assert (outcome.error.code, greetings[0][:1]) == ("API_UNREACHABLE", b"\x05")


async def test_loopback_ignores_the_proxy_variables(config, elsewhere, monkeypatch):
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"):
        monkeypatch.setenv(name, elsewhere.origin)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    assert (await send(config)).state == "completed"
    assert elsewhere.requests == []


@pytest.mark.parametrize(
    "reply",
    [
        error(401, "invalid_api_key", f"Incorrect API key provided: {KEY}."),
        error(400, message=f"Bad header 'Bearer {KEY[:20]}...'"),
        error(400, message="x" * 290 + f" {KEY}"),
        error(400, KEY, ""),
        Reply(f"You sent {KEY}.", chunk=1),
        Reply(f"You sent {KEY[:-2]}", Cut(clean=True)),
    ],
)
async def test_a_key_that_the_endpoint_quotes_back_is_masked(config, endpoint, reply):
    endpoint.script(reply)
    async with running("local", config) as run:
        outcome = await run.send("Hi")
    assert KEY[:9] not in repr([outcome, run.updates])
