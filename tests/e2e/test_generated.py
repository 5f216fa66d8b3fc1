"""Images and files that a model makes, from a real tab to the disk."""

import hashlib
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from dual_bridge.core.prompt import Prompt
from dual_bridge.engine import SessionOptions
from dual_bridge.mocks import Gate, Image, Reply, pages
from dual_bridge.mocks.images import png
from tests.engine.driver import connected
from tests.rig import aside

ONE, TWO, THREE = (png(seed=seed) for seed in (1, 2, 3))


def saved(turn):
    return [Path(file.path).read_bytes() for file in turn.answer.files]


def codes(turn):
    return [note.code for note in turn.notes if not note.code.startswith(("IMAGE", "DOCUMENT"))]


@asynccontextmanager
async def saving(rig, name, folder):
    async with connected(rig.config(), SessionOptions([name], save_files=folder)) as driver:
        yield driver


@pytest.mark.parametrize("name", ["chatgpt", "qwen", "gemini", "grok"])
async def test_a_turns_own_images_are_saved_and_none_is_asked_for_again(rig, tmp_path, name):
    site = rig.open(name).site
    site.script(Image(ONE), Reply(Image(TWO), Image(THREE)))
    async with saving(rig, name, tmp_path / "out") as d:
        first, second = await d.ask("Draw"), await d.ask("Draw")
    assert (saved(first), saved(second)) == ([ONE], [TWO, THREE])
    assert [note.code for note in second.notes] == ["IMAGE", "FILE_SAVED", "FILE_SAVED"]
    assert first.answer.files[0].name == f"{name}-image.png"
    assert len(site.images_served) == 3


async def test_a_slow_large_image_is_waited_for_and_a_broken_one_is_named(rig, tmp_path):
    site, gate, large = rig.open("chatgpt").site, Gate(), png(1900)
    site.script(Reply(Image(large, gate), Image(b"")), Image(ONE, Gate()))
    async with saving(rig, "chatgpt", tmp_path / "out") as d:
        [handle] = await d.session.ask(Prompt(text="Draw"))
        await aside(gate.wait_reached)
        gate.release()
        turn = await handle.wait()
        assert (saved(turn) == [large], codes(turn)) == (True, ["FILE_SAVED", "NOT_SAVED"])
        await d.session.change_settings({"timeouts.image_s": 0.5})
        never = await d.ask("Another")
    assert (never.state, saved(never), codes(never)) == ("completed", [], ["NOT_SAVED"])


async def test_an_earlier_turns_image_is_saved_with_no_request_unless_it_cannot_be_told(
    rig, tmp_path, monkeypatch
):
    served, serve = [], pages._file

    def uncached(folder, name):
        served.append(name)
        (response := serve(folder, name)).headers["cache-control"] = "no-store"
        return response

    monkeypatch.setattr(pages, "_file", uncached)
    rig.open("qwen").site.script(Image(ONE), Image(TWO), Image(THREE), "Text")
    async with saving(rig, "qwen", None) as d:
        cat, again, _, text = [await d.ask(each) for each in ("A cat", "Again", "Again", "Why?")]
        assert saved(cat) == []
        assert saved(await d.session.save_files(cat.id, tmp_path)) == [ONE]
        assert saved(await d.session.save_files(again.id, tmp_path)) == []
        assert saved(await d.session.save_files(text.id, tmp_path)) == []
        assert d.notices[-3:] == ["FILE_SAVED", "NOT_SAVED", "NOT_SAVED"]
        assert served.count("page/style.css") == 1
        await d.session.reload_tab(1)
        assert saved(await d.session.save_files(cat.id, tmp_path)) == [ONE]


def test_a_detached_command_saves_a_file_that_a_model_wrote(rig, tmp_path):
    artifact = '<xaiArtifact title="../../run.py" contentType="text/python">print(1)</xaiArtifact>'
    rig.open("grok").site.script(f"Here it is.\n\n{artifact}")
    flags = ["--sites", "grok", "--save-files", tmp_path / "out", "--detach", "--json"]
    [line] = rig.run("wait", rig.run("ask", "Write", *flags).stdout.strip(), "--json").turns
    assert line["saved_files"] == [str(tmp_path / "out" / "run.py")]
    assert (tmp_path / "out" / "run.py").read_text() == "print(1)"


async def test_a_relay_uploads_an_image_to_the_other_site(rig):
    qwen, chatgpt = rig.open("qwen").site, rig.open("chatgpt").site
    qwen.script(Reply("A lighthouse.", Image(ONE)))
    rig.configure({"relay.consent": True, "relay.images": True, "relay.max_iterations": 1})
    async with connected(rig.config()) as d:
        assert await (await d.session.relay(Prompt(text="Draw"))).wait() == "done"
    [forward] = chatgpt.records.prompts
    assert forward.text == "A lighthouse."
    assert [file.sha256 for file in forward.files] == [hashlib.sha256(ONE).hexdigest()]
