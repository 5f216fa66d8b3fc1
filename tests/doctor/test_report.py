import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dual_bridge.core.phrase import UsageError
from dual_bridge.doctor.masking import masked, shape_of
from dual_bridge.mocks import Frames, Raw, Reply, Think

PLANT = """
document.title = "zebratitle";
document.cookie = "session=zebracookie";
localStorage.token = "zebrastorage";
history.replaceState(null, "", "?key=zebraquery#zebrahash");
const form = document.querySelector("[data-ui=composer]");
const button = form.appendChild(document.createElement("button"));
button.type = "button";
button.className = "send-zebraclass";
button.id = "zebraid";
button.textContent = "zebratext";
for (const name of ["aria-label", "title", "data-testid", "data-zebraname", "role"])
  button.setAttribute(name, "Account of zebra@example.com, 4111 1111");
form.appendChild(document.createElement("zebra-tag")).setAttribute("role", "button");
const real = fetch;
window.fetch = (url, init) => {
  const headers = { Authorization: "Bearer zebraheader" };
  real("/api/zebrapath/4111?token=zebraquery", { headers });
  return real(url, init);
};
"""
RECORD = {
    "type": "zebratype",
    "status": "sk-zebra4111",
    "zebrakey": {"zebra@example.com": 41111111, "4111-1111": ["zebraitem"]},
    "token": "eyJzebra.zebra.zebra",
    "url": "https://zebra.example.com/c/zebra",
    "message": json.dumps({"zebrainner": "zebravalue", "role": "assistant"}),
    "text": "send the final message",
}


def test_the_report_holds_what_mends_a_profile_and_no_planted_secret(
    rig, doctor, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-zebraapikey")
    qwen, chatgpt = rig.open("qwen"), rig.open("chatgpt")
    qwen.site.script(Reply(Think("zebrathought"), "zebraearlier"))
    qwen.ask("zebraprompt")
    record = json.dumps(RECORD)
    qwen.site.script(Raw(f"event: zebraevent\nid: zebraid\ndata: {record}\n\n", text="zebrashown"))
    chatgpt.site.script(Reply(Think("zebrathought"), Frames((record, "zebraframe")), "zebraanswer"))
    for tab in (qwen, chatgpt):
        tab.evaluate(PLANT)
        tab.type("zebradraft")
    rig.configure(
        {
            "sites.qwen.title": "zebratitle",
            "sites.qwen.ignore": ["#zebraselector[href='http://10.1.2.3/zebra']"],
            "sites.zebrasite": {"url": "http://127.0.0.1:1/zebrapath"},
            "apis.zebraapi": {"base_url": "http://127.0.0.1:1/zebra/v1", "key_env": "ZEBRA_UNSET"},
        }
    )
    file, others = tmp_path / "report.json", tmp_path / "others.json"
    seen = doctor("qwen,chatgpt", "--send", "--report", file)
    doctor("zebrasite,zebraapi", "--report", others)
    doctor("openai", "--report", tmp_path / "key.json")

    text = "".join(each.read_text("utf-8") for each in (file, others, tmp_path / "key.json"))
    conversations = [tab.site.records.prompts[-1].conversation for tab in (qwen, chatgpt)]
    ids = [*conversations, qwen.target_id, chatgpt.target_id, str(tmp_path)]
    for secret in ["zebra", "4111", "example", "://", "127.0", "10.1", "final message", *ids]:
        assert secret.lower() not in text.lower()
    assert not re.search("[0-9a-f]{8}", text)

    assert seen.results()["agreement"] == "STREAM_PARSE_ERROR"
    report = json.loads(file.read_text("utf-8"))
    assert re.fullmatch(r"Chrome \d+", report["versions"]["browser"])
    first, second = report["windows"]
    hit = {"selector": "textarea.message-input-textarea", "present": 1, "shown": 1}
    assert hit in first["page"]["selectors"]["composer"]
    assert any("class='send-*'" in button for button in first["page"]["buttons"])
    (stream,) = [each for each in first["streams"] if each["path"] == "/api/v2/chat/completions"]
    assert stream["framing"] == "events"
    assert stream["records"][0]["shape"]["message"] == {
        "<json>": {"*": "<string>", "role": "assistant"}
    }
    assert "websocket" in [each["transport"] for each in second["streams"]]


def test_the_report_never_replaces_the_settings(home, doctor):
    home.mkdir()
    (home / "config.toml").write_text("# mine\n")
    with pytest.raises(UsageError):
        doctor("openai", "--report", home / "config.toml")
    assert (home / "config.toml").read_text() == "# mine\n"


@given(st.uuids(version=4) | st.ip_addresses() | st.integers(min_value=10))
def test_no_number_of_an_id_or_address_survives(secret):
    shape = shape_of({f"x/{secret}": str(secret), "type": str(secret), "p": f"/c/{secret}"})
    assert not re.search(r"\d\W*\d", json.dumps(shape))


def test_a_patch_keeps_its_operation_and_path_and_loses_its_text():
    patch = {"o": "append", "p": "/message/content/parts/0", "v": "stop"}
    assert shape_of(patch) == {"o": "append", "p": "/message/content/parts/0", "v": "<string>"}
    assert shape_of({"p": "response/status", "v": "FINISHED"})["v"] == "FINISHED"
    assert shape_of([None, None, ["a", "b"]]) == [None, None, ["<string>"]]
    assert masked("responseId Ivan Иван x9f") == "responseId *"
