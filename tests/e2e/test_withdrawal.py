"""A site takes an answer back after its end marker, in the same stream."""

from dual_bridge.mocks import End, Fail, Pause, Reply


def test_a_withdrawn_answer_is_amended_and_never_forwarded(rig):
    qwen, chatgpt = rig.open("qwen", abort_after_end=False), rig.open("chatgpt")
    qwen.site.script(Reply("Forbidden", End(), Pause(0.1), Fail("blocked")))
    result = rig.run("relay", "--yes", "--json", "--debounce-ms", "5000", "Start")
    last = result.turns[-1]
    assert (last["state"], last["text"], last["error"]["code"]) == ("failed", "", "CONTENT_BLOCKED")
    assert (result.status, chatgpt.site.records.texts) == (1, [])
    assert "Forbidden" not in rig.run("history", "show", "last").stdout
