"""The link, against a DevTools endpoint that misbehaves."""

import contextlib
import json

import pytest
import trio
import trio_websocket
from cdp import page, runtime

from dual_bridge.chrome import connection as connection_module
from dual_bridge.chrome.connection import CdpClosed, CdpError, CdpTimeout
from dual_bridge.chrome.link import Link
from dual_bridge.config.settings import BrowserSettings


def tab_created(tab_id, title="A tab"):
    info = {"targetId": tab_id, "type": "page", "title": title, "url": "http://127.0.0.1:1/"}
    return json.dumps({"method": "Target.targetCreated", "params": {"targetInfo": info}})


@pytest.fixture
async def linked(nursery):
    sockets = []

    async def serve(request):
        sockets.append(socket := await request.accept())
        with contextlib.suppress(trio_websocket.ConnectionClosed):
            while True:
                command = json.loads(await socket.get_message())
                if command["method"] != "Page.reload":  # which is never answered
                    await socket.send_message(json.dumps({"id": command["id"], "result": {}}))

    server = await nursery.start(trio_websocket.serve_websocket, serve, "127.0.0.1", 0, None)
    link = Link(BrowserSettings(cdp=f"ws://127.0.0.1:{server.port}/devtools/browser/x"), 30)
    nursery.start_soon(link.run)
    assert await link.changes.until(lambda: link.connection, 30)
    return link, sockets


async def test_malformed_and_huge_messages_leave_the_reader_running(linked, caplog):
    link, (socket,) = linked
    for message in [
        "not json secret",
        "[]",
        "[" * 100_000,
        b"\xff\xfe",
        '{"id": {}}',
        '{"id": 999}',
        '{"method": "Target.targetCreated", "params": {"targetInfo": 1}}',
        '{"method": "Never.heardOf", "sessionId": "none"}',
        tab_created("huge", "x" * 5_000_000),
        tab_created("last", "half a pair \ud83d"),
    ]:
        await socket.send_message(message)
    assert await link.changes.until(lambda: "last" in link.tabs, 30)
    assert (list(link.tabs), link.tabs["last"].title) == (["huge", "last"], "half a pair \ufffd")
    assert "secret" not in caplog.text


async def test_a_message_over_the_limit_costs_the_connection_and_it_is_made_again(
    linked, monkeypatch
):
    link, sockets = linked
    monkeypatch.setattr(connection_module, "MAX_CDP_MESSAGE_BYTES", 1000)
    await sockets[0].aclose()
    assert await link.changes.until(lambda: len(sockets) == 2 and link.connection, 30)
    await sockets[1].send_message(tab_created("huge", "x" * 2000))
    assert await link.changes.until(lambda: link.problem, 30)
    assert link.problem.code == "NO_BROWSER"
    assert await link.changes.until(lambda: len(sockets) == 3 and link.connection, 30)


async def test_every_command_ends_by_its_deadline_an_odd_reply_or_the_close(linked):
    link, (socket,) = linked
    root = link.connection.root
    with pytest.raises(CdpTimeout):
        await root.call(page.reload(), 0.05)
    with pytest.raises(CdpError, match="unreadable reply"):
        await root.call(runtime.evaluate("1"))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(socket.aclose)
        with pytest.raises(CdpClosed):
            await root.call(page.reload(), 30)
