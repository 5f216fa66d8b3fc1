"""What becomes of a prompt's options, files and length on its way to a chat."""

from pathlib import Path

import pytest
import trio

from dual_bridge.config.attachments import temporary_attachment
from dual_bridge.config.context import Context
from dual_bridge.config.windows import check_windows
from dual_bridge.core.phrase import UsageError
from dual_bridge.core.prompt import Options, Prompt
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import TurnState
from dual_bridge.core.uploads import API_FILE_LIMITS, FileLimits
from dual_bridge.engine import Command, NotSent, Session, raise_if_not_sent
from tests.engine.driver import driven
from tests.engine.fake import Reply, make_config, problem


async def test_an_option_comes_from_the_prompt_else_the_window_else_the_setting(
    home, autojump_clock
):
    setting = {"model": "set", "effort": "set", "search": True}
    window = {1: Options(model="window", effort="window")}
    async with driven(home, options={"options": window}, options__qwen=setting) as d:
        await d.session.ask(Prompt(text="a", options=Options(model="prompt")))
        await d.must(Command(Session.set_options, 1, Options(search=False)))
        await d.ask("b")
    assert [each.options for each in (*d.one.prompts, *d.two.prompts)] == [
        Options(model="prompt", effort="window", search=True),
        Options(model="set", effort="set", search=False),
        Options(model="prompt"),
    ]


def test_options_for_an_unknown_site_are_refused(home):
    with pytest.raises(UsageError, match=r"\[options\].*qwn"):
        check_windows(make_config(home, options__qwn__model="x"), "windows")


async def test_a_retry_on_another_site_keeps_temporary_and_no_model(home, autojump_clock):
    chosen = {1: Options(model="qwen-max", temporary=True)}
    async with driven(home, options={"options": chosen}) as d:
        d.one.script(Reply(state=TurnState.FAILED, error=problem("RATE_LIMITED")))
        capped = await d.ask("hi")
        await d.must(d.assigning(1, "claude"))
        await (await d.session.retry(capped.id)).wait()
    assert d.chats["claude"].prompts[0].options == Options(temporary=True)


async def test_a_step_has_its_own_options_and_a_window_gets_the_uploads_once(
    home, autojump_clock, tmp_path
):
    step = '[[steps]]\nid = "{}"\nwindow = 1\nprompt = "{{{{text}}}}"\n'
    recipe = tmp_path / "two.toml"
    recipe.write_text(step.format("a") + 'model = "big"\n' + step.format("b"))
    image = temporary_attachment("a.png", b"png")
    prompt = Prompt(text="Why?", attachments=(image,), options=Options(model="small", search=True))
    async with driven(home) as d:
        d.one.set_state(ChatState.READY, file_limits=API_FILE_LIMITS)
        assert await (await d.session.run_recipe(str(recipe), prompt)).wait() == "done"
    assert [(p.attachments, p.options.model, p.options.search) for p in d.one.prompts] == [
        ((image,), "big", True),
        ((), "small", True),
    ]


async def test_uploads_go_with_the_persons_prompt_and_with_no_forward_or_merge(
    home, autojump_clock
):
    prompt = Prompt(text="Why?", attachments=(temporary_attachment("a.png", b"png"),))
    async with driven(home, relay__max_iterations=2) as d:
        for chat in (d.one, d.two):
            chat.set_state(ChatState.READY, file_limits=API_FILE_LIMITS)
        await (await d.session.relay(prompt, [1, 2])).wait()
        await (await d.session.merge(1)).wait()
    assert [len(each.attachments) for each in d.one.prompts] == [1, 0, 0]


async def test_the_length_is_counted_as_the_page_counts_it(home, autojump_clock):
    async with driven(home) as d:
        d.two.set_state(ChatState.READY, max_prompt_chars=10)
        with pytest.raises(NotSent) as refused:
            raise_if_not_sent(await d.session.ask(Prompt(text="x" * 9 + "🙂")))
        assert (refused.value.problem.code, refused.value.problem.params["length"]) == (
            "PROMPT_TOO_LONG",
            11,
        )
        await d.ask("я" * 10, 2)
    assert (d.one.attempts, d.two.sent) == (0, ["я" * 10])


async def test_context_that_overfills_a_composer_is_uploaded_there_alone(
    home, autojump_clock, tmp_path
):
    (tmp_path / "big.txt").write_text("word " * 100)
    context = Context()
    context.add([tmp_path / "big.txt"])
    prompt = context.prompt("Review this", Options())
    async with driven(home) as d:
        d.two.set_state(ChatState.READY, max_prompt_chars=200)
        [_, refused] = await d.session.ask(prompt)
        assert "big.txt" in refused.turn.error.message

        d.two.set_state(ChatState.READY, file_limits=FileLimits(types=(".txt",)))
        handles = await d.session.ask(prompt)
        await trio.sleep(1)
    [sent] = d.two.prompts
    assert d.one.prompts == [prompt] == [handles[1].turn.prompt]
    assert "Review this" in sent.text and "word" not in sent.text
    assert Path(sent.attachments[0].path).read_text() == prompt.context  # noqa: ASYNC240
    assert [[note.code for note in h.turn.notes] for h in handles] == [[], ["CONTEXT_UPLOADED"]]
