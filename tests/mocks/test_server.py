"""The mocks over plain HTTP: their streams, their controls, and their life as a process."""

import difflib
import itertools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from dual_bridge.mocks import Cut, Fail, Gate, Http, Raw, RemoteSite, Reply, Text, site_names
from dual_bridge.mocks.answers import demo_reply
from dual_bridge.mocks.markup import to_html


@pytest.fixture(scope="module")
def http():
    with httpx.Client(trust_env=False, verify=False, timeout=30) as client:
        yield client


def ask_qwen(http, site, text="Hi"):
    body = {"messages": [{"content": text}]}
    return http.post(f"{site.url}/api/v2/chat/completions?chat_id=c1", json=body)


def test_a_stream_is_compressed_and_ends_with_the_sites_marker(mocks, http):
    site = mocks.start("qwen")
    site.script(Reply("Да 🙂", chunk=1))
    response = ask_qwen(http, site)
    frames = [json.loads(event[6:]) for event in response.text.strip().split("\n\n")]
    deltas = [frame["choices"][0]["delta"] for frame in frames[1:]]
    assert response.headers["content-encoding"] == "gzip"
    assert [delta["content"] for delta in deltas] == ["Д", "а", " ", "🙂", "", ""]
    assert deltas[-1]["status"] == "finished"
    assert frames[-1].keys() == {"choices", "response_id"}


def test_a_cut_breaks_the_connection(mocks, http):
    site = mocks.start("qwen")
    site.script(Reply("Half", Cut(), " more"))
    with pytest.raises(httpx.RemoteProtocolError):
        ask_qwen(http, site)
    assert site.records.texts == ["Hi"]


def test_a_cap_hides_inside_status_200(mocks, http):
    site = mocks.start("qwen")
    site.script(Fail("cap", wait_s=7200))
    response = ask_qwen(http, site)
    assert (response.status_code, response.json()["data"]["num"]) == (200, 2)


def test_another_process_scripts_a_site_and_reads_its_records(mocks, http):
    site, gate = RemoteSite(mocks.start("qwen").url), Gate()
    site.script(
        Raw(b"\xff saved", text="Saved", chunk=2), Http(503, "Later"), Reply("A", gate, "B")
    )
    assert ask_qwen(http, site).content == b"\xff saved"
    assert ask_qwen(http, site).status_code == 503
    with ThreadPoolExecutor() as pool:
        held = pool.submit(ask_qwen, http, site, "Held")
        site.wait_reached(gate)
        assert site.records().prompts[-1].outcome == "generating"
        site.release(gate)
        held.result()
    (prompt,) = site.records(since=2).prompts
    assert (prompt.text, prompt.answer, prompt.outcome) == ("Held", "AB", "finished")
    site.set(access="expired")
    assert ask_qwen(http, site).status_code == 401


def test_bad_controls_are_refused(mocks, http):
    url = mocks.start("qwen").url
    with pytest.raises(ValueError, match="access"):
        RemoteSite(url).set(access="sometimes")
    assert (
        http.post(f"{url}/__mock/script", json=[{"steps": [{"step": "Sing"}]}]).status_code == 400
    )
    assert http.post(f"{url}/__mock/script", content=b"{").status_code == 400
    assert http.get(f"{url}/__mock/records", headers={"origin": url}).status_code == 403
    assert http.get(f"{url}/__mock/files/%2e%2e/eslint.config.js").status_code == 404


def test_markdown_is_shown_with_its_maths_and_without_its_html():
    html = to_html("<script>x</script> $x^2$ costs $5 or $6\n\n```py\na < b\n```")
    assert "<script>" not in html
    assert html.count('<annotation encoding="application/x-tex">x^2</annotation>') == 1
    assert "costs $5 or $6" in html
    assert '<code class="language-py">a &lt; b\n</code>' in html


def test_demo_answers_quote_the_prompt_and_do_not_repeat_in_a_relay():
    texts = ["Why is the sky blue?"]
    for _ in range(100):
        steps = demo_reply("Qwen", texts[-1]).steps
        texts.append("".join(step.text for step in steps if isinstance(step, Text)))
    assert "Why is the sky blue?" in texts[1]
    assert all("**mock**" in text for text in texts[1:])
    assert len(set(texts)) == len(texts)
    for one, other in itertools.combinations(texts[1:9], 2):
        assert difflib.SequenceMatcher(None, one.split(), other.split()).ratio() < 0.6


def test_standalone_mocks_print_their_urls_and_end_with_their_parent(http):
    launch = (
        "import subprocess, sys; "
        "subprocess.Popen([sys.executable, '-m', 'dual_bridge.mocks']); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", launch], **pipes) as parent:
        urls = json.loads(parent.stdout.readline())
        assert list(urls) == site_names()
        assert "Grok (mock)" in http.get(urls["grok"]).text
        parent.kill()
        assert parent.stdout.read() == b""  # the pipe closes only when the mocks have ended
