"""The mocks as a person meets them, in real Chromium."""

import pytest

from dual_bridge.mocks import Reply, Think

# Qwen and classic ChatGPT are played at length in test_faults.py.
PAGES = [
    ("chatgpt", {"layout": "shell", "strict_csp": True, "service_worker": True}),
    ("chatgpt", {"access": "guest", "real_editors": False}),
    ("claude", {}),
    ("claude", {"transport": "old", "real_editors": False}),
    ("deepseek", {}),
    ("gemini", {"strict_csp": True}),
    ("gemini", {"transport": "new", "editor": "lexical"}),
    ("grok", {}),
    ("grok", {"transport": "old", "renamed": "page"}),
]


@pytest.mark.parametrize(("name", "options"), PAGES, ids=str)
def test_a_conversation_is_recorded_and_shown(rig, name, options):
    tab = rig.open(name, **options)
    tab.site.script(Reply(Think("Hm."), "**First** 🙂", chunk=3), "Second")
    tab.ask("Привет $& </script>")
    tab.ask("More")
    first, second = tab.site.records.prompts
    assert (first.text, first.answer) == ("Привет $& </script>", "**First** 🙂")
    assert first.at < first.last_byte_at < second.at
    assert first.conversation == second.conversation
    assert first.conversation in tab.url
    assert (tab.answers, tab.draft) == (["First 🙂", "Second"], "")


def test_windowed_tabs_are_hidden_and_can_be_blocked_crashed_and_discarded(windowed_rig):
    tab = windowed_rig.open("qwen")
    assert tab.evaluate("document.hidden")
    tab.ask("Hi")
    tab.wait_for("document.hidden")
    tab.alert()
    tab.dismiss()
    tab.crash()
    tab.reload()
    assert tab.answers == ["qwen answer 1"]
    assert windowed_rig.browser.discard(tab).target_id != tab.target_id
