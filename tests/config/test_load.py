import pytest

from dual_bridge.config import profiles
from dual_bridge.config.load import load_config, with_changes
from dual_bridge.config.settings import Settings
from dual_bridge.core.phrase import UsageError


def test_no_file_is_needed_and_none_is_made(home):
    config = load_config()
    assert config.settings == Settings()
    assert config.profiles["qwen"].url == "https://chat.qwen.ai/"
    assert not home.exists()


def test_a_url_moves_a_site_and_keeps_the_rest_of_its_profile(file):
    shipped = load_config().profiles["chatgpt"]
    file.write_text('[sites.chatgpt]\nurl = "http://127.0.0.1:8001"\nsend = "#go"')
    moved = load_config().profiles["chatgpt"]
    assert (moved.origins, moved.send) == (("http://127.0.0.1:8001",), ("#go",))
    assert moved.composer == shipped.composer and len(shipped.origins) > 1


@pytest.mark.parametrize(
    ("given", "url"),
    [("http://h:1", "http://h:1/new"), ("http://h:1/", "http://h:1/new"), ("http://h/x",) * 2],
)
def test_a_bare_origin_keeps_the_shipped_path(monkeypatch, given, url):
    monkeypatch.setattr(
        profiles, "_shipped", lambda _: {"title": "A", "url": "https://a.example/new"}
    )
    assert profiles.resolve_profiles({"qwen": {"url": given}}, "f")["qwen"].url == url


def test_a_new_name_defines_a_site_that_is_read_from_the_page(file):
    file.write_text('[sites.my-chat]\nurl = "http://127.0.0.1:7860"\nanswer = ".bot"')
    site = load_config().profiles["my-chat"]
    assert (site.name, site.title, site.capture) == ("my-chat", "my-chat", "dom")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_the_file_works_as_people_save_it(file, encoding, recwarn):
    text = (
        'Windows = ["ChatGPT", "Qwen"]\r\n[Relay]\r\nDebounce-MS = 5\r\nstop_phrase = "Хватит"\r\n'
        '[UI]\r\ntheme = "Light"\r\n[Sites.QWEN]\r\nURL = "http://127.0.0.1:1"\r\n'
    )
    file.with_name("Config.TOML").write_bytes(text.encode(encoding))
    config = load_config()
    assert ["WINDOWS-1251" in str(each.message) for each in recwarn] == [True] * (
        encoding == "cp1251"
    )
    settings = config.settings
    assert (settings.windows, settings.ui.theme) == (("chatgpt", "qwen"), "light")
    assert (settings.relay.debounce_ms, settings.relay.stop_phrase) == (5, "Хватит")
    assert config.profiles["qwen"].origins == ("http://127.0.0.1:1",)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "relay.max_iterations = 101",
            "relay.max_iterations cannot be 101. Use a whole number from 1 to 100, such as 10.",
        ),
        ("relay.max_iterations = true", "relay.max_iterations cannot be true"),
        ("timeouts.turn_s = nan", "a number above 0, such as 3600"),
        ("relay.consent = 7", "true or false"),
        ("ui.theme = 'blue'", '"dark" | "light"'),
        ("windows = 'qwen'", 'such as ["qwen", "chatgpt"]'),
        ("browser.cdp = 99999", "a port such as 9222"),
        ("relay.debounce = 1", "Did you mean relay.debounce_ms?"),
        ("theme = 'dark'", "Did you mean ui.theme?"),
        ("[site.qwen]", "Did you mean sites?"),
        ("zzz = 1", "Use one of: windows, browser"),
        ("relay = 1", "Write [relay]"),
        ("sites.qwen = 1", "Write [sites.qwen]"),
        ("keys.stop = 4", "keys.stop cannot be 4. Use a string"),
        ("apis.x.max_tokens = 0", "apis.x.max_tokens cannot be 0"),
        ("[ui]\n[UI]", "ui is set twice"),
        ("sites.qwen.url = 'localhost:1'", 'such as "http://127.0.0.1:8001"'),
        ("sites.qwen.composr = 'x'", "Did you mean sites.qwen.composer?"),
        ("sites.qwen.name = 'x'", "Did you mean sites.qwen.title?"),
        ("sites.qwen.fill = ['typing']", 'a list of "value" | '),
        ("sites.qwen.login_path = '('", "a regular expression"),
        ("sites.qwn.send = 'x'", "Did you mean qwen?"),
        ("sites.mine.send = 'x'", "sites.mine.url is missing"),
        ("sites.'a,b'.url = 'http://h'", "not a usable name"),
        ("sites.mine = {url = 'http://h', capture = 'network'}", 'Use "dom"'),
        ("\nui.bell =\xa0true", "no-break space"),
        ("ui.theme = “dark”", "left double quotation mark"),
        ("\n[relay", "not valid TOML"),
        ('browser.path = "C:\\Users\\chrome.exe"', "single quotes"),
    ],
)
def test_a_wrong_setting_names_its_file_key_and_a_valid_value(file, text, said):
    file.write_text(text, "utf-8")
    with pytest.raises(UsageError) as raised:
        load_config()
    assert str(file) in str(raised.value) and said in str(raised.value)


@pytest.mark.parametrize("text", ["apis.openai.api_key = 'sk-1'", "apis.openai = 'sk-1'"])
def test_a_misplaced_api_key_is_not_repeated(file, text):
    file.write_text(text)
    with pytest.raises(UsageError) as raised:
        load_config()
    assert "sk-1" not in str(raised.value)


def test_a_change_in_memory_leaves_the_original_and_none_restores_the_default():
    first = with_changes(load_config(), {"sites.qwen.send": "#a", "ui.bell": True})
    second = with_changes(first, {"sites.qwen.send": "#b", "ui.bell": None})
    assert (first.settings.sites["qwen"]["send"], first.settings.ui.bell) == ("#a", True)
    assert (second.profiles["qwen"].send, second.settings.ui.bell) == (("#b",), False)
