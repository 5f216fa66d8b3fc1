import hashlib
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from dual_bridge.config import context as module
from dual_bridge.config.context import Context
from dual_bridge.config.file_search import search
from dual_bridge.core.phrase import BridgeWarning, UsageError

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(40)
KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\n" + "b3BlbnNzaC1r" * 6 + "\n"


@pytest.fixture
def tree(tmp_path, monkeypatch):
    def make(files):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)

    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return make


def names(*given, **options):
    return [each.name for each in Context(**options).add(given).prompt("").text_files]


def test_a_file_cannot_close_its_fence_or_reveal_its_folder(tmp_path):
    file = tmp_path / "notes.MD"
    file.write_text("```\ncode\n```\n")
    prompt = Context().add([file]).prompt("Review")
    assert prompt.text == "Review\n\nnotes.MD:\n````md\n```\ncode\n```\n````"
    assert prompt.without_context == "Review"
    assert prompt.text_files[0].sha256 == hashlib.sha256(file.read_bytes()).hexdigest()


def test_a_folder_goes_in_order_under_relative_paths_and_no_file_twice(tree):
    tree({"src/b.py": "b", "src/a/z.ts": "z", "src/.git/config": "c", "src/[id].ts": ""})
    assert names("src", "src/b.py") == ["src/[id].ts", "src/a/z.ts", "src/b.py"]
    assert names(Path("src/a").absolute()) == ["a/z.ts"]
    assert names("src/[id].ts") == ["src/[id].ts"]


def test_gitignore_holds_from_the_repository_down_unless_a_path_is_named(tree):
    tree(
        {
            ".git/info/exclude": "mine.txt",
            ".gitignore": "\ufeff*.log\r\nbuild/\r\n/top.txt\r\n!\r\n",
            "src/.gitignore": "!keep.log\n",
            **dict.fromkeys(["src/a.log", "src/keep.log", "src/top.txt", "src/mine.txt"], "x"),
            **dict.fromkeys(["src/build/out.js", "top.txt"], "x"),
        }
    )
    assert names("src") == ["src/.gitignore", "src/keep.log", "src/top.txt"]
    assert names("src/build", "src/a.log") == ["src/build/out.js", "src/a.log"]


def test_globs_and_exclusions(tree):
    tree(dict.fromkeys(["a.py", "b.md", "src/c.py", "src/deep/d.py", "src/deep/e.lock"], "x"))
    assert names("*.py") == ["a.py"]
    assert names("**/*.py") == ["a.py", "src/c.py", "src/deep/d.py"]
    assert names("s*/*/*.py") == ["src/deep/d.py"]
    assert names("src", exclude=["*.lock", "c.py"]) == ["src/deep/d.py"]
    assert names("src", exclude=["src/deep"]) == names("src", exclude=["deep/"]) == ["src/c.py"]
    with pytest.raises(UsageError, match=r"No file matches \*\.rs"):
        names("*.rs")
    with pytest.raises(UsageError, match="src has no file to send"):
        names("src", exclude=["*"])


def test_secrets_binaries_and_links_out_are_skipped_by_name(tree, tmp_path):
    tree({"p/.env": "A=1", "p/.env.example": "A=", "p/deploy": KEY, "p/a.png": PNG, "p/x": b"\0"})
    (tmp_path / "outside.txt").write_text("private")
    Path("p/out").symlink_to(tmp_path / "outside.txt")
    Path("p/up").symlink_to(tmp_path)
    Path("p/settings").symlink_to(".env")
    os.mkfifo("p/pipe")
    context = Context().add(["p"])
    assert context.prompt("").text == "p/.env.example:\n```example\nA=\n```"
    assert [note.message for note in context.notes] == [
        "Skipped, as likely secrets: p/.env, p/deploy, p/settings.",
        "Skipped, as not text: p/a.png, p/x.",
        "Skipped, as links to folders or out of the folder: p/out, p/up.",
        "Skipped, as unreadable: p/pipe.",
    ]
    assert "A=1" in context.add(["p/.env"]).prompt("").text
    assert context.notes[0].message == "Skipped, as likely secrets: p/deploy, p/settings."


def test_under_a_root_nothing_outside_and_no_secret_is_taken_even_by_name(tree, tmp_path):
    tree({"a.txt": "a", ".env": "A=1", "deploy": KEY})
    (tmp_path / "outside.txt").write_text("private")
    Path("link").symlink_to(tmp_path)
    root = Path.cwd()
    assert names("a.txt", root=root) == names(root / "a.txt", root=root) == ["a.txt"]
    for path in ("../outside.txt", "link/outside.txt", "link", "../*.txt", tmp_path, "~"):
        with pytest.raises(UsageError, match="is outside"):
            names(path, root=root)
    for path in (".env", "deploy"):
        with pytest.raises(UsageError, match="looks like a secret"):
            names(path, root=root)
    with pytest.raises(UsageError, match="No file matches"):
        names("*/../../outside.txt", root=root)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".git/config", "url = https://me:password@example.test/a.git"),
        (".SSH/config", "Host a"),
        ("store.p12", b"\0\1\2"),
        ("data/browser-profile/Local State", "{}"),
        ("settings.py", "TOKEN = '" + "ghp" + "_" + "a1B2c3" * 6 + "'"),
        ("notes.txt", ("id: AKIA" + "Q2W3E4R5" * 2).encode("utf-16")),
    ],
)
def test_under_a_root_logins_and_tokens_are_secrets_too(tree, name, content):
    tree({name: content})
    Path("innocent.example").symlink_to(name)
    for path in (name, "innocent.example"):
        with pytest.raises(UsageError, match="looks like a secret"):
            names(path, root=Path.cwd())


def test_under_a_root_a_placeholder_is_sent_and_what_is_no_file_is_refused(tree):
    tree({"README": f"AKIA{'IOSFODNN7'}EXAMPLE or sk-{'x' * 48}, class sk-fading-circle"})
    os.mkfifo("pipe")
    Path("loop").symlink_to("loop")
    assert names("README", root=Path.cwd()) == ["README"]
    for path in ("pipe", "loop", "a\0b", "a" * 5000):
        with pytest.raises(UsageError, match="BAD_FILE"):
            names(path, root=Path.cwd())


def test_images_and_documents_are_uploads_and_text_under_their_names_is_text(tree):
    tree({"a.png": PNG, "b.PDF": "%PDF-1.4\n", "c.svg": "<svg/>", "d.doc": "text", "e.bin": b"\0"})
    prompt = Context().add(["*.png", "b.PDF", "c.svg", "d.doc"]).prompt("Look")
    assert [(each.name, each.media_type, each.size) for each in prompt.attachments] == [
        ("a.png", "image/png", len(PNG)),
        ("b.PDF", "application/pdf", 9),
    ]
    assert [each.name for each in prompt.text_files] == ["c.svg", "d.doc"]
    with pytest.raises(UsageError, match=r"e\.bin is not text"):
        names("e.bin")


def test_a_guessed_encoding_is_told_and_a_named_one_is_used(tree):
    tree({"old.txt": "Проверь этот код.".encode("cp1251"), "wide.txt": "hi".encode("utf-16-le")})
    assert "old.txt is not Unicode" in Context().add(["old.txt"]).notes[0].message
    assert "\nhi\n" in Context(encoding="utf-16le").add(["wide.txt"]).prompt("").text


def test_past_the_limits_the_largest_files_or_the_folder_are_named(tree, monkeypatch):
    tree({"p/small": "x", "p/first": "x" * 500_000, "p/second": "x" * 600_000})
    with pytest.raises(UsageError, match=r"largest are p/second \(600,000 B\), p/first"):
        names("p")
    monkeypatch.setattr(module, "MAX_CONTEXT_FILES", 2)
    with pytest.raises(UsageError, match="p takes the prompt past 2 files"):
        names("p")


def test_the_context_is_found_again_in_a_template_that_holds_it(tree):
    tree({"a.py": "x = 1"})
    prompt = Context().add(["a.py"]).prompt("Review")
    assert prompt.with_text(f"Task: {prompt.text} Go.").context == prompt.context
    assert prompt.with_text("Something else").text_files == ()


def test_a_name_as_a_mac_spells_it_matches_as_it_is_typed(tree):
    kept, ignored, excluded = (f"src/{name}e\u0301.txt" for name in "abc")
    tree({"src/.gitignore": "bé.txt", kept: "", ignored: "", excluded: ""})
    assert list(search(Path("src"), ["*é.txt"], ["cé.txt"])) == [Path(kept)]


def test_the_guessed_encoding_of_an_ignore_file_is_told(tree):
    tree({"src/.gitignore": "секретные заметки.txt".encode("cp1251"), "src/a.txt": ""})
    tree({"src/секретные заметки.txt": ""})
    with pytest.warns(BridgeWarning, match="gitignore is not Unicode, .* WINDOWS-1251"):
        assert list(search(Path("src"), ["*.txt"], [])) == [Path("src/a.txt")]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_repository_follows_the_persons_global_excludes(tree, monkeypatch):
    tree({"me/.config/git/ignore": "*.swp", "me/own": "*.bak", "src/.gitignore": "!kept.*"})
    tree(dict.fromkeys(["src/a.swp", "src/b.bak", "src/kept.swp"], ""))
    monkeypatch.setenv("HOME", str(Path("me").absolute()))
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(name, raising=False)
    assert len(names("src")) == 4
    tree({".git/HEAD": ""})
    assert names("src") == ["src/.gitignore", "src/b.bak", "src/kept.swp"]
    tree({"me/.gitconfig": "[core]\nexcludesFile = ~/own\n"})
    assert names("src") == ["src/.gitignore", "src/a.swp", "src/kept.swp"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_what_is_ignored_is_what_git_ignores(tree):
    rules = (
        "* */ !*/ *.log !*.log !*.py a a/ !a !a/ /a a/* a/** !a/** a/**/ **/b !**/b a/b !a/b"
        " a/**/x.py !b/ b/* !x.py /* !/a */x.py ** [ab] **/b/** #a"
    )
    folders = (".", "a", "b", "a/a", "a/b", "a/b/c")
    tree({f"{folder}/{name}": "x" for folder in folders for name in ("x.py", "y.log")})
    subprocess.run(["git", "init", "-q"], check=True)
    listing = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
    chance = random.Random(1)
    for _ in range(80):
        files = {f"{each}/.gitignore": "\n".join(chance.sample(rules.split(), 3)) for each in ".a"}
        tree(files)
        kept = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.split()
        assert {path.as_posix() for path in search(Path(), (), ())} == set(kept), files


def test_an_exclusion_holds_however_its_path_is_spelt(tree):
    tree(dict.fromkeys(["src/a.py", "src/gen/b.py"], "x"))
    for folder in ("src", Path("src").absolute()):
        for spelt in ("./src/gen", "./gen/", "src/gen", str(Path("src/gen").absolute())):
            assert names(folder, exclude=[spelt, "work"]) == ["src/a.py"]


def test_an_empty_name_a_loop_and_a_link_beside_its_target(tree):
    tree({"p/b.md": "x"})
    Path("p/a.md").symlink_to("b.md")
    Path("loop").symlink_to("loop")
    assert names("p") == ["p/a.md", "p/b.md"]
    for given, said in (("", "name is empty"), ("loop/*.py", "No file matches")):
        with pytest.raises(UsageError, match=said):
            names(given)
