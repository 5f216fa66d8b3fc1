"""Which conversation on the site a request goes to, and what is sent there."""

import json
import os

import pytest
import trio

from dual_bridge.chats.chat import Placement
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import TurnState
from dual_bridge.provider import own_tab
from dual_bridge.provider.own_tab import TRUST_PAGE_S
from dual_bridge.provider.state import MAX_ENTRIES, Entry, State
from dual_bridge.store.history import History
from tests.engine.fake import Reply, problem
from tests.provider.site import FakeSites, ask

A1, A2 = "qwen answer 1", "qwen answer 2"


async def test_a_tab_of_its_own_is_opened_when_its_site_is_first_asked(sites, autojump_clock):
    async with sites.provider() as provider:
        await trio.sleep(60)
        assert sites.created == []
        await ask(provider, "One")
        await ask(provider, "Two")
    assert sites.created == [("qwen", Placement(own_tab=True))]


async def test_three_turns_stay_on_one_url_and_send_only_what_is_new(sites, autojump_clock):
    async with sites.provider() as provider:
        await ask(provider, "One", system="Rules")
        await ask(provider, "One", A1, "Two", system="Rules")
        await ask(provider, "One", f"{A1}\n", "Two", A2, "Three", system="Rules")
    qwen = sites["qwen"]
    assert "Rules" in qwen.sent[0]
    assert (qwen.sent[1:], len(set(qwen.urls)), qwen.opened) == (["Two", "Three"], 1, [])


async def test_callers_keep_their_own_conversations_across_a_restart(sites, autojump_clock):
    async with sites.provider() as provider:
        await ask(provider, "I am A")
        await ask(provider, "I am B")
        await ask(provider, "I am A", A1, "A again")
    async with sites.provider() as provider:
        await ask(provider, "I am B", A2, "B again")
    a, b, *later = sites["qwen"].urls
    assert a != b
    assert (later, sites["qwen"].sent[2:]) == ([a, b], ["A again", "B again"])


@pytest.mark.parametrize(
    ("texts", "system"),
    [
        (("One", A1, "Two", A2, "Next"), "Other rules"),
        (("Edited", A1, "Two", A2, "Next"), "Rules"),
        (("One", A1, "Two", "Another answer", "Next"), "Rules"),
        (("One", A1, "Next"), "Rules"),
        (("Two", A2, "Next"), "Rules"),
    ],
    ids=["system", "prompt", "answer", "branch", "compacted"],
)
async def test_anything_but_an_extension_starts_afresh_with_the_history(
    sites, autojump_clock, texts, system
):
    async with sites.provider() as provider:
        await ask(provider, "One", system="Rules")
        await ask(provider, "One", A1, "Two", system="Rules")
        await ask(provider, *texts, system=system)
    qwen = sites["qwen"]
    assert qwen.urls[2] != qwen.urls[1]
    assert all(text in qwen.sent[2] for text in (*texts, system))


async def test_after_a_turn_that_did_not_complete_the_conversation_is_left(sites, autojump_clock):
    qwen = sites["qwen"]
    qwen.script(A1, Reply("Half", TurnState.INCOMPLETE, problem("STREAM_CUT")))
    async with sites.provider() as provider:
        await ask(provider, "One")
        assert await ask(provider, "One", A1, "Two") == "STREAM_CUT"
        await ask(provider, "One", A1, "Two, in other words")
    assert qwen.urls[0] == qwen.urls[1] != qwen.urls[2]
    assert A1 in qwen.sent[2]


async def test_a_conversation_is_off_the_record_while_a_turn_is_in_it(sites, autojump_clock):
    sites["qwen"].script(A1, Reply(A2, answer_s=10))
    state = State(sites.config.paths)
    async with sites.provider() as provider, trio.open_nursery() as nursery:
        await ask(provider, "One")
        nursery.start_soon(ask, provider, "One", A1, "Two")
        await trio.sleep(5)
        assert state.read() == []  # what a crash at this moment would leave
    assert len(state.read()) == 1


async def test_a_missing_conversation_is_rebuilt_before_the_send(sites, autojump_clock):
    qwen = sites["qwen"]
    async with sites.provider() as provider:
        await ask(provider, "One")
        qwen.deleted.add(qwen.urls[0])
        await trio.sleep(TRUST_PAGE_S)
        assert await ask(provider, "One", A1, "Two") == A2
        await ask(provider, "One", A1, "Two", A2, "Three")
    assert qwen.urls[0] != qwen.urls[1] == qwen.urls[2]
    assert (A1 in qwen.sent[1], qwen.sent[2]) == (True, "Three")


async def test_a_conversation_that_a_person_wrote_in_is_left(sites, autojump_clock):
    qwen = sites["qwen"]
    async with sites.provider() as provider:
        await ask(provider, "One")
        qwen.type_in_tab("By the way", "Yes?")
        await trio.sleep(1)
        await ask(provider, "One", A1, "Two")
    assert qwen.urls[0] != qwen.urls[1]


@pytest.mark.parametrize("left", [False, True])
async def test_a_guests_conversation_lasts_while_the_tab_shows_it(sites, autojump_clock, left):
    qwen = sites["qwen"]
    qwen.guest = True
    async with sites.provider() as provider:
        await ask(provider, "One")
        if left:
            qwen.switch()
            await trio.sleep(1)
        await ask(provider, "One", A1, "Two")
    assert (qwen.sent[1] == "Two") is not left
    assert State(sites.config.paths).read() == []


async def test_a_lasting_url_that_comes_late_is_still_kept(sites, autojump_clock):
    qwen = sites["qwen"]
    qwen.guest = True
    async with sites.provider() as provider:
        await ask(provider, "One")
        qwen.set_state(ChatState.READY, url=qwen.urls[0])
        await trio.sleep(1)
    assert [entry.url for entry in State(sites.config.paths).read()] == qwen.urls


async def test_a_closed_tab_is_replaced_and_the_conversation_goes_on(sites, autojump_clock):
    qwen = sites["qwen"]
    async with sites.provider() as provider:
        await ask(provider, "One")
        qwen.set_state(ChatState.TAB_NOT_FOUND, problem("TAB_NOT_FOUND"))
        assert await ask(provider, "One", A1, "Two") == A2
    assert (len(sites.created), len(set(qwen.urls))) == (2, 1)


async def test_a_tab_that_wanted_a_login_is_loaded_again_at_the_next_request(sites, autojump_clock):
    qwen = sites["qwen"]
    qwen.set_state(ChatState.UNAUTHENTICATED, problem("LOGIN_REQUIRED"))

    async def reload():
        qwen.set_state(ChatState.READY)

    qwen.reload = reload
    async with sites.provider() as provider:
        assert [await ask(provider, "One"), await ask(provider, "Two")] == ["LOGIN_REQUIRED", A1]
    assert len(sites.created) == 1


async def test_only_what_must_be_sent_counts_against_the_sites_limit(home):
    sites = FakeSites(home, sites__qwen__max_prompt_chars=1000)
    long = "x" * 900
    async with sites.provider() as provider:
        await ask(provider, long)
        assert await ask(provider, long, A1, long) == A2
        assert await ask(provider, long, "Unknown", long) == "context_length_exceeded"
    assert len(sites["qwen"].sent) == 2


async def test_only_urls_and_digests_are_stored_and_for_the_owner_alone(
    sites, autojump_clock, home
):
    sites["qwen"].script("Confidential reply")
    async with sites.provider() as provider:
        await ask(provider, "Confidential question", system="Confidential rules")
    assert not any(
        b"Confidential" in file.read_bytes() for file in home.iterdir() if file.is_file()
    )
    assert not sites.config.paths.database.exists()
    file = home / "serve-state.json"
    stored = json.loads(file.read_text())
    assert (stored["version"], [*stored["conversations"][0]]) == (1, ["digest", "url"])
    assert os.name == "nt" or file.stat().st_mode & 0o777 == 0o600


async def test_history_when_asked_for_keeps_each_caller_apart(home):
    sites = FakeSites(home, serve__history=True)
    async with sites.provider() as provider:
        await ask(provider, "I am A")
        await ask(provider, "I am B")
        await ask(provider, "I am A", A1, "A again")
    with History.of(sites.config) as history:
        found = {(each.kind, each.turn_count) for each in history.conversations()}
    assert found == {("serve", 2), ("serve", 1)}


async def test_only_the_latest_callers_places_in_the_history_are_remembered(home, monkeypatch):
    monkeypatch.setattr(own_tab, "MAX_ENTRIES", 2)
    sites = FakeSites(home, serve__history=True)
    async with sites.provider() as provider:
        await ask(provider, "I am A")
        await ask(provider, "I am B")
        await ask(provider, "I am A", A1, "A again")
        await ask(provider, "I am C")
        await ask(provider, "I am A", A1, "A again", "qwen answer 3", "A once more")
        await ask(provider, "I am B", A2, "B again")
    with History.of(sites.config) as history:
        found = {each.title: each.turn_count for each in history.conversations()}
    assert found == {"I am A": 3, "I am B": 1, "I am C": 1, "B again": 1}


async def test_a_state_file_of_version_1_still_continues_its_conversation(
    sites, autojump_clock, home
):
    digest = "41eb643acfc7c3bda95f9c463a46503ce2b26383bbb3321509972df3f594a240"
    url = f"{sites['qwen'].origin}/c/kept"
    home.mkdir(exist_ok=True)
    stored = {"version": 1, "conversations": [{"digest": digest, "url": url}]}
    (home / "serve-state.json").write_text(json.dumps(stored))
    async with sites.provider() as provider:
        await ask(provider, "One", A1, "Two", system="Rules")
    assert (sites["qwen"].urls, sites["qwen"].sent) == ([url], ["Two"])


async def test_a_stored_url_on_another_origin_is_never_opened(sites, autojump_clock, home):
    async with sites.provider() as provider:
        await ask(provider, "One")
    file = home / "serve-state.json"
    file.write_text(file.read_text().replace(sites["qwen"].origin, "https://elsewhere.invalid"))
    async with sites.provider() as provider:
        await ask(provider, "One", A1, "Two")
    assert not any(sites["qwen"].opened)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b'{"version": 1, "conversations": [{"dig',
        b"[]",
        b"\xff\x00\x01",
        b'{"version": 1}',
        b'{"version": 2, "conversations": []}',
        b'{"version": 1, "conversations": [{"digest": "0", "url": "file:///x"}]}',
    ],
)
async def test_damaged_state_is_refused_and_left_as_it_is(sites, autojump_clock, home, content):
    home.mkdir(exist_ok=True)
    (home / "serve-state.json").write_bytes(content)
    with pytest.raises(BridgeError, match=r"serve-state\.json"):
        State(sites.config.paths).read()
    async with sites.provider() as provider:
        assert await ask(provider, "Hi") == "STATE_DAMAGED"
    assert (sites["qwen"].sent, (home / "serve-state.json").read_bytes()) == ([], content)


def test_the_state_keeps_the_newest_entries(home):
    state = State(FakeSites(home).config.paths)
    old = [{"digest": "0" * 64, "url": f"https://a.invalid/{n}"} for n in range(MAX_ENTRIES)]
    home.mkdir(exist_ok=True)
    state.path.write_text(json.dumps({"version": 1, "conversations": old}))
    state.put(Entry(digest="1" * 64, url="https://a.invalid/new"))
    entries = state.read()
    assert (len(entries), entries[0].url, entries[-1].digest) == (
        MAX_ENTRIES,
        old[1]["url"],
        "1" * 64,
    )
