"""The commands that need no Windows browser, run by Windows' Python under Wine."""

import contextlib
import json
import os
import socket
import subprocess
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from dual_bridge.mocks import Gate, Reply
from tests.chats.api.endpoint import MockEndpoint
from tests.rig import command
from tests.rig.browser import virtual_display
from tests.server.serving import TOKEN, start_serve

pytestmark = [pytest.mark.outside, pytest.mark.timeout(600)]

PYTHON = Path(__file__).parents[2] / ".tools/windows/python/python.exe"
TEXT = "Привет, 世界 🙂"


@pytest.fixture(scope="module")
def display():
    with virtual_display() as name:  # Wine has no clipboard without one
        yield name


@contextlib.contextmanager
def desktop(env):
    """Wine closes its desktop when no program uses it, and one that is restarting loses a copy."""
    source = "import ctypes, sys; print(ctypes.windll.user32.GetDesktopWindow()); sys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["wine", PYTHON, "-u", "-c", source], env=env, **pipes) as holder:
        assert int(holder.stdout.readline())
        yield


@pytest.fixture(scope="module")
def wine(tmp_path_factory, display):
    """Its variables. All that runs in its prefix ends with the module."""
    variables = {
        "WINEPREFIX": str(tmp_path_factory.mktemp("wine")),
        "DISPLAY": display,
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "winedbg.exe,mscoree,mshtml,winemenubuilder.exe=d",
        "LC_ALL": "C.UTF-8",  # how Wine reads arguments and file names
    }
    env = {**os.environ, **variables}
    quietly = {"env": env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["wineserver", "--persistent"], check=True, **quietly)
    try:
        subprocess.run(["wine", "wineboot", "--init"], check=True, **quietly)
        subprocess.run(["wine", "winecfg", "/v", "win10"], check=True, **quietly)
        with desktop(env):
            yield variables
    finally:
        subprocess.run(["wineserver", "--kill"], **quietly)


@pytest.fixture(autouse=True)
def on_windows(wine, monkeypatch):
    for name, value in wine.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setattr(command, "PYTHON", ["wine", str(PYTHON), "-P"])


@pytest.fixture
def sites(rig):
    return [rig.open(name).site for name in ("qwen", "chatgpt")]


def python(source, *arguments, **env):
    with subprocess.Popen(
        [*command.PYTHON, "-X", "utf8", "-c", source, *map(str, arguments)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, **env},
    ) as process:
        printed = process.stdout.read()
        # Not read to its end otherwise: Wine hands it down to a detached process too.
        assert process.wait() == 0, process.stderr.read().decode()
    return printed.decode().replace("\r\n", "\n").strip()


def detach(*arguments):
    """From a Windows program, which gets the id only once nobody holds its pipes."""
    source = """
import subprocess, sys
command = [sys.executable, "-P", "-m", "dual_bridge", *sys.argv[1:], "--detach"]
print(subprocess.run(command, capture_output=True, check=True, text=True).stdout)
"""
    return python(source, *arguments)


def out(result):
    assert result.status == 0, result.stderr
    return result.stdout


def test_it_is_the_wheel_on_windows():
    found = python("import sys, dual_bridge; print(sys.platform, dual_bridge.__file__)")
    assert found.startswith("win32 ") and "site-packages" in found


@pytest.mark.parametrize(
    ("arguments", "word"), [("--help", "Usage"), ("sites", "chatgpt"), ("recipes", "revise")]
)
def test_listings(rig, arguments, word):
    assert word in out(rig.run(arguments))


def test_ask_sends_its_argument_untouched_and_the_history_keeps_it(rig, sites, tmp_path):
    prompt = f"{TEXT} Why is $SECRET or %SECRET% empty? *.toml ~ $$"
    sites[0].script(Reply(f"{TEXT}\nsecond line"))
    asked = rig.run("ask", "--json", "--cdp", rig.browser.port, prompt, env={"SECRET": "planted"})
    assert "\r" not in out(asked)
    assert {turn["text"] for turn in asked.turns} == {f"{TEXT}\nsecond line", "chatgpt answer 1"}
    assert [site.records.texts for site in sites] == [[prompt], [prompt]]
    assert "Привет" in out(rig.run("history", "list"))
    assert "Привет" in out(rig.run("history", "search", "привет"))
    assert prompt in out(rig.run("history", "show", "last"))
    out(rig.run("history", "export", "last", "--output", tmp_path / "чат.md"))
    assert TEXT in (tmp_path / "чат.md").read_text("utf-8")
    out(rig.run("history", "delete", "last"))
    assert "Привет" not in out(rig.run("history", "list"))
    assert "[bridge]" in (rig.home / "logs/bridge.log").read_text("utf-8")


def test_a_folder_a_glob_and_standard_input_are_read(rig, sites, tmp_path, monkeypatch):
    (project := tmp_path / "проект" / "src").mkdir(parents=True)
    (project / "a.py").write_bytes(f"# {TEXT}\r\n".encode("utf-16"))
    (project / "b.log").write_text("ignored")
    (project / ".gitignore").write_text("*.log\n")
    (project.parent / "notes.md").write_text("by a glob")
    monkeypatch.chdir(project.parent)
    out(rig.run("ask", "--to", 1, "-f", "src", "-f", ".\\*.md", "Read", "-", stdin="из трубы"))
    (sent,) = sites[0].records.texts
    assert all(part in sent for part in (f"# {TEXT}\n", "by a glob", "из трубы", "src/a.py"))
    assert "ignored" not in sent


def test_relay_run_compare_batch_and_doctor(rig, sites, tmp_path):
    relayed = rig.run("relay", "--json", "--yes", "--max-iterations", 2, "Talk")
    assert (relayed.status, len(relayed.turns)) == (0, 3)
    assert "answer" in out(rig.run("run", "revise", "--yes", "Write"))
    assert len(rig.run("compare", "--json", "--sites", "qwen,chatgpt", "Which?").turns) == 2
    (prompts := tmp_path / "prompts.txt").write_text("One\r\nTwo\r\n", newline="")
    out(rig.run("batch", "--to", "qwen", "--output", tmp_path / "out.jsonl", prompts))
    lines = (tmp_path / "out.jsonl").read_text("utf-8").splitlines()
    assert [json.loads(line)["state"] for line in lines] == ["completed"] * 2
    assert "FAILED" not in out(rig.run("doctor"))


def test_detached_work_is_waited_for_holds_its_tab_and_stops(rig, sites):
    qwen, gate, never = sites[0], Gate(), Gate()
    qwen.script(Reply("Half ", gate, TEXT), Reply("Endless", never))
    id_ = detach("ask", "--to", 1, "First")
    gate.wait_reached()
    gate.release()
    assert out(rig.run("wait", id_)) == f"Half {TEXT}\n"
    id_ = detach("ask", "--to", 1, "Second")
    never.wait_reached()
    assert "TAB_IN_USE" in rig.run("doctor", "--sites", "qwen").stdout
    out(rig.run("stop", id_))
    assert (rig.run("wait", id_).status, len(qwen.records.stops)) == (130, 1)


def test_serve_answers_and_a_taken_port_is_explained(rig):
    rig.site("chatgpt").script(Reply(TEXT))
    _, url = start_serve(rig)
    request = {"model": "chatgpt-web/auto", "messages": [{"role": "user", "content": "Hi"}]}
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    with contextlib.closing(HTTPConnection(urlsplit(url).netloc, timeout=90)) as http:
        http.request("POST", "/v1/chat/completions", json.dumps(request), headers)
        assert json.load(http.getresponse())["choices"][0]["message"]["content"] == TEXT
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = rig.run("serve", "--port", taken.getsockname()[1])
    assert "PORT_TAKEN" in refused.stderr and "Unknown error" not in refused.stderr


def test_a_key_in_the_credential_manager_reaches_its_endpoint(rig, monkeypatch):
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND")  # it is this Wine prefix's own
    with MockEndpoint() as endpoint:
        rig.configure({"apis.local.base_url": endpoint.url, "apis.local.model": "mock-model"})
        assert "in the system keyring" in out(rig.run("key", "set", "local", stdin="sk-dummy\r\n"))
        out(rig.run("ask", "--sites", "local", "Hi"))
    assert endpoint.requests[-1].headers["authorization"] == "Bearer sk-dummy"


@pytest.mark.parametrize("arguments", [["sites"], ["ask", "--json", "Hi"]])
def test_a_closed_pipe_brings_no_traceback(rig, sites, arguments):
    source = """
import subprocess, sys
pipes = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
child = subprocess.Popen([sys.executable, "-P", "-m", "dual_bridge", *sys.argv[1:]], **pipes)
child.stdout.close()
print(child.stderr.read().decode(), child.wait())
"""
    said = python(source, *arguments)
    assert said.endswith("1") and "Error" not in said


@pytest.mark.parametrize(("piped", "warned"), [("a diff", True), ("", False)])
def test_only_a_pipe_with_something_in_it_is_named(rig, piped, warned):
    source = """
import subprocess, sys
command = [sys.executable, "-P", "-m", "dual_bridge", "ask", "--dry-run", "Hi"]
print(subprocess.run(command, input=sys.argv[1], capture_output=True, check=True, text=True).stderr)
"""
    assert ("Standard input was not sent" in python(source, piped)) is warned


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path):
    source = """
import pathlib, sys, threading
from dual_bridge.config.atomic import write_private
threading.Timer(0.3, open(sys.argv[1]).close).start()
write_private(pathlib.Path(sys.argv[1]), "new")
"""
    (file := tmp_path / "file").write_text("old")
    python(source, file)
    assert file.read_text() == "new"


def test_the_language_follows_the_system():
    source = """
import os
from dual_bridge.i18n import _, set_language
for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
    os.environ.pop(name, None)
set_language("auto")
print(_("Settings"))
"""
    assert python(source, LC_ALL="ru_RU.UTF-8") == "Настройки"
    assert python(source, LC_ALL="en_US.UTF-8") == "Settings"


def test_the_screen_shows_both_answers(rig, sites):
    source = """
import asyncio
from dual_bridge.config.load import load_config
from dual_bridge.tui.smoke import send_from_screen
asyncio.run(asyncio.wait_for(send_from_screen(load_config(), "Hi", ["Left", "Right"]), 90))
"""
    sites[0].script(Reply("Left"))
    sites[1].script(Reply("Right"))
    python(source)
    assert [site.records.texts for site in sites] == [["Hi"], ["Hi"]]


def test_the_clipboard_gets_the_text_alone():
    source = """
import sys, pyperclip
from dual_bridge.tui.desktop import copy_natively
copy_natively(sys.argv[1])
print(pyperclip.paste())
"""
    assert python(source, TEXT) == TEXT


def test_the_python_api(rig, sites):
    source = """
import dual_bridge
with dual_bridge.connect() as bridge, bridge.session(["qwen"]) as session:
    print(session.ask("Hi")[0].text)
"""
    assert python(source) == "qwen answer 1"
