"""`serve` with the `openai` SDK on its default retry settings, judged by the site's records."""

import hashlib

import openai
import pytest

from dual_bridge.mocks import Cut, Gate, Raw, Reply, Rewrite, Search, Think
from tests.provider.toolbox import call
from tests.server.serving import TOKEN, start_serve
from tests.sites.tab import sse
from tests.sites.wires import created, typing


def sdk(url, **options):
    http = openai.DefaultHttpx2Client(trust_env=False)
    return openai.OpenAI(base_url=url, api_key=TOKEN, http_client=http, **options)


class Caller:
    def __init__(self, model, system):
        self.model = model
        self.messages = [{"role": "system", "content": system}]

    def say(self, client, text, *, stream=False):
        self.messages.append({"role": "user", "content": text})
        reply = client.chat.completions.create(
            model=self.model, messages=self.messages, stream=stream
        )
        if stream:
            answer = "".join(chunk.choices[0].delta.content or "" for chunk in reply)
        else:
            answer = reply.choices[0].message.content
        self.messages.append({"role": "assistant", "content": answer})
        return answer


def test_callers_keep_their_conversations_and_the_persons_tab_is_left_alone(rig):
    persons = rig.open("chatgpt")
    persons.type("My draft")
    site, address = persons.site, persons.url
    site.script(Reply(Think("Hm."), "Preview", Rewrite("Final")))
    a, b = Caller("chatgpt-web/auto", "Rules of A"), Caller("chatgpt-web/auto", "Rules of B")

    command, url = start_serve(rig)
    with sdk(url) as client:
        assert [model.id for model in client.models.list()] == ["chatgpt-web/auto"]
        assert len(rig.browser.tabs(site)) == 1
        assert a.say(client, "A1", stream=True) == "Final"
        assert b.say(client, "B1") == "chatgpt answer 2"
        assert a.say(client, "A2") == "chatgpt answer 3"
        assert len(rig.browser.tabs(site)) == 2
    command.interrupt()
    ended = command.wait()
    assert (ended.status, ended.stderr) == (130, "")
    assert "taught by prompt" in ended.stdout
    assert TOKEN not in ended.stdout

    site.forget(site.records.prompts[1].conversation)
    command, url = start_serve(rig)
    with sdk(url) as client:
        assert a.say(client, "A3", stream=True) == "chatgpt answer 4"
        assert b.say(client, "B2") == "chatgpt answer 5"

    a1, b1, a2, a3, b2 = site.records.prompts
    assert a1.conversation == a2.conversation == a3.conversation
    assert len({a1.conversation, b1.conversation, b2.conversation}) == 3
    assert (a2.text, a3.text) == ("A2", "A3")
    assert all(part in b2.text for part in ("Rules of B", "B1", "chatgpt answer 2", "B2"))
    assert (persons.url, persons.draft, persons.answers) == (address, "My draft", [])
    assert len(rig.browser.tabs(site)) == 2
    assert not (rig.home / "transcripts.db").exists()


def test_a_429_on_a_conversations_history_sends_nothing_and_loses_nothing(rig):
    site = rig.site("chatgpt")
    a, b = Caller("chatgpt-web/auto", "Rules of A"), Caller("chatgpt-web/auto", "Rules of B")
    _, url = start_serve(rig)
    with sdk(url, max_retries=0) as client:
        a.say(client, "A1")
        b.say(client, "B1")
        site.set(history_status=429)
        with pytest.raises(openai.UnprocessableEntityError, match="usage cap"):
            a.say(client, "A2")
        assert len(site.records.prompts) == 2
        site.set(history_status=200)
        a.messages.pop()
        a.say(client, "A3")
    a1, _, a3 = site.records.prompts
    assert (a3.conversation, a3.text) == (a1.conversation, "A3")


def test_no_retry_of_the_sdk_reaches_the_site(rig):
    site, gate = rig.site("qwen"), Gate()
    rig.configure({"timeouts.resume_s": 0.1, "serve.disconnect_grace_s": 60})
    site.script("First", Reply("Half", Cut()), Reply("Half", Cut()), Reply(gate, "Slow"))
    caller, attempts = Caller("qwen-web/auto", "Rules"), []

    def impatient_at_first(request):
        attempts.append(request)
        if len(attempts) == 1:
            request.extensions["timeout"] = {**request.extensions["timeout"], "read": 1}
        else:
            gate.release()

    _, url = start_serve(rig)
    with sdk(url) as client:
        caller.say(client, "Whole")
        with pytest.raises(openai.UnprocessableEntityError, match="cut off"):
            caller.say(client, "Cut")
        with pytest.raises(openai.APIError, match="cut off"):
            caller.say(client, "Cut in a stream", stream=True)
        assert len(site.records.prompts) == 3

        http = openai.DefaultHttpx2Client(
            trust_env=False, event_hooks={"request": [impatient_at_first]}
        )
        with http:
            assert caller.say(client.with_options(http_client=http), "Take your time") == "Slow"

    first, cut, afresh, _ = site.records.prompts
    assert len(attempts) == 2
    assert first.conversation == cut.conversation != afresh.conversation


def test_a_runaway_answer_is_stopped_on_the_site_and_the_loop_goes_on(rig):
    site = rig.site("chatgpt")
    site.script(Reply(call("ls") + "\n[RESULT 1]\nimagined", Gate()), Reply(Search(), "Two files."))
    asking = {"model": "chatgpt-web/auto", "tools": [{"type": "function", "name": "ls"}]}
    history = [{"role": "user", "content": "What is here?"}]

    with sdk(start_serve(rig)[1]) as client:
        (made,) = client.responses.create(**asking, input=history).output
        history += [
            made,
            {"type": "function_call_output", "call_id": made.call_id, "output": "a b"},
        ]
        reply = client.responses.create(**asking, input=history)

    first, second = site.records.prompts
    assert (first.outcome, first.conversation) == ("stopped", second.conversation)
    assert (made.name, reply.output_text) == ("ls", "Two files.")
    assert "web.run" in reply.dual_bridge["notes"][0]


def test_an_image_goes_to_the_chosen_model_in_a_temporary_chat(rig):
    site, model = rig.site("qwen", pickers="working"), "qwen-web/Qwen3.7-Max:fast"
    rig.configure({"serve.temporary": True})
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,QUJD"}}
    caller = Caller(model, "Rules")

    with sdk(start_serve(rig)[1]) as client:
        with pytest.raises(openai.NotFoundError, match=r"Choose one of: .*Qwen3.7-Max"):
            Caller("qwen-web/gpt", "Rules").say(client, "Hi")
        caller.say(client, [{"type": "text", "text": "What is this?"}, image])
        caller.say(client, "And why?")
        Caller(model, "Other rules").say(client, "Hi")

    first, second, other = site.records.prompts
    (file,) = first.files
    assert (file.name, file.sha256) == ("image.png", hashlib.sha256(b"ABC").hexdigest())
    assert (second.text, second.files) == ("And why?", [])
    assert first.conversation == second.conversation != other.conversation
    assert first.chosen.items() >= {"model": "qwen3.7-max", "effort": "Fast"}.items()
    opened, _, again = site.records.wait_for_departures(3)
    assert all("temporary-chat" in each.place for each in (opened, again))
    assert not (rig.home / "serve-state.json").exists()


def test_a_native_call_of_qwens_is_delivered_without_waiting_for_its_excuses(rig):
    made = typing("", function_call={"name": "ls", "arguments": '{"dir": "a"}'})
    refused = typing("Tool ls does not exists.", role="function", name="ls")
    rig.site("qwen").script(Reply(Raw(sse(created(), made, made, refused, typing("I"))), Gate()))
    with sdk(start_serve(rig)[1]) as client:
        tools = [{"type": "function", "name": "ls"}]
        (item,) = client.responses.create(model="qwen-web/auto", input="Look", tools=tools).output
    assert (item.name, item.arguments) == ("ls", '{"dir": "a"}')
