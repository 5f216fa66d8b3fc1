"""The `models` command."""


def test_models_lists_what_each_page_offers_and_names_one_that_cannot_be_read(rig):
    tab = rig.open("chatgpt", layout="shell", pickers="working")
    rig.open("grok", access="logged-out")
    result = rig.run("models", "--sites", "chatgpt,grok")
    assert result.stdout.splitlines()[:9] == [
        "ChatGPT (chatgpt)",
        "  --model      GPT-6 (current)",
        "               GPT-5.5",
        "               GPT-5.5 Thinking",
        "               GPT-6 Pro (locked)",
        "  --effort     none, medium (current), high",
        "  --search     yes",
        "  --temporary  yes",
        "Grok (grok)",
    ]
    assert (result.status, "LOGIN_REQUIRED" in result.stdout) == (1, True)
    result = rig.run("models", "--sites", "chatgpt", "--json")
    (line,) = result.turns
    assert line["models"][0] == {"name": "GPT-6", "selected": True, "locked": False}
    assert (result.status, line["error"], tab.site.records.texts) == (0, None, [])
