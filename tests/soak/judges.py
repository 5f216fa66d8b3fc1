"""What must hold, judged by what the mock servers saw and meant. Each judge yields its findings."""

from collections import Counter, defaultdict
from itertools import pairwise

from dual_bridge.store.history import History

from .bridge import flat
from .errands import CORRECTION, marks_in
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


def errands_sent_twice(errands):
    """`serve` may word a request anew, so its mark counts. Only a bad reply earns a correction."""
    for errand in errands:
        for (before, meant), (prompt, _) in pairwise(errand.exchanges):
            earned = meant is None and before.conversation == prompt.conversation
            if not (earned and prompt.text.startswith(CORRECTION)):
                yield f"{errand.site} saw errand {errand.number} again, as {_short(prompt.text)}"


def _finished(prompts):
    return {(site, p.text): p.answer for site, p in prompts if p.outcome == "finished"}


def wrong_texts(prompts, turns):
    """A completed turn holds its own prompt's whole answer."""
    whole = _finished(prompts)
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


def wrong_forwards(prompts, typed):
    """The relay passes on nothing but whole answers of its own."""
    answers = set(_finished(prompts).values())
    for site, prompt in prompts:
        if prompt.text not in typed and prompt.text not in answers:
            yield f"{site} was sent {_short(prompt.text)}, which is no whole answer"


def wrong_results(errands):
    """What `serve` or `wait` hands over is the site's last reply: its text, and all its calls."""
    for errand in errands:
        prompt, meant = errand.exchanges[-1] if errand.exchanges else (None, None)
        whole = prompt and (prompt.outcome == "finished" or errand.replies == ["runaway"])
        for got in errand.got:
            if not whole or got != meant:
                yield f"errand {errand.number} got {got}; the site meant {whole and meant}"


def wrong_files(prompts, typed_files, errands, stored):
    """A prompt comes with the files of the messages in it, and the history names them."""
    kept = {(turn["site"], turn["prompt"]): turn["files"] for turn in _sent(stored)}
    for site, prompt in prompts:
        carried = [file for number in marks_in(prompt.text) for file in errands[number].files]
        meant = [(file.path.name, file.sha256) for file in typed_files.get(prompt.text, carried)]
        came = [(file.name, file.sha256) for file in prompt.files]
        if sorted(came) != sorted(meant):
            yield f"{site} got {_short(prompt.text)} with {came}, and not {meant}"
        files = kept.get((site, prompt.text))
        if files is not None and [(file["name"], file["sha256"]) for file in files] != meant:
            yield f"the history has {_short(prompt.text)} with {files}, and not {meant}"


def wrong_conversations(prompts, errands):
    """An errand reaches its own site, in a conversation of its sender's messages and no others."""
    holds = defaultdict(list)
    for site, prompt in prompts:
        if marks := marks_in(prompt.text):
            held = holds[site, prompt.conversation]
            held += marks
            errand = errands[max(marks)]
            if (site, held) != (errand.site, [*errand.earlier, errand.number]):
                yield f"errand {errand.number} follows {errand.earlier}; {site} holds {held}"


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


def errands_sent_after_stop(errands):
    """Each was stopped while the site held its file, so that no click can have been under way."""
    for errand in errands:
        if errand.stopped_at and errand.exchanges:
            late = errand.exchanges[0][0].at - errand.stopped_at
            yield f"{errand.site} saw errand {errand.number} {late:.3f} s after Stop"


def _sent(stored):
    return [turn for turn in stored if turn["source"] != "user-chat-tab" and turn["sent_at"]]


def not_in_history(prompts, stored):
    """A copy that a later bridge found in the tab does not count, nor does a second send."""
    kept = Counter((turn["site"], turn["prompt"]) for turn in _sent(stored))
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
