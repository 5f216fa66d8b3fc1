import re

import pytest
import trio

from dual_bridge.core.phrase import UsageError
from dual_bridge.core.prompt import Attachment, Options, Prompt
from dual_bridge.core.recipe_check import read_recipe
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Outcome, TurnState
from dual_bridge.core.uploads import API_FILE_LIMITS
from dual_bridge.engine import Command, Session
from tests.engine.driver import driven
from tests.engine.fake import FakeChats, Reply, problem

SITES = ("qwen", "chatgpt", "claude", "gemini")
CAP = Reply(state=TurnState.FAILED, error=problem("RATE_LIMITED"))
BLOCKED = Outcome(state=TurnState.FAILED, error=problem("CONTENT_BLOCKED"))


def shown(prompt):
    """The answers in a prompt to rank, by letter."""
    return dict(re.findall(r"\nAnswer ([A-J]):\n\[\[BEGIN QUOTE \w+\]\]\n(.*)\n", prompt))


def member(number):
    """All think that a later window's answer is the better."""

    def reply(prompt):
        if answers := shown(prompt):
            order = sorted(answers, key=answers.get, reverse=True)
            return Reply(f"review {number}\nRANKING: {', '.join(order)}", answer_s=1)
        writes = "Your own answer is" in prompt
        return Reply(f"result {number}" if writes else f"opinion {number}", answer_s=1)

    return reply


def seated(sites=SITES):
    chats = FakeChats()
    for number, site in enumerate(sites, 1):
        chats[site].default = member(number)
    return chats


def sitting(home, chats, sites=SITES, **settings):
    return driven(home, chats, windows=list(sites), **settings)


async def convene(d, prompt=None):
    run = await d.session.run_recipe("council", prompt or Prompt(text="Why?"))
    await run.wait()
    return run


def table(result):
    return re.findall(r"\| [A-J] \| (\w+) \(\d+\) \| (.*) \| (.*) \|", result)


async def test_all_answer_blind_rank_without_names_and_one_writes(home, autojump_clock):
    chats = seated()
    async with sitting(home, chats) as d:
        run = await convene(d)
    letters = {}
    for number, site in enumerate(SITES, 1):
        question, ranking, *writing = chats[site].sent
        assert question.startswith("Why?") and "opinion" not in question
        others = {f"opinion {n}" for n in range(1, 5) if n != number}
        assert set(shown(ranking).values()) == others
        for letter, text in shown(ranking).items():
            assert letters.setdefault(text, letter) == letter
        assert len(writing) == (number == 1)
        assert not re.search("|".join(SITES), "".join(chats[site].sent), re.IGNORECASE)
    assert len({next(iter(shown(chats[site].sent[1]))) for site in SITES}) == 4
    writing = chats["qwen"].sent[2]
    assert re.findall(r"review \d", writing) and "review 1" not in writing
    assert f"Answer {letters['opinion 4']}: places 1, 1, 1\n" in writing
    assert run.result.startswith("result 1\n")
    assert table(run.result) == [
        ("gemini", "1.0", "1, 1, 1"),
        ("claude", "1.7", "1, 2, 2"),
        ("chatgpt", "2.3", "2, 2, 3"),
        ("qwen", "3.0", "3, 3, 3"),
    ]


@pytest.mark.parametrize("stage", [0, 1, 2])
async def test_it_goes_on_without_a_member_that_fails_and_says_so(home, autojump_clock, stage):
    chats = seated()
    chats["qwen"].script(*["opinion 1", "review 1"][:stage], CAP)
    async with sitting(home, chats) as d:
        run = await convene(d)
    assert (run.state, len(chats["qwen"].sent), d.notices) == ("done", stage + 1, ["MEMBER_LEFT"])
    assert run.result.startswith("result 2\n")
    step = ("answer", "rank", "write")[stage]
    assert f"without qwen (1) from step {step}-1: The fake says RATE_LIMITED." in run.result
    assert len(table(run.result)) == (4 if stage else 3)


@pytest.mark.parametrize("state", [ChatState.UNAUTHENTICATED, ChatState.LOADING])
async def test_it_starts_without_a_member_that_is_not_ready(home, autojump_clock, state):
    chats = seated()
    chats["chatgpt"].set_state(state, problem("LOGIN_REQUIRED"))
    async with sitting(home, chats) as d:
        run = await convene(d)
        assert trio.current_time() < 40  # it is waited for once
    assert (run.state, chats["chatgpt"].sent) == ("done", [])
    assert "without chatgpt (2) from step answer-2" in run.result


async def test_a_member_whose_new_chat_fails_is_sent_nothing(home, autojump_clock):
    chats = seated()
    chats["claude"].open_fails = problem("PAGE_NOT_LOADED")
    async with sitting(home, chats) as d:
        assert (await convene(d)).state == "done"
    assert chats["claude"].sent == []


async def test_with_one_member_ready_nothing_is_sent(home, autojump_clock):
    chats = seated()
    for site in SITES[1:]:
        chats[site].set_state(ChatState.UNAUTHENTICATED, problem("LOGIN_REQUIRED"))
    async with sitting(home, chats) as d:
        assert (
            await d.refused(Command(Session.run_recipe, "council", Prompt(text="?"), wait=False))
            == "LOGIN_REQUIRED"
        )
    assert chats["qwen"].sent == []


async def test_it_halts_with_one_left_and_goes_on_with_those_that_return(home, autojump_clock):
    chats = seated()
    for site in SITES[1:]:
        chats[site].script(CAP)
    async with sitting(home, chats) as d:
        run = await convene(d)
        assert (run.state, run.reason.code) == ("halted", "TOO_FEW_MEMBERS")
        chats["chatgpt"].set_state(ChatState.UNAUTHENTICATED, problem("LOGIN_REQUIRED"))
        await d.session.carry_on()
        assert await run.wait() == "done"
    assert [row[0] for row in table(run.result)] == ["gemini", "claude", "qwen"]
    assert len(chats["qwen"].sent) == 3


async def test_a_withdrawn_answer_is_shown_to_nobody(home, autojump_clock):
    chats = seated()
    async with sitting(home, chats) as d:
        run = await d.session.run_recipe("council", Prompt(text="Why?"))
        await trio.sleep(1.5)
        chats["gemini"].amend(chats["gemini"].turn_ids[0], BLOCKED)
        assert await run.wait() == "done"
    assert not any("opinion 4" in text for site in SITES for text in chats[site].sent)
    assert [row[0] for row in table(run.result)] == ["claude", "chatgpt", "qwen"]


async def test_a_ranking_that_cannot_be_read_is_named(home, autojump_clock):
    chats = seated()
    chats["claude"].script("opinion 3", "They are all fine.")
    async with sitting(home, chats) as d:
        run = await convene(d)
    assert "The ranking by claude (3) could not be read" in run.result
    assert table(run.result)[0] == ("gemini", "1.0", "1, 1")


async def test_files_go_to_each_member_once_and_options_with_every_step(home, autojump_clock):
    file = Attachment(name="a.png", size=1, sha256="0", path="/a.png", media_type="image/png")
    chats = seated()
    for site in SITES:
        chats[site].set_state(ChatState.READY, file_limits=API_FILE_LIMITS)
    async with sitting(home, chats) as d:
        await convene(d, Prompt(text="Why?", attachments=(file,), options=Options(search=True)))
    turns = [turn for turn in d.done if turn.window == 1]
    assert [turn.prompt.attachments for turn in turns] == [(file,), (), ()]
    assert all(turn.prompt.options.search for turn in d.done)


@pytest.mark.parametrize(
    ("limit", "state"), [({}, "done"), ({"relay__max_iterations": 10}, "halted")]
)
async def test_ten_fit_the_default_limit_but_not_one_that_is_set(
    home, autojump_clock, limit, state
):
    sites = [*SITES, "deepseek", "grok", "kimi", "zai", "mistral", "perplexity"]
    async with sitting(home, seated(sites), sites, **limit) as d:
        run = await convene(d)
        assert run.state == state
    assert len(d.done) == 20 + (state == "done")


@pytest.mark.parametrize(
    ("more", "named"),
    [
        ({"result": "x"}, "result"),
        ({"council": {"answer": "{{text}}", "rank": "r", "write": "w"}}, "{{text}}"),
        ({"council": {"answer": "a", "rank": "r"}}, "write is missing"),
        ({"council": "yes"}, "[council]"),
    ],
)
def test_a_wrong_council_file_is_refused(more, named):
    with pytest.raises(UsageError, match=re.escape(named)):
        read_recipe({"council": {"answer": "a", "rank": "r", "write": "w"}} | more, "mine.toml")
