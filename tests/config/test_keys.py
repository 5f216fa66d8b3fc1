import os

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import null

from dual_bridge.config.endpoints import find_endpoint
from dual_bridge.config.keys import describe_key, key_for, remove_key, set_key
from dual_bridge.config.paths import Paths
from dual_bridge.config.settings import ApiSettings, Settings
from dual_bridge.core.phrase import BridgeError, UsageError

KEY = "sk-planted-Zq81vXw4Tn07LpHe52"


def find(name="openai", **own):
    return find_endpoint(name, Settings(apis={name: ApiSettings(**own)}))


@pytest.fixture
def paths(home):
    return Paths.under(home)


@pytest.fixture
def use_keyring():
    before = keyring.get_keyring()
    yield keyring.set_keyring
    keyring.set_keyring(before)


class MemoryKeyring(KeyringBackend):
    priority = 5

    def __init__(self):
        self.entries = {}
        self.locked = False

    def get_password(self, service, username):
        if self.locked:
            raise RuntimeError("locked")
        return self.entries.get((service, username))

    def set_password(self, service, username, password):
        if self.locked:
            raise RuntimeError(f"cannot store {password}")
        self.entries[service, username] = password

    def delete_password(self, service, username):
        del self.entries[service, username]


def on_disk(home):
    return "".join(file.read_text() for file in home.rglob("*") if file.is_file())


def test_a_key_goes_to_the_keyring_and_leaves_the_file_that_held_one(paths, home, use_keyring):
    set_key(find(), "sk-older", paths)
    use_keyring(ring := MemoryKeyring())
    assert set_key(find(), KEY, paths).place == "keyring"
    assert (key_for(find(), paths), on_disk(home)) == (KEY, "")
    assert (remove_key("openai", paths), ring.entries) == (True, {})
    assert remove_key("openai", paths) is False


def test_with_no_keyring_it_goes_to_an_owner_only_file_and_the_person_is_told(paths, home):
    info = set_key(find(), KEY, paths)
    assert (info.place, info.usable, key_for(find(), paths)) == ("file", True, KEY)
    assert str(home / "keys.json") in info.note.message
    assert os.name == "nt" or (home / "keys.json").stat().st_mode & 0o777 == 0o600
    assert KEY not in repr(info)
    remove_key("openai", paths)
    assert (describe_key(find(), paths).place, on_disk(home)) == (None, "")


def test_a_keyring_that_drops_what_it_is_given_counts_as_none(paths, use_keyring):
    use_keyring(null.Keyring())
    assert set_key(find(), KEY, paths).place == "file"


def test_a_locked_keyring_is_an_error_and_not_a_reason_to_use_a_file(paths, home, use_keyring):
    use_keyring(ring := MemoryKeyring())
    ring.locked = True
    with pytest.raises(BridgeError, match="Unlock") as refusal:
        set_key(find(), KEY, paths)
    assert KEY not in str(refusal.value) + on_disk(home)
    assert "--no-keyring" in str(refusal.value)
    assert set_key(find(), KEY, paths, keyring=False).place == "file"
    assert key_for(find(), paths) == KEY


def test_a_locked_keyring_holds_up_only_a_key_that_is_needed_from_it(
    paths, use_keyring, monkeypatch
):
    use_keyring(ring := MemoryKeyring())
    ring.locked = True
    assert key_for(find("ollama"), paths) is None
    with pytest.raises(BridgeError, match="Unlock"):
        key_for(find(), paths)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert key_for(find(), paths) == KEY


@pytest.mark.parametrize("in_keyring", [False, True])
def test_a_stored_key_stays_with_its_origin(paths, use_keyring, in_keyring):
    if in_keyring:
        use_keyring(MemoryKeyring())
    set_key(find("qwen-api"), KEY, paths)
    for moved in ({"region": "cn-beijing"}, {"base_url": "https://other.invalid/v1"}):
        assert not describe_key(find("qwen-api", **moved), paths).usable
        with pytest.raises(BridgeError, match="KEY_WITHHELD"):
            key_for(find("qwen-api", **moved), paths)
    same_origin = find("qwen-api", base_url="https://DASHSCOPE-INTL.aliyuncs.com:443/v2")
    assert key_for(same_origin, paths) == KEY


def test_a_key_in_the_environment_stays_with_the_origin_of_its_first_use(paths, home, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    first, second = (
        find("mine", base_url=f"https://{host}.invalid/v1", key_env="MY_KEY") for host in "ab"
    )
    assert key_for(first, paths) == KEY
    with pytest.raises(BridgeError, match="key remove mine"):
        key_for(second, paths)
    assert KEY not in on_disk(home)
    remove_key("mine", paths)
    assert key_for(second, paths) == KEY


def test_a_key_that_the_environment_pairs_with_another_address_is_withheld(paths, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert key_for(find(), paths) == KEY
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.invalid/v1")
    assert find().origin == "https://api.openai.com"
    with pytest.raises(BridgeError, match="OPENAI_BASE_URL"):
        key_for(find(), paths)


def test_no_key_goes_over_plain_http_beyond_loopback(paths, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    url = "http://localhost.other.invalid/v1"
    with pytest.raises(UsageError, match="unencrypted"):
        set_key(find("mine", base_url=url), KEY, paths)
    with pytest.raises(BridgeError, match="unencrypted"):
        key_for(find("mine", base_url=url, key_env="MY_KEY"), paths)
    assert key_for(find("mine", base_url=url), paths) is None
    assert set_key(find("mine", base_url="http://[::1]:8000/v1"), KEY, paths).usable


@pytest.mark.parametrize("pasted", [f" {KEY}\r\n", f'"{KEY}"', f"\ufeff{KEY}\xa0"])
def test_what_copying_puts_around_a_key_is_dropped(paths, pasted):
    set_key(find(), pasted, paths)
    assert key_for(find(), paths) == KEY


@pytest.mark.parametrize("pasted", ["", f"Bearer {KEY}", f"{KEY}\nmore", f"{KEY}…"])
def test_what_is_not_a_key_is_refused_unquoted(paths, pasted):
    with pytest.raises(UsageError, match="not an API key") as refusal:
        set_key(find(), pasted, paths)
    assert KEY not in str(refusal.value)


def test_a_key_file_of_version_1_is_read_and_a_damaged_one_is_left_alone(paths, home):
    entry = f'{{"version": 1, "origin": "https://api.openai.com", "key": "{KEY}"}}'
    whole = f'{{"version": 1, "keys": {{"openai": {entry}}}, "variables": {{}}}}'
    home.mkdir(exist_ok=True)
    (home / "keys.json").write_text(whole)
    assert key_for(find(), paths) == KEY
    (home / "keys.json").write_text(whole[:-5])
    with pytest.raises(BridgeError, match="damaged") as refusal:
        set_key(find("ollama"), "other", paths)
    assert (KEY in str(refusal.value), (home / "keys.json").read_text()) == (False, whole[:-5])
