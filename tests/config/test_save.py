import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from dual_bridge.config.atomic import write_private
from dual_bridge.config.load import load_config, with_changes
from dual_bridge.config.save import save_settings
from dual_bridge.core.phrase import BridgeError, UsageError

posix = pytest.mark.skipif(os.name == "nt", reason="POSIX permissions and links")


def test_saving_keeps_comments_spelling_and_line_ends(file):
    text = "# моё\r\n[Relay]\r\nDebounce_ms = 5  # quick\r\n\r\n[ui]\r\nbell = true\r\n"
    file.write_bytes(text.encode("utf-16"))
    save_settings(load_config(), {"relay.debounce_ms": 7, "ui.bell": None})
    assert file.read_bytes().decode() == text.replace("5", "7").replace("bell = true\r\n", "")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "relay.debounce_ms = 5\nsites.qwen.guests = false",
        "relay = { debounce_ms = 5 }\nsites = { qwen = { guests = false } }",
        "[sites.qwen]\nguests = false\n[relay]\ndebounce_ms = 5\n[sites.chatgpt]\nguests = false",
    ],
)
def test_the_file_means_what_was_saved_however_its_tables_are_written(file, text):
    file.write_text(text)
    changes = {
        "relay.consent": True,
        "ui.theme": "light",
        "windows": ("mine", "qwen"),
        "sites.qwen.send": ["#go"],
        "sites.mine.url": "http://127.0.0.1:1",
        "keys.relay.toggle": "f9",
    }
    saved = save_settings(load_config(), changes)
    assert saved.settings.relay.consent and saved.profiles["qwen"].send == ("#go",)
    assert load_config() == saved


def test_the_flags_of_a_run_stay_in_force_and_out_of_the_file(file):
    run = with_changes(load_config(), {"relay.consent": True, "history.enabled": False})
    saved = save_settings(run, {"relay.debounce_ms": 5})
    assert saved.settings.relay.consent and not saved.settings.history.enabled
    assert file.read_text() == "[relay]\ndebounce_ms = 5\n"


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("[relay", {"ui.bell": True}),
        ("ui.bell = 'loud'", {"ui.bell": True}),
        ("", {"relay.max_iterations": 101}),
        ("", {"windows": ["qwen", "nowhere"]}),
    ],
)
def test_a_wrong_file_or_change_writes_nothing(file, text, changes):
    config = load_config()
    file.write_text(text)
    with pytest.raises(UsageError):
        save_settings(config, changes)
    assert file.read_text() == text


def test_writers_at_the_same_time_keep_each_others_changes():
    config = load_config()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: save_settings(config, {f"keys.k{n}": "f9"}), range(8)))
    assert len(load_config().settings.keys) == 8


@posix
def test_a_written_file_is_private_and_a_link_to_it_survives(file, tmp_path):
    target = tmp_path / "dotfiles" / "bridge.toml"
    file.symlink_to(target)
    write_private(file, "ü")
    assert file.is_symlink() and target.read_bytes() == "ü".encode()
    assert (target.stat().st_mode & 0o777, target.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(file):
    resource = pytest.importorskip("resource")
    file.write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, limits[1]))
    try:
        with pytest.raises(BridgeError, match="WRITE_FAILED"):
            write_private(file, "new" * 200_000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(each, each.read_text()) for each in file.parent.iterdir()] == [(file, "old")]
