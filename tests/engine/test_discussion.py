import itertools
import re

import trio

from dual_bridge.core import events
from dual_bridge.core.prompt import Attachment, Prompt
from dual_bridge.core.roles import PRESETS
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Outcome, TurnState
from dual_bridge.core.uploads import API_FILE_LIMITS
from dual_bridge.engine import Command, Session
from tests.engine.driver import driven
from tests.engine.fake import FakeChats, Reply, problem

SITES = ("qwen", "chatgpt", "claude")
CAP = Reply(state=TurnState.FAILED, error=problem("RATE_LIMITED"))
BLOCKED = Outcome(state=TurnState.FAILED, error=problem("CONTENT_BLOCKED"))


def speakers():
    """Each answer takes a second, and they are numbered across the chats."""
    chats, numbers = FakeChats(), itertools.count(1)
    for site in SITES:
        chats[site].default = lambda prompt: Reply(f"point {next(numbers)}", answer_s=1)
    return chats


def talking(home, chats, limit=4, **settings):
    settings = {"windows": list(SITES), "relay__debounce_ms": 1000, **settings}
    return driven(home, chats, relay__max_iterations=limit, **settings)


def heard(chat):
    """For each prompt, the quoted points."""
    return [[int(n) for n in re.findall(r"\]\]\npoint (\d+)\n", text)] for text in chat.sent]


async def test_each_is_sent_only_what_it_has_not_seen_with_its_speaker(home, autojump_clock):
    chats = speakers()
    file = Attachment(name="a.png", size=1, sha256="0", path="/a.png", media_type="image/png")
    for site in SITES:
        chats[site].set_state(ChatState.READY, file_limits=API_FILE_LIMITS)
    async with talking(home, chats) as d:
        run = await d.session.discuss(Prompt(text="Tabs?", attachments=(file,)))
        assert (await run.wait(), run.reason.code) == ("done", "LIMIT_REACHED")
    assert [heard(chats[site]) for site in SITES] == [[[], [2, 3]], [[1], [3, 4]], [[1, 2]]]
    assert [(turn.window, turn.iteration) for turn in d.done] == list(
        zip([1, 2, 3, 1, 2], range(5), strict=True)
    )
    assert re.search(r"Chatgpt \(2\) said:\n.*\npoint 2\n", chats["claude"].sent[0])
    for turns in ([turn for turn in d.done if turn.window == n] for n in (1, 2)):
        assert ["Tabs?" in turn.prompt.text for turn in turns] == [True, False]
        assert ["You are speaker" in turn.prompt.text for turn in turns] == [True, False]
        assert [turn.prompt.attachments for turn in turns] == [(file,), ()]


async def test_the_person_steps_in_with_a_message_to_all_or_a_note(home, autojump_clock):
    chats = speakers()
    async with talking(home, chats, limit=3) as d:
        await d.steer(on=True)
        await d.say("Tabs?", 1, 2, 3)
        await trio.sleep(2.5)  # the second is speaking
        await d.say("Think of Make.", 1, 2, 3)
        await d.must(Command(Session.add_note, "Be brief.", (1,)))
        await trio.sleep(60)
    assert [turn.window for turn in d.done if "Think of Make." in turn.prompt.text] == [3, 1, 2]
    assert [turn.window for turn in d.done if "Be brief." in turn.prompt.text] == [1]
    assert (d.relay.state, len(d.done)) == ("ended", 5)  # the count started again
    assert d.notices == ["JOINS_NEXT_TURNS"]


async def test_a_message_to_one_is_answered_at_once_and_its_files_stay_there(home, autojump_clock):
    chats = speakers()
    text = "Look: SECRET"
    async with talking(home, chats, limit=2) as d:
        await d.steer(on=True)
        prompt = Prompt(text=text, context_span=(text.index("SECRET"), len(text)))
        await d.must(Command(Session.send, prompt, (2,)))
        await trio.sleep(60)
    assert [(t.window, "Look:" in t.prompt.text, "SECRET" in t.prompt.text) for t in d.done] == [
        (2, True, True),
        (3, True, False),
        (1, True, False),
    ]


async def test_stop_gives_back_what_no_chat_has_got(home, autojump_clock):
    chats = speakers()
    chats["qwen"].script(Reply("never", fill_s=5))
    async with talking(home, chats) as d:
        await d.steer(on=True)
        await d.say("Tabs?", 1, 2, 3)
        await trio.sleep(1)
        await d.say("Or spaces?", 1, 2, 3)
        d.stop()
        await trio.sleep(60)
    assert {event.text for event in d.of(events.InputReturned)} == {"Tabs?", "Or spaces?"}
    assert not any(chats[site].sent for site in SITES)


async def test_a_failed_speaker_is_retried_or_passed_over(home, autojump_clock):
    chats = speakers()
    chats["chatgpt"].script(CAP, CAP)
    async with talking(home, chats) as d:
        await d.steer(on=True)
        await d.say("Tabs?", 1, 2, 3)
        await trio.sleep(60)
        await d.must(Command(Session.carry_on))
        await trio.sleep(60)
        assert (d.relay.state, chats["claude"].sent) == ("paused", [])
        await d.steer(paused=False)
        await trio.sleep(60)
    assert heard(chats["chatgpt"]) == [[1], [1], [1, 2, 3]]
    assert chats["chatgpt"].sent[2].startswith("You are speaker 2")


async def test_a_withdrawn_answer_is_asked_for_again_if_nobody_has_it(home, autojump_clock):
    chats = speakers()
    async with talking(home, chats, limit=2) as d:
        await d.steer(on=True)
        await d.say("Tabs?", 1, 2, 3)
        await trio.sleep(1.5)
        chats["qwen"].amend(chats["qwen"].turn_ids[0], BLOCKED)
        await trio.sleep(60)
        assert (d.relay.state, chats["chatgpt"].sent) == ("paused", [])
        await d.must(Command(Session.carry_on))
        await trio.sleep(60)
    assert [heard(chats[site]) for site in SITES] == [[[], []], [[2]], [[2, 3]]]


async def test_an_answer_withdrawn_after_one_got_it_reaches_no_other(home, autojump_clock):
    chats = speakers()
    async with talking(home, chats, limit=2) as d:
        await d.steer(on=True)
        await d.say("Tabs?", 1, 2, 3)
        await trio.sleep(2.5)
        chats["qwen"].amend(chats["qwen"].turn_ids[0], BLOCKED)
        await trio.sleep(60)
        assert d.relay.state == "paused"
        await d.must(Command(Session.carry_on))
        await trio.sleep(60)
    assert [heard(chats[site]) for site in SITES] == [[[]], [[1]], [[2]]]


async def test_step_mode_holds_each_turn_to_edit_or_skip(home, autojump_clock):
    chats = speakers()
    async with talking(home, chats) as d:
        await d.steer(on=True, step_mode=True)
        await d.say("Tabs?", 1, 2, 3)
        await trio.sleep(60)
        await d.must(Command(Session.resolve_forward, d.relay.held.id, skip=True))
        await d.must(Command(Session.resolve_forward, d.relay.held.id, text="Shorter."))
        await trio.sleep(60)
        assert d.relay.held.target == 1
    assert chats["chatgpt"].sent == []
    assert chats["claude"].sent[0].endswith("\n\nShorter.")


async def test_it_needs_consent_and_at_most_eight(home, autojump_clock):
    async with talking(home, speakers(), relay__consent=False) as d:
        assert isinstance(await d.do(Command(Session.set_relay, on=True)), events.ConsentRequired)
    async with talking(home, speakers(), windows=[*SITES] * 3) as d:
        assert await d.refused(Command(Session.set_relay, on=True)) == "BAD_USAGE"


async def test_two_windows_discuss_on_request_and_relay_verbatim_afterwards(home, autojump_clock):
    async with talking(home, speakers(), limit=1, windows=list(SITES[:2])) as d:
        for in_turn in (True, False):
            await d.steer(on=True, in_turn=in_turn)
            await d.say("Tabs?")
            await trio.sleep(60)
    assert (heard(d.two)[0], d.two.sent[1]) == ([1], "point 3")


async def test_a_relay_tells_each_its_role_once_and_then_forwards_verbatim(home, autojump_clock):
    async with talking(home, speakers(), limit=3, windows=list(SITES[:2])) as d:
        run = await d.session.relay(Prompt(text="A haiku"), roles={1: "Writer", 2: "Be rude."})
        await run.wait()
    assert d.one.sent[0].endswith(f"writer. {PRESETS['writer']}\n\nA haiku")
    assert d.done[0].own_words == "A haiku"
    assert re.match(r"Your role.*Be rude\.\n\nThe person asked:\nA haiku\n", d.two.sent[0])
    assert (heard(d.two)[0], d.one.sent[1], d.two.sent[1]) == ([1], "point 2", "point 3")


async def test_a_role_goes_with_no_message_while_the_relay_is_off(home, autojump_clock):
    async with talking(home, speakers(), windows=list(SITES[:2])) as d:
        await d.steer(roles={1: "critic"})
        await d.ask("Plain")
        await d.steer(on=True)
        d.one.script(Reply("never", fill_s=5))
        await d.say("A haiku")
        d.stop()
    assert d.one.sent == ["Plain"]
    assert [event.prompt.text for event in d.of(events.InputReturned)] == ["A haiku"]
