import pytest

from dual_bridge.chats.browser.place import Place
from dual_bridge.config.load import load_config

TURN = object()
LATER = object()


@pytest.mark.parametrize(
    ("site", "steps", "switches"),
    [
        ("chatgpt", ["/", TURN, "/c/WEB:1", "/c/a-1"], 0),
        ("chatgpt", ["/", TURN, "/c/local-chatgpt%3A1", "/c/a-1", "/c/a-1?model=x"], 0),
        ("qwen", ["/", TURN, "/c/new-chat", "/c/a-1", "/auth", "/c/a-1"], 0),
        ("qwen", ["/", "/c/a-1"], 1),
        ("qwen", ["/c/a-1", TURN, "/c/b-2"], 1),
        ("qwen", ["/c/a-1", "/"], 1),
        ("qwen", ["/", TURN, "/c/guest", "/"], 1),
        ("chatgpt", ["/", TURN, LATER, "/c/a-1"], 1),
    ],
)
def test_only_a_move_to_another_conversation_is_a_switch(site, steps, switches):
    profile = load_config().profiles[site]
    place, now, seen = Place(profile), 0, 0
    for step in steps:
        if step is TURN:
            place.turn_seen(now)
        elif step is LATER:
            now += 60
        else:
            seen += place.moved(profile.origins[0] + step, now, new_document=False)
    assert seen == switches


@pytest.mark.parametrize(
    ("url", "owned"),
    [
        ("https://chatgpt.com/c/1", True),
        ("https://chat.openai.com:443/", True),
        ("http://chatgpt.com/", False),
        ("https://chatgpt.com.evil.example/", False),
        ("https://chatgpt.com@evil.example/", False),
        ("https://evil.example/https://chatgpt.com/", False),
        ("blob:https://chatgpt.com/1", False),
    ],
)
def test_a_sites_origin_is_matched_exactly(url, owned):
    assert load_config().profiles["chatgpt"].owns(url) is owned
