"""The server over real sockets, with scripted chats behind it."""

import json
import math
import re
from contextlib import asynccontextmanager
from types import SimpleNamespace

import httpx
import pytest
import trio

from dual_bridge.core.errors import serve as errors
from dual_bridge.core.phrase import BridgeError, Note
from dual_bridge.core.turn import TurnState
from dual_bridge.server.failure import failure_of
from dual_bridge.server.models import Models
from dual_bridge.server.run import listen, serving
from tests.engine.fake import Reply, problem
from tests.provider.site import FakeSites

CHAT = "/chat/completions"
HI = {"model": "qwen-web/auto", "messages": [{"role": "user", "content": "Hi"}]}
STREAMED = {**HI, "stream": True, "stream_options": {"include_usage": True}}
CUT = Reply("Half", TurnState.INCOMPLETE, problem("STREAM_CUT"), previews=("Half",))


def client(url):
    headers = {"authorization": "Bearer secret"}
    # Plain HTTP only, and loading certificates would take most of a test's time.
    return httpx.AsyncClient(
        base_url=url, headers=headers, trust_env=False, verify=False, timeout=30
    )


@asynccontextmanager
async def server(sites):
    models = Models({name: sites.config.profiles[name] for name in sites.chats})
    async with serving(
        listen(0), sites.config, models, "secret", lambda _: None, sites.open
    ) as url:
        yield url


@asynccontextmanager
async def served(home, **settings):
    sites = FakeSites(home, **settings)
    async with server(sites) as url, client(url) as http:
        yield SimpleNamespace(http=http, qwen=sites["qwen"], port=http.base_url.port)


def frames(response):
    data = [line[6:] for line in response.text.split("\n\n") if line.startswith("data: ")]
    assert data.pop() == "[DONE]"
    return [json.loads(each) for each in data]


async def until(holds):
    with trio.fail_after(30):
        while not holds():  # noqa: ASYNC110 (the scripted chat has no event for this)
            await trio.sleep(0.005)


async def test_models_are_listed_per_site(home):
    async with served(home) as s:
        listed = (await s.http.get("/models")).json()
        one = (await s.http.get("/models/qwen-web/auto")).json()
    assert [model["id"] for model in listed["data"]] == ["chatgpt-web/auto", "qwen-web/auto"]
    assert one in listed["data"]


async def test_a_plain_reply_has_the_final_text_and_no_invented_usage(home):
    note = Note(code="LESSER", template="A lesser model answered.")
    async with served(home) as s:
        s.qwen.script(Reply("Да\u2028🙂", more={"notes": (note,), "reasoning": "Hm"}))
        body = (await s.http.post(CHAT, json=HI)).json()
    message = {"role": "assistant", "content": "Да\u2028🙂", "reasoning_content": "Hm"}
    assert body["choices"] == [{"index": 0, "message": message, "finish_reason": "stop"}]
    assert (body["object"], body["model"]) == ("chat.completion", HI["model"])
    assert body["usage"] == {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    assert body["dual_bridge"]["notes"] == ["A lesser model answered."]


async def test_a_stream_has_keep_alives_and_then_only_the_final_text(home):
    async with served(home, serve__keep_alive_s=0.001) as s:
        s.qwen.script(Reply("Final", previews=("Rewritten",), answer_s=0.5))
        response = await s.http.post(CHAT, json=STREAMED)
    *waiting, text, last = (frame["choices"][0] for frame in frames(response))
    assert response.text.count(": keep-alive\n\n") > 1
    assert {json.dumps(choice["delta"]) for choice in waiting} == {'{"reasoning_content": " "}'}
    assert (text["delta"]["content"], last["finish_reason"]) == ("Final", "stop")
    assert "Rewritten" not in response.text


async def test_a_cut_answer_is_an_error_in_both_forms_and_is_sent_once(home):
    async with served(home) as s:
        s.qwen.script(CUT)
        streamed = await s.http.post(CHAT, json=STREAMED)
        plain = await s.http.post(CHAT, json=HI)
    assert (plain.status_code, plain.headers["x-should-retry"]) == (422, "false")
    assert frames(streamed) == [plain.json()]
    assert plain.json()["error"].keys() == {"message", "type", "param", "code"}
    assert plain.json()["error"]["code"] == "STREAM_CUT"
    assert ("Half" in streamed.text, s.qwen.sent) == (False, ["Hi"])


@pytest.mark.parametrize("code", [*errors.TURN_FAILURES, "INJECTION_FAILED"])
def test_no_failed_turn_is_worded_so_that_a_client_resends_it(code):
    said = problem(code).model_copy(update={"template": "429 rate limit: connection timed out"})
    failure = failure_of(said)
    error = failure.body["error"]
    assert (failure.status, error["code"]) == (422, code)
    assert "invalid_request" in error["message"]
    assert not re.search(r"(?i)rate.?limit|timed? ?out|connection|network|\d{3}", error["message"])


@pytest.mark.parametrize("request_body", [HI, STREAMED])
async def test_a_caller_that_hangs_up_stops_the_generation(home, request_body):
    async with served(home, serve__disconnect_grace_s=0) as s:
        s.qwen.script(Reply(answer_s=math.inf))
        wire = await trio.open_tcp_stream("127.0.0.1", s.port)
        body = json.dumps(request_body)
        head = f"POST /v1{CHAT} HTTP/1.1\r\nHost: localhost:{s.port}\r\nContent-Length: {len(body)}"
        await wire.send_all(f"{head}\r\nAuthorization: Bearer secret\r\n\r\n{body}".encode())
        await until(lambda: s.qwen.sent)
        assert wire.socket.is_readable() is ("stream" in request_body)
        await wire.aclose()
        await until(lambda: s.qwen.stops)


async def test_a_shutdown_ends_a_stream_with_an_error(home):
    sites, responses = FakeSites(home), []
    sites["qwen"].script(Reply(answer_s=math.inf))

    async def call(url):
        async with client(url) as http:
            responses.append(await http.post(CHAT, json=STREAMED))

    async with trio.open_nursery() as nursery, server(sites) as url:
        nursery.start_soon(call, url)
        await until(lambda: sites["qwen"].sent)
    assert frames(responses[0])[-1]["error"]["code"] == "INTERRUPTED"
    assert sites["qwen"].stops == 1


async def test_a_history_too_long_is_a_status_even_for_a_stream(home):
    async with served(home, sites__qwen__max_prompt_chars=1) as s:
        response = await s.http.post(CHAT, json=STREAMED)
    assert (response.status_code, s.qwen.sent) == (400, [])
    assert response.json()["error"]["code"] == "context_length_exceeded"


async def test_strangers_are_refused_before_anything_is_sent(home):
    async with served(home) as s:
        for headers, status in [
            ({"authorization": "Bearer wrong"}, 401),
            ({"authorization": "Bearer é".encode()}, 401),
            ({"authorization": "Basic secret"}, 401),
            ({"authorization": ""}, 401),
            ({"authorization": "", "x-api-key": "wrong"}, 401),
            ({"host": f"rebound.invalid:{s.port}"}, 403),
            ({"host": f"127.0.0.1.rebound.invalid:{s.port}"}, 403),
            ({"origin": "https://page.invalid"}, 403),
            ({"origin": "null"}, 403),
        ]:
            for response in (
                await s.http.post(CHAT, json=HI, headers=headers),
                await s.http.get("/models", headers=headers),
            ):
                assert response.status_code == status, headers
                assert response.json()["error"]["message"]
    assert s.qwen.sent == []


async def test_settings_let_in_a_further_host_and_origin_and_no_other(home):
    page = "http://localhost:3000"
    allowed = {"serve__allowed_hosts": ["Box.invalid"], "serve__allowed_origins": [f"{page}/"]}
    async with served(home, **allowed) as s:
        for headers, status in [
            ({"host": f"box.invalid:{s.port}"}, 200),
            ({"host": f"other.invalid:{s.port}"}, 403),
            ({"origin": page}, 200),
            ({"origin": page, "authorization": ""}, 401),
            ({"origin": f"{page}1"}, 403),
            ({"authorization": "", "x-api-key": "secret"}, 200),
        ]:
            response = await s.http.get("/models", headers=headers)
            assert response.status_code == status, headers
            readable = "access-control-allow-origin" in response.headers
            assert readable is (headers.get("origin") == page)
        asking = {"access-control-request-method": "POST", "authorization": ""}
        preflight = await s.http.options(CHAT, headers={"origin": page, **asking})
    assert preflight.headers["access-control-allow-origin"] == page


@pytest.mark.parametrize("name", ["serve__allowed_hosts", "serve__allowed_origins"])
def test_no_setting_lets_in_everyone(home, name):
    with pytest.raises(BridgeError, match=name[7:]):
        FakeSites(home, **{name: ["*"]})


async def test_an_oversized_body_gets_its_refusal_however_it_is_framed(home):
    async def chunks():
        for _ in range(40):
            yield b" " * 50_000

    async with served(home, serve__max_body_bytes=1000) as s:
        assert (await s.http.post(CHAT, content=b" " * 2_000_000)).status_code == 413
        assert (await s.http.post(CHAT, content=chunks())).status_code == 413
        assert (await s.http.post(CHAT, json=HI)).status_code == 200


async def test_wrong_routes_and_bodies_are_errors_in_openais_shape(home):
    async with served(home) as s:
        responses = [
            await s.http.post("/embeddings", json=HI),
            await s.http.get(CHAT),
            await s.http.get("/models/gpt"),
            await s.http.post(CHAT, content=b"{"),
        ]
    assert [(r.status_code, r.json()["error"]["code"]) for r in responses] == [
        (404, "unknown_url"),
        (405, "unknown_url"),
        (404, "model_not_found"),
        (400, "invalid_json"),
    ]


def test_it_listens_on_loopback_only_and_names_a_taken_port():
    with listen(0) as first:
        host, port = first.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(BridgeError, match=f"Port {port} .* --port"):
            listen(port)
