"""What end-to-end tests stand on: mock sites, real Chromium, a person, and the real command.

    def test_an_answer_arrives(rig):
        qwen = rig.open("qwen")                       # a new mock, and a loaded tab on it
        qwen.site.script("Hello.")                    # dual_bridge.mocks says how to script
        result = rig.run("ask", "--to", "1", "--json", "Hi")
        assert result.turns[0]["text"] == "Hello."
        assert qwen.site.records.texts == ["Hi"]

Fixtures (plugin.py): `rig` shares a headless browser between tests; `windowed_rig` shares a
windowed one whose site tabs are behind another tab; `private_rig` has one that a test may kill and
restart; `mocks` starts sites with no browser. See rig.py for `Rig`, person.py for `Tab`, and
command.py for a running command.

Every call blocks. A trio test may make the quick ones directly; one that waits for the code under
test goes through `await aside(site.records.wait_for_prompts, 1)`.
"""

from functools import partial

import trio


async def aside(function, *args, **kwargs):
    """Make a blocking call without holding up the test's other tasks."""
    return await trio.to_thread.run_sync(partial(function, *args, **kwargs), abandon_on_cancel=True)
