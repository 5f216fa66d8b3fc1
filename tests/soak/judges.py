"""What must hold, judged by what the mock servers saw and meant. Each judge yields its findings."""

from collections import Counter

from dual_bridge.store.history import History

from .bridge import flat
from .person import DRAFT_MARK

# A click that had left before Stop cannot be called back. It expires in the page after 3 s.
_IN_FLIGHT_S = 4


def stored_turns(home):
    with History(home / "transcripts.db") as history:
        conversations = history.conversations(limit=1_000_000)
        turns = [turn for each in conversations for turn in history.turns(each.id)]
    return [flat(turn.model_dump(mode="json")) for turn in turns]


def _short(text):
    return f"{text[:30]!r}…{text[-20:]!r} ({len(text)})"


def sent_twice(prompts):
    for (site, text), count in Counter((site, each.text) for site, each in prompts).items():
        if count > 1:
            yield f"{site} saw {_short(text)} {count} times"


def wrong_texts(prompts, turns, typed):
    """A completed turn holds its own prompt's whole answer, and nothing else is passed on."""
    whole = {(site, p.text): p.answer for site, p in prompts if p.outcome == "finished"}
    answers = set(whole.values())
    for turn in turns:
        if turn["state"] != "completed":
            continue
        meant = whole.get((turn["site"], turn["prompt"]))
        # The prompt of a turn that the bridge found under way is only as the page shows it.
        found_under_way = turn["source"] == "user-chat-tab" and meant is None
        if not (turn["text"] in answers if found_under_way else turn["text"] == meant):
            yield (
                f"turn {turn['id']} ({turn['source']}, {turn['capture']}) completed with "
                f"{_short(turn['text'])}; the site finished {meant and _short(meant)}"
            )
    for site, prompt in prompts:
        if prompt.text not in typed and prompt.text not in answers:
            yield f"{site} was sent {_short(prompt.text)}, which is no whole answer"


def overtaken(prompts, typed, stops):
    """The prompts that arrived although Stop had ended their relay, each with that Stop's time."""
    began = dict(typed)
    for site, prompt in prompts:
        since = began[prompt.answer] = began.get(prompt.text, prompt.at)
        if stop := next((stop for stop in stops if since < stop < prompt.at), None):
            yield site, prompt, stop


def sent_after_stop(prompts, typed, stops, sent_at):
    for site, prompt, stop in overtaken(prompts, typed, stops):
        left = sent_at.get((site, prompt.text))
        if left is None or left > stop or prompt.at > left + _IN_FLIGHT_S:
            yield f"{site} saw {_short(prompt.text)} {prompt.at - stop:.3f} s after Stop"


def not_in_history(prompts, stored):
    """A copy that a later bridge found in the tab does not count, nor does a second send."""
    ours = [turn for turn in stored if turn["source"] != "user-chat-tab"]
    kept = Counter((turn["site"], turn["prompt"]) for turn in ours if turn["sent_at"])
    for site, prompt in prompts:
        kept[site, prompt.text] -= 1
        if kept[site, prompt.text] < 0:
            yield f"{site} saw {_short(prompt.text)}, which the history does not have as sent"


def drafts_sent(prompts):
    for site, prompt in prompts:
        if DRAFT_MARK in prompt.text:
            yield f"{site} was sent a draft in {_short(prompt.text)}"


def own_faults(bridge, home):
    """What the bridge did not foresee."""
    codes = [turn["error"]["code"] for turn in bridge.turns.values() if turn["error"]]
    if "INTERNAL_ERROR" in (*codes, *bridge.refusals):
        yield "the bridge reported INTERNAL_ERROR"
    for file in (home / "stderr.txt", *home.glob("logs/*")):
        text = file.read_text("utf-8", "replace")
        for sign in ("Traceback", "dropped a DevTools message"):
            if sign in text:
                yield f"{file.name} holds: {sign}"
