"""How a ChatGPT turn is followed from stream to stream."""

import pytest

from dual_bridge.sites.decoder import Alive, Began, Broken, Closed, HistorySeen, RequestHead
from dual_bridge.sites.registry import new_decoder
from tests.sites.tab import Tab, gist, sse
from tests.sites.wires import (
    CHATGPT,
    COMPLETE,
    V1,
    add,
    chatgpt_events,
    finish,
    message,
    on_topic,
    topic_frames,
    whole,
)

RESUME, STOP = f"{CHATGPT}/resume", "POST /backend-api/stop_conversation"
ASK = {"action": "next", "messages": [message("Q", "user", "u")]}
TOKEN = {"type": "resume_conversation_token", "token": "secret", "conversation_id": "chat"}
HANDOFF = {
    "type": "stream_handoff",
    "conversation_id": "chat",
    "turn_exchange_id": "x",
    "options": [{"type": "subscribe_ws_topic", "topic_id": "conversation-turn-x"}],
}
EVENTS = chatgpt_events(["ha ", "ha ", "ho"])
FRAMES = topic_frames(EVENTS)
WHOLE = ("completed", "ha ha ho", None)


@pytest.fixture
def tab():
    return Tab("chatgpt")


def hand_off(tab):
    tab.request(CHATGPT, ASK, sse(V1, TOKEN, HANDOFF, "[DONE]"), close=True)


def break_after(tab, count):
    tab.request(CHATGPT, ASK, sse(V1, TOKEN, *EVENTS[1:count]), close=True)


def resume(tab, offset, events, **more):
    tab.request(RESUME, {"conversation_id": "chat", "offset": offset}, sse(*events), **more)


@pytest.mark.parametrize(
    "target",
    [
        f"{CHATGPT}/prepare",
        "POST /backend-api/conversation/init",
        "POST /backend-api/f/steer_turn",
        "GET /backend-api/conversation/chat/stream_status",
        "GET /backend-api/conversations",
        "POST /backend-api/sentinel/chat-requirements",
    ],
)
def test_other_requests_are_not_read(target):
    assert not new_decoder("chatgpt").wants(RequestHead(*target.split()))


def test_a_request_gives_prompt_action_and_guest(tab):
    parts = {"parts": [{"content_type": "image_asset_pointer"}, "What is it?"]}
    tab.request(
        "POST /backend-anon/conversation", {"messages": [message(role="user", content=parts)]}
    )
    tab.request("POST /backend-alt/conversation", {"action": "variant"})
    tab.request("POST /unauth-mweb/conversation/updates", b"a=1&prompt=%D0%94+x%0D%0Ay")
    assert [(b.prompt, b.action, b.guest) for b in tab.of(Began)] == [
        ("What is it?", "send", True),
        ("", "regenerate", False),
        ("Д x\ny", "send", True),
    ]


def test_a_handed_off_answer_comes_from_the_socket_once(tab):
    hand_off(tab)
    assert not tab.of(Broken)
    catchups = [frame[0] for frame in FRAMES[:5]]
    tab.receive([{"type": "reply", "reply": {"catchups": catchups}}], *FRAMES[3:], *FRAMES)
    assert (tab.ends, len(tab.of(Began))) == ([WHOLE], 1)


def test_the_socket_may_overtake_the_hand_off(tab):
    stream = tab.request(CHATGPT, ASK)
    tab.receive(*FRAMES)
    tab.more(stream, sse(V1, HANDOFF))
    assert (tab.ends, len(tab.of(Began))) == ([WHOLE], 1)


def test_another_topic_is_never_this_turns_answer(tab):
    hand_off(tab)
    tab.receive(*topic_frames(chatgpt_events(["other"]), "conversation-turn-y"))
    assert [began.action for began in tab.of(Began)] == ["send", "joined"]
    assert tab.decoder.preview(tab.of(Began)[0].key).text == ""


def test_a_heartbeat_is_a_sign_of_life_and_a_closed_socket_a_break(tab):
    hand_off(tab)
    tab.updates.clear()
    tab.receive([on_topic({"type": "heartbeat"})])
    tab.feed("socket", Closed())
    assert [type(update) for update in tab.updates] == [Alive, Broken]


def test_a_gap_in_the_topic_never_completes_unless_it_is_filled(tab):
    hand_off(tab)
    tab.receive(*FRAMES[:5], *FRAMES[6:])
    assert tab.ends == [("incomplete", "ha ", "STREAM_PARSE_ERROR")]
    mended = Tab("chatgpt")
    hand_off(mended)
    mended.receive(*FRAMES[:5], FRAMES[6], FRAMES[5], *FRAMES[7:])
    assert mended.ends == [WHOLE]


@pytest.mark.parametrize(("start", "state"), [(0, "completed"), (2, "incomplete")])
def test_a_joined_topic_completes_only_from_its_top(tab, start, state):
    tab.receive(*FRAMES[start:])
    assert (tab.updates[0].action, tab.outcome.state) == ("joined", state)


@pytest.mark.parametrize(("exchange", "ends"), [("x", [("completed", "A", None)]), ("old", [])])
def test_a_whole_message_on_the_socket_counts_only_if_it_is_this_turns(tab, exchange, ends):
    hand_off(tab)
    content = {"message": whole("A", meta={"turn_exchange_id": exchange})}
    payload = {"conversation_id": "chat", "update_content": content}
    tab.receive({"type": "conversation-update", "payload": payload})
    assert tab.ends == ends


@pytest.mark.parametrize("offset", [0, 4, 5, 6])
def test_a_resume_carries_on_from_wherever_the_page_was(tab, offset):
    break_after(tab, 6)
    resume(tab, offset, [TOKEN, *EVENTS[offset:]])
    assert (tab.ends, len(tab.of(Began))) == ([WHOLE], 1)


def test_a_resume_that_tells_it_all_again_doubles_nothing(tab):
    break_after(tab, 5)
    resume(tab, 5, EVENTS)
    assert tab.ends == [WHOLE]


def test_a_resume_from_beyond_what_was_seen_is_a_gap(tab):
    break_after(tab, 5)
    resume(tab, 6, EVENTS[6:])
    assert tab.ends == [("incomplete", "ha ", "STREAM_PARSE_ERROR")]


@pytest.mark.parametrize("offset", [0, 5])
def test_a_resume_takes_over_from_a_silent_socket(tab, offset):
    hand_off(tab)
    tab.receive(*FRAMES[:5])
    resume(tab, offset, EVENTS[offset:6])
    tab.receive(FRAMES[5])
    resume(tab, 6, EVENTS[6:])
    assert tab.ends == [WHOLE]


@pytest.mark.parametrize(("offset", "state"), [(0, "completed"), (2, "incomplete")])
def test_a_joined_resume_completes_only_from_the_top(tab, offset, state):
    resume(tab, offset, EVENTS[offset:])
    assert (tab.updates[0].action, tab.outcome.state) == ("joined", state)


def test_a_refused_resume_begins_nothing_and_ends_nothing(tab):
    resume(tab, 0, [], status=404, close=True)
    assert tab.updates == []
    break_after(tab, 5)
    resume(tab, 5, [], status=410, close=True)
    assert gist(tab.abandon()) == ("incomplete", "ha ", "STREAM_CUT")


def test_an_ended_turn_is_not_begun_again_by_its_resume(tab):
    tab.request(CHATGPT, ASK, sse(*EVENTS))
    resume(tab, 0, EVENTS)
    assert tab.ends == [WHOLE]


def test_stop_ends_the_turn_of_its_own_conversation_for_good(tab):
    break_after(tab, 5)
    tab.request(STOP, {"conversation_id": "another"})
    assert tab.ends == []
    tab.request(STOP, {"conversation_id": "chat"})
    tab.receive(*FRAMES)
    assert tab.ends == [("stopped", "ha ", None)]


@pytest.mark.parametrize("told", [" and tail", "Head and tail"])
def test_continue_gives_the_whole_answer(tab, told):
    tab.request(CHATGPT, ASK, sse(V1, add(message("Head")), finish("max_tokens"), COMPLETE))
    rest = sse(V1, add(whole(told)), COMPLETE)
    for _ in range(2):  # the second time, its beginning is not known
        tab.request(CHATGPT, {"action": "continue", "conversation_id": "chat"}, rest)
    assert tab.ends == [
        ("incomplete", "Head", "LENGTH_LIMIT"),
        ("completed", "Head and tail", None),
        ("incomplete", told, "TAIL_ONLY"),
    ]


CHAIN = [
    whole("", role="system", name="s"),
    whole("Q0", role="user", name="u0"),
    message("stopped half way", name="a0"),
    whole("Q", role="user", name="u"),
    whole("Looking.", name="c", channel="commentary"),
    whole("ha ha ho"),
]
TREE = {
    "current_node": "5",
    "mapping": {
        "other": {"parent": "3", "message": whole("another branch", name="o")},
        **{str(n): {"parent": str(n - 1), "message": m} for n, m in enumerate(CHAIN)},
    },
}


@pytest.mark.parametrize(
    ("path", "reply"), [("conversation", TREE), ("conversations", {"messages": CHAIN})]
)
def test_history_gives_finished_exchanges_and_the_answer_of_a_broken_turn(tab, path, reply):
    break_after(tab, 5)
    tab.request(f"GET /backend-api/{path}/chat", reply={"detail": "slow"}, status=429, close=True)
    tab.request(f"GET /backend-api/{path}/chat", reply=reply, close=True)
    [seen] = tab.of(HistorySeen)
    assert [(e.prompt, e.text) for e in seen.exchanges] == [("Q", "ha ha ho")]
    assert tab.ends == [WHOLE]
