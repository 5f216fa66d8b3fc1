from types import SimpleNamespace

import pytest

from dual_bridge.chats.browser.place import Place
from dual_bridge.config.load import load_config

TURN = object()
SOON = object()
CLICK = object()
LATER = object()
EMPTY = SimpleNamespace(composer=True, has_messages=False, temporary=False, project=None)
FULL = SimpleNamespace(**{**vars(EMPTY), "has_messages": True})
TEMPORARY = "?temporary-chat=true"


def follow(site, steps):
    """The place after these steps, and how many of them were switches."""
    profile = load_config().profiles[site]
    place, now, seen = Place(profile), 0, 0
    for step in steps:
        if step is TURN:
            place.turn_seen(now)
        elif step is CLICK:
            place.steered(now)
        elif step is LATER or step is SOON:
            now += 60 if step is LATER else 1
        elif isinstance(step, str):
            seen += place.moved(profile.origins[0] + step, now, new_document=False)
        else:
            place.page_seen(step, in_turn=False)
    return place, seen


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
        ("chatgpt", ["/", EMPTY, "/x/1"], 1),
        ("chatgpt", ["/", "/x/redirected-while-loading"], 0),
        ("chatgpt", ["/x/1", FULL, TURN, "/x/2"], 1),
        ("chatgpt", ["/x/1", FULL, TURN, "/c/a-1"], 1),
        ("chatgpt", ["/", EMPTY, TURN, "/x/1", "/x/1?model=b", "/x/2"], 1),
        ("chatgpt", ["/", EMPTY, TURN, "/g/g-p-1/project"], 1),
        ("chatgpt", ["/c/a-1", "/g/g-p-1/c/a-1", "/g/g-p-1-name/c/a-1"], 0),
        ("chatgpt", ["/" + TEMPORARY, EMPTY, "/"], 1),
        ("chatgpt", ["/" + TEMPORARY, TURN, "/c/a-1" + TEMPORARY], 0),
        ("chatgpt", ["/" + TEMPORARY, TURN, SOON, "/c/a-1"], 1),
        ("qwen", ["/" + TEMPORARY, TURN, "/c/new-chat", "/c/local", SOON, "/c/a-1"], 1),
        ("gemini", ["/app", TURN, CLICK, SOON, "/app/aa"], 1),
        ("gemini", ["/app", CLICK, TURN, "/app/aa"], 0),
        ("gemini", ["/app", TURN, CLICK, LATER, TURN, "/app/aa"], 0),
        ("kimi", ["/", TURN, "/chat/a", "/chat/b"], 0),
        ("kimi", ["/", TURN, "/chat/a", "/chat/b", "/chat/c"], 1),
        ("kimi", ["/", TURN, "/chat/a", CLICK, "/chat/b"], 1),
        ("kimi", ["/", TURN, "/chat/a", LATER, "/chat/b"], 1),
        ("kimi", ["/", TURN, "/chat/a", LATER, TURN, "/chat/b"], 1),
        ("kimi", ["/chat/a", TURN, "/chat/b"], 1),
        ("qwen", ["/", TURN, "/c/a-1", "/c/b-2"], 1),
        ("gemini", ["/gem/1/aa", "/gem/1/bb"], 1),
        ("grok", ["/project/1", TURN, "/project/1?chat=a&rid=1", "/project/1?chat=a&rid=2"], 0),
        ("grok", ["/project/1?chat=a", FULL, TURN, "/project/1?chat=b"], 1),
        ("deepseek", ["/#/chat/1", FULL, TURN, "/#/chat/2"], 1),
    ],
)
def test_only_a_move_to_another_conversation_is_a_switch(site, steps, switches):
    assert follow(site, steps)[1] == switches


@pytest.mark.parametrize(
    ("site", "steps", "start"),
    [
        ("chatgpt", ["/c/a-1?model=x"], "/"),
        ("chatgpt", ["/g/g-p-1-name/c/a-1"], "/g/g-p-1-name/project"),
        ("chatgpt", ["/g/g-1/c/a-1" + TEMPORARY], "/g/g-1" + TEMPORARY),
        ("chatgpt", ["/" + TEMPORARY, TURN, "/c/WEB:1", "/c/a-1"], "/" + TEMPORARY),
        ("chatgpt", ["/g/g-1/c/a-1", "/c/b-2"], "/"),
        ("qwen", ["/c/local"], "/" + TEMPORARY),
        ("qwen", ["/c/guest"], "/"),
        ("qwen", ["/p/1", TURN, "/c/new-chat", "/c/a-1"], "/p/1"),
        ("claude", ["/chat/a-1?incognito="], "/new?incognito"),
        ("gemini", ["/u/2/app/aa"], "/u/2/app"),
        ("gemini", ["/u/2/gem/1f/aa"], "/u/2/gem/1f"),
        ("gemini", ["/app/aa"], "/app"),
        ("grok", ["/c/a-1?rid=1#private"], "/c#private"),
    ],
)
def test_a_new_chat_keeps_the_account_project_and_mode(site, steps, start):
    origin = load_config().profiles[site].origins[0]
    assert follow(site, steps)[0].new_chat_url() == origin + start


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
