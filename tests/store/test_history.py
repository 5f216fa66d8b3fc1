import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.phrase import BridgeError, NoteWording
from dual_bridge.core.turn import Usage
from dual_bridge.store.history import History, Stored
from dual_bridge.store.records import Run, Window
from tests.store.turns import turn

ID = turn().conversation_id


def test_a_turn_comes_back_with_every_field(history):
    saved = turn(
        "a\0b'; DROP TABLE turns; --",
        "ответ 😀\r\n",
        reasoning="因为",
        model="m-1",
        capture="dom",
        state="incomplete",
        notes=(NoteWording("N", "Note {n}.")(n=1),),
        error=errors.STREAM_CUT(),
        usage=Usage(input_tokens=1, output_tokens=2),
        run_id="r",
        step="draft",
        source="relay",
        iteration=3,
        auto_relay=True,
        url="https://chat.example/c/1",
        sent_at=2.5,
        first_text_at=3.5,
        ended_at=4.5,
    )
    history.save(saved)
    history.close()
    assert history.turn(saved.id) == saved


def test_half_a_surrogate_pair_does_not_lose_the_turn(history):
    history.save(turn("a\ud83d", "\ud83d\ude00"))
    assert [(t.prompt.text, t.answer.text) for t in history.turns(ID)] == [("a\ufffd", "😀")]


def test_a_later_snapshot_replaces_the_turn_in_its_place(history):
    first = turn("one", "", state="sent")
    history.save(first, turn("two"))
    history.save(turn("one", "done", id=first.id))
    assert [(t.prompt.text, t.answer.text) for t in history.turns(ID)] == [
        ("one", "done"),
        ("two", "hi"),
    ]
    assert history.conversation(ID).turn_count == 2


def test_the_first_prompt_names_the_conversation_on_one_safe_line(history):
    history.save(turn("\n  Plan\n\x1b[2Jthe " + "trip " * 50), turn("other"))
    title = history.latest().title
    assert title.startswith("Plan ␛[2Jthe trip") and len(title) == 80


def test_a_title_is_the_persons_words_and_never_a_template(history):
    history.save(turn("Argue for: tea", source="system", step="open", own_words="tea"))
    assert history.latest().title == "tea"


def test_a_name_a_star_and_a_mark_outlast_further_turns(history):
    first, second = turn(), turn(window=2)
    history.save(first, second)
    history.rename(ID[:4], " Поездка\nin May ")
    history.star(ID)
    history.mark_best([first.id])
    history.mark_best([second.id, "never stored"], [first.id])
    history.save(second, turn("more"))
    [found] = history.titled("may ПОЕЗД")
    assert (found.title, history.starred(), history.best(ID)) == (
        "Поездка in May",
        [found],
        {second.id},
    )
    with pytest.raises(BridgeError, match="EMPTY_TITLE"):
        history.rename(ID, " ")
    history.delete(ID)
    assert not history.best(ID)


def test_a_starred_conversation_does_not_expire(history):
    history.save(turn(created_at=1), turn(conversation_id="other", created_at=1))
    history.star(ID)
    with History(history.path, keep_days=1) as later:
        assert [each.id for each in later.conversations()] == [ID]


def test_a_send_that_never_left_is_not_what_reopens(history):
    history.save(turn(), turn("lost", "", conversation_id="refused", state="failed"))
    assert history.latest(sent=True).id == ID
    history.save(turn("went", "", conversation_id="refused", state="failed", sent_at=1))
    assert history.latest(sent=True).id == "refused"


def test_detached_work_reopens_only_by_its_id(history):
    history.save(turn())
    history.jobs.start("worker", "chat", "A title", "9222", "answer")
    history.save(turn(conversation_id="worker"))
    assert Stored.load(history, None).conversation.id == ID
    assert Stored.load(history, "worker").conversation.id == history.latest(sent=True).id


def test_a_chat_becomes_a_relay_but_a_recipe_stays_one(history):
    history.save(turn(), turn(source="relay", auto_relay=True), turn())
    history.save(turn(conversation_id="r"), kind="recipe")
    history.save(turn(conversation_id="r", source="relay", auto_relay=True))
    history.save(turn(conversation_id="x", source="relay", step="cross-check"))
    assert [history.conversation(id).kind for id in (ID, "r", "x")] == ["relay", "recipe", "chat"]


def test_a_window_keeps_its_lasting_url_until_it_changes_site(history):
    old, late = turn(url="https://a.example/c/old"), turn(window=2, site="chatgpt")
    history.save(old, turn(url="https://a.example/c/1"), turn(), late)
    history.save(old)
    history.save(late.model_copy(update={"url": "https://b.example/c/2"}))
    assert history.conversation(ID).windows == (
        Window(1, "qwen", "https://a.example/c/1"),
        Window(2, "chatgpt", "https://b.example/c/2"),
    )
    history.save(turn(site="ollama"))
    assert history.conversation(ID).windows[0] == Window(1, "ollama", None)


def test_listing_pages_by_last_use_and_latest_skips_served_turns(history):
    for number, id in enumerate("abcd"):
        history.save(turn(conversation_id=id, created_at=number))
    history.save(turn(conversation_id="a", created_at=10))
    history.save(turn(conversation_id="s", created_at=11), kind="serve")
    first = history.conversations(3)
    assert [c.id for c in first + history.conversations(3, first[-1])] == list("sadcb")
    assert history.latest().id == "a"


def test_an_id_may_be_any_unique_start_in_any_case(history):
    history.save(turn(conversation_id="ab12"), turn(conversation_id="ab34"))
    assert history.conversation(" AB1").id == "ab12"
    for given, code in {"ab": "AMBIGUOUS", "": "NOT_FOUND", "%": "NOT_FOUND"}.items():
        with pytest.raises(BridgeError, match=f"HISTORY_{code}"):
            history.conversation(given)


def test_a_window_pages_both_ways(history):
    turns = [turn(str(n), window=1 + n % 2) for n in range(12)]
    history.save(*turns)

    def page(**options):
        return [int(t.prompt.text) for t in history.page(ID, 1, limit=2, **options)]

    assert page() == [8, 10]
    assert page(before=turns[8].id) == [4, 6]
    assert page(after=turns[0].id) == [2, 4]
    assert page(before=turns[0].id) == []


def test_paging_and_saving_take_no_more_steps_in_a_long_history(history):
    def steps():
        counted = []
        middle = history.turns(ID)[8]
        history._db.set_progress_handler(lambda: counted.append(1), 1)
        history.page(ID, 1, limit=5)
        history.page(ID, 1, before=middle.id, limit=5)
        history.latest()
        history.save(middle.model_copy(update={"state": turn(state="sent").state}))
        history._db.set_progress_handler(None, 1)
        return len(counted)

    history.save(*(turn(url="https://a.example/c/1") for _ in range(10)))
    short = steps()
    history.save(*(turn(url="https://a.example/c/1") for _ in range(1000)))
    assert steps() < short * 1.5


def test_a_run_keeps_its_result(history):
    history.save_run(Run("r", ID, "debate", "running", progress="{}"))
    history.save(turn("topic"))
    history.save_run(done := Run("r", ID, "debate", "done", "verdict", "{}"))
    transcript = history.transcript(ID)
    assert (transcript.runs, transcript.conversation.title) == ([done], "topic")


def test_recent_prompts_are_the_typed_ones_each_once(history):
    history.save(turn("a"), turn("b"), turn("b", window=2), turn("x", source="relay"), turn("a"))
    assert history.recent_prompts() == ["b", "a"]


def test_reading_and_disabled_storing_make_no_file(path, home):
    with History(path, enabled=False) as history:
        history.check()
        history.save(turn())
        history.save_run(Run("r", ID, "debate", "done"))
        assert (history.latest(), history.search("hello"), history.clear()) == (None, [], 0)
    assert not home.exists()


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_every_file_is_for_the_owner_only(history, home):
    history.save(turn(state="sent"))
    files = [home, *home.rglob("*")]
    assert {"transcripts.db", "transcripts.db-wal"} <= {file.name for file in files}
    assert [file for file in files if file.stat().st_mode & 0o077] == []


def test_threads_may_share_a_history(history):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: (history.save(turn(str(n))), history.page(ID, 1)), range(40)))
    assert sorted(int(t.prompt.text) for t in history.turns(ID)) == list(range(40))


def test_conversations_unused_for_longer_than_the_setting_are_erased(history, path):
    day = 86_400
    history.save(
        turn("expired words", conversation_id="old", created_at=time.time() - 8 * day),
        turn(conversation_id="revived", created_at=time.time() - 30 * day),
        turn(conversation_id="revived", created_at=time.time() - 6 * day),
    )
    history.close()
    with History(path, keep_days=7) as history:
        assert [(c.id, c.turn_count) for c in history.conversations()] == [("revived", 2)]
    assert b"expired" not in path.read_bytes()
