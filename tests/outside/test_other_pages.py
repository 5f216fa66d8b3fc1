"""The real Gradio and Chainlit, added by configuration alone and judged by their own records."""

import hashlib
import json
import random
import tomllib

import pytest

from dual_bridge.config.attachments import attachment_of
from dual_bridge.core.prompt import Prompt
from tests.chats.browser.driver import driving
from tests.doctor.pointing import BANNER, Pointer
from tests.outside.pages.apps import HERE, started

pytestmark = pytest.mark.outside

EXAMPLE = tomllib.loads((HERE / "config.toml").read_text("utf-8"))
FIRST_TRY = ("composer", "send", "stop", "answer")


@pytest.fixture(scope="module")
def apps(tmp_path_factory):
    with (
        started("gradio", tmp_path_factory.mktemp("gradio")) as gradio,
        started("chainlit", tmp_path_factory.mktemp("chainlit")) as chainlit,
    ):
        gradio.wait()
        chainlit.wait()
        yield {"gradio": gradio, "chainlit": chainlit}


@pytest.fixture(scope="module")
def multimodal_gradio(tmp_path_factory):
    with started("multimodal-gradio", tmp_path_factory.mktemp("multimodal")) as gradio:
        gradio.wait()
        yield gradio


def open_pages(rig, apps, names=EXAMPLE["windows"], keys=None):
    rig.configure({"windows": list(names)})
    tabs = []
    for name in names:
        site, app = EXAMPLE["sites"][name], apps[name]
        kept = {key: value for key, value in site.items() if keys is None or key in keys}
        rig.configure({f"sites.{name}": {**kept, "url": app.url}})
        app.forget()
        tabs.append(rig.browser.open(app.url))
        tabs[-1].wait_for_element(site["composer"])
    return tabs


@pytest.mark.parametrize(
    ("keys", "confirmed"), [(None, True), (FIRST_TRY, False)], ids=["example", "first-try"]
)
def test_a_relay_makes_six_exact_forwards(rig, apps, keys, confirmed):
    open_pages(rig, apps, keys=keys)
    result = rig.run("relay", "--yes", "--json", "--max-iterations", 6, "--debounce-ms", 0, "Begin")
    assert result.status == 0, result
    gradio, chainlit = apps["gradio"].records, apps["chainlit"].records
    assert (len(gradio), len(chainlit)) == (4, 3)
    in_order = [(gradio, chainlit)[turn % 2][turn // 2] for turn in range(7)]
    answers = [each["answer"] for each in in_order]
    assert [each["prompt"] for each in in_order] == ["Begin", *answers[:6]]
    assert [turn["text"] for turn in result.turns] == answers
    assert {(turn["capture"], turn["confirmed"]) for turn in result.turns} == {("dom", confirmed)}


@pytest.mark.parametrize("name", EXAMPLE["windows"])
def test_the_same_answer_twice_and_every_kind_of_block_are_read(rig, apps, name):
    open_pages(rig, apps, [name])
    text = (
        "Line one\nline two\n\n- [x] done\n- [ ] open\n\n3. c\n4. d\n\n$$\nx^2\n$$\n\n"
        "```\nno language\n```\n\n> a *slanted* word\n\n| a | b |\n| --- | --- |\n| 1 | 2 |"
    )
    for _ in range(2):
        result = rig.run("ask", "--json", f"say: {text}")
        assert [(turn["state"], turn["text"]) for turn in result.turns] == [("completed", text)]
    assert len(apps[name].records) == 2


# Chainlit shows no error, and leaves its cursor blinking.
@pytest.mark.parametrize(
    ("name", "code"), [("gradio", "SITE_ERROR"), ("chainlit", "GENERATION_TIMEOUT")]
)
def test_an_app_that_breaks_down_in_mid_answer_completes_no_turn(rig, apps, name, code):
    open_pages(rig, apps, [name])
    rig.configure({"timeouts.generation_s": 10})
    (turn,) = rig.run("ask", "--json", "say: The first half of an answer, and ¡ the rest").turns
    assert (turn["state"], turn["error"]["code"]) == ("incomplete", code)
    assert turn["text"].startswith("The first half")


@pytest.mark.parametrize("name", EXAMPLE["windows"])
def test_a_png_and_a_pdf_arrive_byte_for_byte(rig, apps, multimodal_gradio, tmp_path, name):
    apps = {**apps, "gradio": multimodal_gradio}
    open_pages(rig, apps, [name])
    noise = random.Random(1).randbytes
    files = {
        "chart.png": b"\x89PNG\r\n\x1a\n" + noise(5000),
        "отчёт.pdf": b"%PDF-" + noise(20 << 20),
    }
    for file, data in files.items():
        (tmp_path / file).write_bytes(data)
    result = rig.run("ask", "--json", *(f"--file={tmp_path / file}" for file in files), "Look")
    assert result.status == 0, result
    assert rig.run("ask", "And without").status == 0
    digests = {file: hashlib.sha256(data).hexdigest() for file, data in files.items()}
    records = [(each["prompt"], each["files"]) for each in apps[name].records]
    assert records == [("Look", digests), ("And without", {})]


@pytest.mark.parametrize("name", EXAMPLE["windows"])
async def test_stop_takes_the_files_out_again(rig, apps, multimodal_gradio, tmp_path, name):
    apps = {**apps, "gradio": multimodal_gradio}
    open_pages(rig, apps, [name])
    paths = [tmp_path / "a.pdf", tmp_path / "b.png"]
    for path in paths:
        path.write_text(path.name)

    async def stop():
        sending.scope.cancel()

    async with driving(rig, name) as chat:
        sending = chat.begin(Prompt(text="Never", attachments=map(attachment_of, paths)), stop)
        assert (await sending.outcome(), sending.commits) == (None, 1)
        assert (await chat.ask("Next")).state == "completed"
    assert [(each["prompt"], each["files"]) for each in apps[name].records] == [("Next", {})]


def test_the_doctor_passes_both(rig, apps):
    open_pages(rig, apps)
    result = rig.run("doctor", "--json")
    assert result.status == 0, result
    assert [app.records for app in apps.values()] == [[], []]
    assert rig.run("doctor", "--send").status == 0


@pytest.mark.parametrize("name", EXAMPLE["windows"])
def test_a_site_is_added_with_its_address_and_clicks_alone(rig, apps, name):
    (tab,) = open_pages(rig, apps, [name], keys=())
    site, pointer = EXAMPLE["sites"][name], Pointer(tab)
    # Chainlit shows no Stop in a conversation's first turn.
    tab.evaluate(f"document.querySelector({json.dumps(site['composer'])}).focus()")
    tab.call("Input.insertText", text="say: Hello")
    tab.click(f"{site['send']}:enabled")
    tab.wait_for_element(site["done"])
    command = rig.start("doctor", "--pick")
    pointer.click(site["composer"], at="composer")
    pointer.click(site["send"], at="send")
    pointer.step("stop")
    assert len(apps[name].records) == 1
    with apps[name].holding():
        pointer.press("submit", at="stop")
        tab.wait_for("document.body.textContent.includes('Hot!')")  # the page has come to rest
        pointer.click(site["stop"], at="stop")
        pointer.step("answer")
    tab.wait_for(f"!document.querySelector({json.dumps(site['stop'])})")
    # A stopped answer may be drawn anew between the two clicks, and is then asked for once more.
    for _ in range(2):
        pointer.click(f"{site['answer']} :is(p, [role=article])", at="answer")
        pointer.click(f"{site['prompt']} :is(p, [role=article])", at="prompt")
        if not tab.evaluate(f"Boolean(document.querySelector({json.dumps(BANNER)}))"):
            break
    result = command.wait()
    assert (result.status, ":nth-child" in result.stdout) == (0, False)
    (turn,) = rig.run("ask", "--json", "Hi").turns
    assert (turn["state"], turn["text"]) == ("completed", apps[name].records[2]["answer"])
