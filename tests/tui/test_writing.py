import json
import math
import os
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from dual_bridge.core.routing import parse_input
from dual_bridge.core.status import ChatState
from dual_bridge.core.uploads import API_FILE_LIMITS
from dual_bridge.tui.outbox import as_typed
from tests.engine.fake import Reply, problem
from tests.tui.driver import Chats, bridge, on_asyncio


@on_asyncio
async def test_a_prefix_picks_the_window_and_the_target_shows_while_typing(home):
    async with bridge(home) as person:
        await person.sees("to both")
        person.type("-2 hi")
        await person.sees("to 2 ChatGPT")
        person.press("ctrl+j")
        person.type("there\r")
        await person.sees("chatgpt answer 1", "to both")
        await person.sends("\\-1 degree", "qwen answer 1")
        assert person.chats["qwen"].sent == ["-1 degree"]
        assert person.chats["chatgpt"].sent == ["hi\nthere", "-1 degree"]


@on_asyncio
async def test_a_burst_of_keys_sends_each_line_once_and_keeps_the_rest(home):
    async with bridge(home) as person:
        person.type("onx\x7fe\r\rtwo\rthr")
        await person.sees("qwen answer 2")
        await person.until(lambda: person.input == "thr")
        assert person.chats["qwen"].sent == ["one", "two"]


@on_asyncio
async def test_a_refused_message_stays_and_goes_to_neither(home):
    chats = Chats()
    chats["chatgpt"].set_state(ChatState.UNAUTHENTICATED, problem("LOGIN_REQUIRED"))
    async with bridge(home, chats) as person:
        person.type("\r")
        await person.sees("There is nothing to send", "🔴 unauthenticated")
        person.type("hello\r")
        await person.sees("Window 2: The fake says LOGIN_REQUIRED")
        assert (person.input, chats["qwen"].sent) == ("hello", [])


@on_asyncio
async def test_a_paste_sends_nothing_and_draws_no_escape(home):
    async with bridge(home) as person:
        person.paste("one\r\ntwo\x1b[2J\rthree\n")
        await person.sees("two␛[2J")
        assert (person.input, person.chats["qwen"].sent) == ("one\ntwo\x1b[2J\nthree\n", [])


@pytest.mark.parametrize("key", ["f4", "escape", "ctrl+c"])
@on_asyncio
async def test_stop_returns_a_queued_message_to_the_input(home, key):
    chats = Chats()
    chats["qwen"].script(Reply(previews=("Half",), answer_s=math.inf))
    async with bridge(home, chats) as person:
        person.type("-1 first\r")
        await person.sees("Half", "writing")
        person.type("-1 second\r")
        await person.sees("queued")
        person.press(key)
        await person.sees("relay stopped", "not sent")
        await person.until(lambda: person.input == "-1 second")
        assert chats["qwen"].sent == ["first"]


@on_asyncio
async def test_several_returned_messages_keep_their_window_or_warn(home):
    chats = Chats()
    chats["qwen"].script(*[Reply(previews=("Half",), answer_s=math.inf)] * 2)
    async with bridge(home, chats) as person:
        person.type("-1 first\r-1 second\r-1 third\r")
        await person.until(lambda: person.screen.count("queued") == 2 and "Half" in person.screen)
        person.press("f4")
        await person.until(lambda: person.input == "-1 second\nthird")
        person.type("\r-1 private\rto all")
        await person.until(lambda: len(chats["qwen"].sent) == 2 and person.input == "to all")
        person.press("f4")
        await person.sees("for different windows")
        assert person.input == "to all\n-1 private"


@pytest.mark.parametrize("targets", [(1,), (2,), (1, 2)])
@pytest.mark.parametrize("text", ["plain", "-1 x", "\\-2 x", "\\\\-1\nx", "-10 degrees", "\\n"])
def test_a_returned_message_would_go_where_it_was_going(targets, text):
    assert parse_input(as_typed(targets, text)) == (targets, text)


@on_asyncio
async def test_the_draft_the_transcript_and_the_input_history_outlive_a_restart(home):
    async with bridge(home) as person:
        await person.sends("earlier", "chatgpt answer 1")
        person.paste("черновик\n🙂")
        await person.until((home / "draft.json").exists)
    if sys.platform != "win32":
        assert (home / "draft.json").stat().st_mode & 0o777 == 0o600
    async with bridge(home) as person:
        await person.sees("qwen answer 1", "chatgpt answer 1", "черновик")
        await person.until(lambda: person.app.main.composer._earlier)
        person.press("up", "up")
        await person.until(lambda: person.input == "earlier")
        person.press("down")
        await person.until(lambda: person.input == "черновик\n🙂")


@on_asyncio
async def test_without_history_nothing_typed_is_stored(home):
    async with bridge(home, history__enabled=False) as person:
        await person.sends("secret", "qwen answer 1")
        person.type("secret too")
        await person.sees("secret too")
    assert [file for file in home.rglob("*") if file.is_file()] == []


@on_asyncio
async def test_a_draft_from_a_newer_release_is_reported_and_left_alone(home):
    home.mkdir()
    newer = json.dumps({"version": 2, "body": "keep me"})
    (home / "draft.json").write_text(newer)
    async with bridge(home, size=(200, 24)) as person:
        await person.sees("damaged or from a newer release")
        person.type("x")
        await person.until(lambda: person.input)
    assert (home / "draft.json").read_text() == newer


@on_asyncio
async def test_a_text_file_is_completed_and_attached_and_a_binary_one_refused(
    home, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_bytes("Привет\r\n".encode("utf-16"))
    (tmp_path / "program.bin").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    async with bridge(home) as person:
        await person.opens("ctrl+o", "Attach a file")
        person.type("program.bin\r")
        await person.until(lambda: person.app.screen.remark.display)
        await person.closes()
        await person.opens("ctrl+o", "Attach a file")
        person.type("no\t")
        await person.until(lambda: person.app.screen.field.value == "notes.txt")
        await person.closes("enter")
        await person.sees("+ notes.txt")
        await person.sends("-1", "qwen answer 1")
        assert person.chats["qwen"].sent == ["notes.txt:\n```txt\nПривет\n```"]
        assert (person.chats["chatgpt"].sent, person.app.main.composer.files) == ([], [])


@pytest.mark.skipif(os.name == "nt", reason="uses a shell")
@on_asyncio
async def test_the_editor_changes_the_input_unless_it_fails(home, monkeypatch):
    async with bridge(home) as person:
        monkeypatch.setattr(person.app, "suspend", nullcontext)  # there is no terminal to give up
        person.type("draft")
        await person.sees("draft")
        monkeypatch.setenv("VISUAL", """sh -c 'echo " edited" >> "$0"'""")
        person.press("ctrl+g")
        await person.until(lambda: person.input == "draft edited")
        monkeypatch.setenv("VISUAL", """sh -c 'echo lost > "$0"; exit 3'""")
        person.press("ctrl+g")
        await person.sees("exit 3")
        assert person.input == "draft edited"


@on_asyncio
async def test_an_at_sign_offers_files_and_only_a_picked_one_is_attached(
    home, tmp_path, monkeypatch
):
    project = tmp_path / "project"
    (project / "src").mkdir(parents=True)
    for name in ("src/parser.py", "src/printer.py", "ignored.py", "prod.env"):
        (project / name).write_text(f"text of {name}")
    (project / ".gitignore").write_text("ignored.py")
    monkeypatch.chdir(project)
    async with bridge(home) as person:
        person.type("-1 ask a@src, or @")
        await person.sees("src/parser.py", "src/printer.py")
        assert "ignored.py" not in person.screen and "prod.env" not in person.screen
        person.type("src/parser.py\r")
        await person.sees("qwen answer 1")
        person.type("-1 fix @spri")
        await person.sees("› src/printer.py")
        person.type("\tand @.py")
        await person.sees("+ printer.py", "› src/parser.py")
        person.press("down", "up", "enter")
        await person.sees("+ parser.py")
        person.press("enter")
        await person.sees("qwen answer 2")
    first, second = person.chats["qwen"].sent
    assert first == "ask a@src, or @src/parser.py"
    assert second.startswith("fix src/printer.py and src/parser.py\n\nsrc/printer.py:")
    assert "text of src/parser.py" in second


@on_asyncio
async def test_a_folder_and_an_image_go_as_with_the_flag_and_stop_gives_them_back(
    home, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "a.py").write_text("x = 1\n" * 300)
    (tmp_path / "src" / ".env").write_text("KEY=secret")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    chats = Chats()
    chats["qwen"].script(Reply(fill_s=math.inf))
    chats["qwen"].set_state(ChatState.READY, file_limits=API_FILE_LIMITS)
    async with bridge(home, chats, files=[Path("photo.png")]) as person:
        await person.opens("ctrl+o", "Attach a file")
        person.type("src/")
        await person.closes("enter")
        person.type("-1 Review\r")
        await person.sees("▸ + src/a.py, 305 lines", "likely secrets: src/.env")
        [turn] = person.app.main.panels[1].turns.newest_first
        assert [file.name for file in turn.prompt.attachments] == ["photo.png"]
        assert "secret" not in turn.prompt.text and "x = 1" not in person.screen
        person.press("escape")
        await person.until(lambda: person.input == "-1 Review")
        assert person.app.main.composer.files == [Path("photo.png"), Path("src")]


@on_asyncio
async def test_an_answer_goes_across_only_to_the_window_that_the_comment_names(home):
    async with bridge(home, windows=["qwen", "chatgpt", "claude"], relay__consent=True) as person:
        await person.sends("-1 Which one?", "qwen answer 1")
        person.type("-3 Is this right?\ts")
        await person.sees("claude answer 1")
    [sent] = person.chats["claude"].sent
    assert sent.endswith("\nIs this right?") and person.chats["chatgpt"].sent == []
