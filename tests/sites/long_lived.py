"""Turn after turn on a socket or stream that stays open. One that is not `whole` never ends."""

from tests.sites import wires
from tests.sites.tab import sse

PIECES = ["one ", "two"]


def chatgpt(tab):
    def turn(name, whole):
        handoff = {"type": "stream_handoff", "options": [{"topic_id": name}]}
        tab.request(wires.CHATGPT, {"conversation_id": name}, sse(handoff), close=True)
        frames = wires.topic_frames(wires.chatgpt_events(PIECES), name)
        tab.receive(*frames[: None if whole else 5])

    return turn


def claude(tab):
    stream = tab.request(f"{wires.CLAUDE_RPC}/StreamTimeline")

    def turn(name, whole):
        send = wires.proto({2: {2: name, 3: "Hi"}})
        tab.request(f"{wires.CLAUDE_RPC}/PerformAction", send, close=True)
        events = [wires.opening(name, "".join(PIECES)), wires.settled(name)]
        tab.more(stream, wires.envelopes(*events[: None if whole else 1]))

    return turn


def gemini(tab):
    stream = tab.request(wires.GEMINI_POLL)

    def turn(name, whole):
        tab.request(wires.GEMINI_SEND, wires.channel_send("Hi"), close=True)
        tab.more(stream, wires.long_poll(wires.channel_update("".join(PIECES), 1 + whole, name)))

    return turn


def grok(tab):
    def turn(name, whole):
        tab.emit(wires.grok_event("response.create", event_id=f"ask-{name}"))
        tab.receive(*wires.grok_frames(PIECES, name)[: None if whole else 2])

    return turn


LONG_LIVED = {"chatgpt": chatgpt, "claude": claude, "gemini": gemini, "grok": grok}
