"""The real engine with a real API chat in a window."""

import socket

import pytest

from dual_bridge.mocks import Fail
from tests.chats.api.endpoint import MockEndpoint
from tests.chats.api.running import api_config
from tests.engine.driver import connected


@pytest.fixture
def endpoint():
    with MockEndpoint() as endpoint:
        yield endpoint


async def test_a_window_goes_to_an_api_only_when_told_and_takes_its_conversation(rig, endpoint):
    site = rig.open("qwen").site
    site.script("From the tab", Fail("cap"))
    own = {"base_url": endpoint.url, "model": "mock-model"}
    rig.configure({"windows": ["qwen"], "apis.local": own, "sites.qwen.api": "local"})

    async with connected(rig.config()) as driver:
        await driver.ask("One")
        assert (await driver.ask("Capped")).error.code == "RATE_LIMITED"
        assert endpoint.requests == []
        await driver.must(driver.assigning(1, "local"))
        through_api = await driver.ask("Two")
        await driver.must(driver.assigning(1, "qwen"))
        back = await driver.ask("Three")

    (request,) = endpoint.requests
    assert [message["content"] for message in request.body["messages"]] == [
        "One",
        "From the tab",
        "Two",
    ]
    assert (through_api.answer.capture, back.answer.capture, back.state) == (
        "api",
        "network",
        "completed",
    )
    assert site.records.texts == ["One", "Capped", "Three"]
    assert driver.notices == ["CARRIED_TO_API", "BACK_FROM_API"]


async def test_a_relay_between_two_apis_needs_no_browser(home, endpoint):
    with socket.create_server(("127.0.0.1", 0)) as browser:
        browser.setblocking(False)
        settings = {
            "windows": ["local", "local"],
            "browser.cdp": browser.getsockname()[1],
            "relay": {"consent": True, "debounce_ms": 0, "max_iterations": 2},
        }
        endpoint.script("Ping", "Pong", "Done")
        async with connected(api_config(home, endpoint.url, settings)) as driver:
            for window in driver.session.windows.values():
                assert await window.settled() is None
            await driver.steer(on=True)
            await driver.say("Begin")
            await driver.until(lambda: len(driver.done) == 3)
        with pytest.raises(BlockingIOError):
            browser.accept()
    said = [[message["content"] for message in seen.body["messages"]] for seen in endpoint.requests]
    assert said == [["Begin"], ["Ping"], ["Begin", "Ping", "Pong"]]
