"""`--save-files`, on scripted chats."""

import json
from pathlib import Path

import pytest

import dual_bridge
from dual_bridge.chats.chat import Images
from dual_bridge.core.notes import answer as notes
from dual_bridge.core.turn import Document, TurnState
from dual_bridge.core.uploads import API_FILE_LIMITS
from dual_bridge.mocks.images import png
from tests.engine.fake import Reply

PLAN = Document(name="../plan.md", text="# Plan\n")
MADE = {"documents": (PLAN,), "notes": (notes.IMAGE(), notes.FILE_IN_TAB(name="data.xlsx"))}
SAVED = {"plan.md": b"# Plan\n", "qwen-image.png": png()}


def held(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


@pytest.fixture
def qwen(chats, tmp_path, monkeypatch):
    async def images(turn, patience):
        return Images((png(),))

    monkeypatch.chdir(tmp_path)
    chats["qwen"].images = images
    takes_files = {"file_limits": API_FILE_LIMITS}
    chats["chatgpt"].status = chats["chatgpt"].status.model_copy(update=takes_files)
    return chats["qwen"]


@pytest.mark.parametrize(
    "command",
    [
        ["ask", "Draw", "--json"],
        ["compare", "Draw", "--sites", "qwen,grok", "--json"],
        ["relay", "Draw", "--yes", "--json", "--max-iterations", 1, "--debounce-ms", 0],
        ["run", "second-opinion", "Draw", "--yes", "--json", "--debounce-ms", 0],
        ["batch", "-", "--to", "qwen", "-o", "results.jsonl"],
    ],
    ids=lambda command: command[0],
)
def test_every_sending_command_saves_and_says_what_it_could_not(cli, qwen, command):
    qwen.script(Reply("Here", more=MADE))
    result = cli(*command, "--save-files", "out/new", stdin=b"Draw" * (command[0] == "batch"))
    lines = result.turns or [json.loads(Path("results.jsonl").read_text())]
    [line] = [each for each in lines if "saved_files" in each]
    assert (result.status, held("out/new")) == (0, SAVED)
    assert sorted(line["saved_files"]) == [str(Path.cwd() / "out/new" / name) for name in SAVED]
    assert "only on a click: data.xlsx" in line["notes"][-1]


def test_the_python_api_saves_too(qwen):
    qwen.script(Reply("Here", more=MADE))
    with dual_bridge.connect() as bridge:
        with bridge.session(["qwen"], save_files="out") as session:
            [turn] = session.ask("Draw")
        assert bridge.turns()[0].saved_files == turn.saved_files
    assert {Path(path).name: Path(path).read_bytes() for path in turn.saved_files} == SAVED


def test_a_cut_answer_saves_nothing_and_a_wrong_folder_sends_nothing(cli, qwen):
    Path("file").touch()
    assert cli("ask", "Draw", "--save-files", "file").status == 2
    assert "WRITE_FAILED" in cli("ask", "Draw", "--save-files", "file/below").err
    assert qwen.sent == []
    qwen.script(Reply("He", TurnState.INCOMPLETE, more=MADE))
    assert (cli("ask", "Draw", "--save-files", "out").status, held("out")) == (1, {})


def test_a_relay_forwards_one_image_after_another_only_if_it_is_set_to(cli, qwen, chats, home):
    drawn = Reply(more={"notes": (notes.IMAGE(),)})
    qwen.default = lambda prompt: drawn
    relay = ["relay", "Draw", "--yes", "--json", "--max-iterations", 3, "--debounce-ms", 0]
    assert "nothing is forwarded" in cli(*relay).err
    (home / "config.toml").write_text("relay.images = true")
    result = cli(*relay)
    sent = [(each.text, each.attachments[0].name) for each in chats["chatgpt"].prompts]
    assert sent == [("The other model answered with the attached image.", "qwen-image.png")] * 2
    assert (result.status, "saved_files" in result.out) == (0, False)
