"""`run council`, `discuss` and `--role` on scripted chats."""

import re

import pytest

from tests.engine.fake import Reply
from tests.engine.test_council import CAP, member
from tests.engine.test_discussion import heard

QUICK = ("--yes", "--debounce-ms", "0")
SITES = ("qwen", "chatgpt", "claude")
THREE = ("--sites", ",".join(SITES))


@pytest.fixture
def council(chats):
    for number, site in enumerate(SITES, 1):
        reply = member(number)
        chats[site].default = lambda prompt, reply=reply: Reply(reply(prompt).text)
    return chats


def test_a_council_that_lost_a_member_succeeds_and_says_so(cli, council):
    council["claude"].script(CAP)
    result = cli("run", "council", *QUICK, *THREE, "Why?")
    assert (result.status, result.out.splitlines()[0]) == (0, "result 1")
    assert "goes on without window 3 (claude)" in result.err
    assert "went on without claude (3)" in result.out


def test_a_halted_council_is_carried_on_with_the_same_letters(cli, council):
    council["chatgpt"].script("opinion 2", CAP)
    council["claude"].script("opinion 3", CAP)
    halted = cli("run", "council", *QUICK, *THREE, "Why?")
    assert (halted.status, halted.out, "TOO_FEW_MEMBERS" in halted.err) == (1, "", True)
    result = cli("run", *QUICK, "--carry-on", re.search(r"--carry-on (\w+)", halted.err)[1])
    assert result.status == 0, result.err
    best = re.search(r"Answer (\w):\n.*\nopinion 3", council["qwen"].sent[1])[1]
    assert f"| {best} | claude (3) | 1.0 | 1, 1 |" in result.out
    assert len(council["qwen"].sent) == 3


def test_a_stored_discussion_goes_on_with_what_each_has_missed(cli, chats):
    sites = ("ollama", "llamacpp", "lmstudio")
    for site, points in zip(sites, ((1, 4), (2, 5), (3, 6)), strict=True):
        chats[site].script(*(f"point {number}" for number in points))
    first = cli("discuss", *QUICK, "--sites", ",".join(sites), "--max-iterations", 2, "Tabs?")
    assert (first.status, first.out.count("## Window")) == (0, 3)
    more = cli("discuss", *QUICK, "--conversation", "last", "--max-iterations", 3, "--json", "Why?")
    assert (more.status, [turn["window"] for turn in more.turns]) == (0, [1, 2, 3])
    assert [heard(chats[site]) for site in sites] == [[[], [2, 3]], [[1], [3, 4]], [[1, 2], [4, 5]]]
    for site in sites:
        assert re.findall(r"Tabs\?|Why\?", "".join(chats[site].sent)) == ["Tabs?", "Why?"]


def test_a_member_that_has_not_spoken_yet_is_still_in_the_stored_discussion(cli, chats):
    sites = ("--sites", "ollama,llamacpp,lmstudio")
    assert cli("discuss", *QUICK, *sites, "--max-iterations", 1, "Tabs?").status == 0
    more = cli("discuss", *QUICK, "--conversation", "last", "--max-iterations", 1, "--json", "Why?")
    assert (more.status, more.turns[0]["site"]) == (0, "lmstudio")
    assert re.findall(r"Tabs\?|Why\?", chats["lmstudio"].sent[0]) == ["Tabs?", "Why?"]


@pytest.mark.parametrize("command", ["relay", "discuss"])
def test_roles_go_by_name_or_in_order(cli, chats, command):
    roles = ("--role", "Insist that 2 + 2 = 5.", "--role", "qwen=critic")
    assert cli(command, *QUICK, "--max-iterations", 1, *roles, "Go").status == 0
    assert "(the user): critic. Find" in chats["qwen"].sent[0]
    assert "(the user): Insist that 2 + 2 = 5.\n" in chats["chatgpt"].sent[0]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("run", "council", "--sites", "qwen"), "needs 2 to 10 chats"),
        (("run", "council", *THREE, "--max-iterations", 3), "needs 4 forwards"),
        (("discuss", "--sites", "qwen"), "--sites"),
        (("discuss", "--sites", ",".join(SITES * 3)), "8"),
        (("relay", "--role", "grok=critic"), '"grok"'),
        (("relay", "--role", "1=a", "--role", "qwen=b"), "two roles"),
        (("relay", "--role", "a", "--role", "b", "--role", "c"), "more roles"),
        (("discuss", "--role", "2= "), "is empty"),
    ],
)
def test_wrong_usage_is_refused_before_a_tab_is_touched(cli, chats, arguments, said):
    result = cli(*arguments, "--yes", "Go")
    assert (result.status, said in result.err, chats.created) == (2, True, []), result.err
