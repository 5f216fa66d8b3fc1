"""The person's own text in a composer, when a send goes wrong around it."""

import pytest
import trio

from dual_bridge.core.phrase import BridgeError
from dual_bridge.mocks import Gate, Reply
from tests.chats.browser.driver import driving, ending
from tests.rig import aside

# A key that lands in the very task after the bridge has emptied the editor for the nth time.
KEY_AFTER_EMPTYING = """{
  const field = document.querySelector("textarea");
  let emptied = 0;
  field.addEventListener("input", () => {
    if (field.value || ++emptied !== %d) return;
    setTimeout(() => {
      field.dispatchEvent(new InputEvent("beforeinput", { bubbles: true }));
      field.focus();
      document.execCommand("insertText", false, "k");
    });
  });
}"""

# As the site's own dictation does: no key, and no `beforeinput`.
DICTATE = """{
  const field = document.querySelector("textarea");
  const { set } = Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value");
  set.call(field, field.value + " dictated");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}"""
# It begins in a task of its own, which is due before any later call of the bridge's.
BUSY_FOR_2_S = """{
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => { for (const end = Date.now() + 2000; Date.now() < end; ); };
  port2.postMessage(null);
}"""


def shown(notes):
    return [note.params["draft"] for note in notes if note.code == "DRAFT_NOT_RESTORED"]


@pytest.mark.parametrize("then", ["send", "new chat"])
async def test_the_next_bridge_does_not_take_a_dead_ones_text_for_the_draft(rig, then):
    rig.configure({"timeouts.injection_s": 120})
    tab = rig.open("qwen", send_delay_s=120)
    tab.go(tab.site.seed(("Earlier", "answer")))
    tab.type("Draft")
    first = rig.start("ask", "--to", "1", "Never sent")
    await aside(tab.wait_for, "mockDraft() === 'Never sent'")
    await aside(first.kill)
    await aside(tab.site.set, send_delay_s=0)
    async with driving(rig, "qwen") as chat:
        await (chat.ask("Next") if then == "send" else chat.chat.open(None))
    assert (tab.draft, tab.site.records.texts) == ("Draft", ["Next"] * (then == "send"))


async def test_a_key_pressed_just_as_the_draft_is_taken_out_is_kept(rig):
    tab = rig.open("qwen")
    tab.type("Draft")
    tab.evaluate(KEY_AFTER_EMPTYING % 1)
    async with driving(rig, "qwen") as chat:
        outcome = await chat.ask("Ours")
    assert (ending(outcome), outcome.error.retryable) == (("failed", "", "INJECTION_FAILED"), False)
    assert (tab.draft, shown(outcome.notes), tab.site.records.texts) == ("k", ["Draft"], [])


async def test_a_key_pressed_just_as_the_draft_is_put_back_is_kept(rig):
    tab = rig.open("qwen", send_delay_s=120)
    tab.type("Draft")
    tab.evaluate(KEY_AFTER_EMPTYING % 2)
    async with driving(rig, "qwen") as chat:
        sending = chat.begin("Ours")
        await aside(tab.wait_for, "mockDraft() === 'Ours'")
        await chat.stop(sending)
        await chat.until(lambda: shown(chat.chat.status.notes) == ["Draft"])
    assert tab.draft == "k"


async def test_a_draft_that_stop_could_not_put_back_shows_until_the_person_sends_there(rig):
    tab = rig.open("qwen")
    tab.type("Draft")
    async with driving(rig, "qwen") as chat:

        async def type_and_stop():
            await aside(tab.type, "theirs")
            sending.scope.cancel()
            await trio.lowlevel.checkpoint()

        sending = chat.begin("Ours", type_and_stop)
        await chat.until(lambda: shown(chat.chat.status.notes) == ["Draft"])
        await aside(tab.ask, "")
        await chat.until(lambda: not chat.chat.status.notes)
    assert tab.site.records.texts == ["theirs"]


@pytest.mark.parametrize(
    ("draft", "ending_by"), [("", "stop"), ("Draft", "stop"), ("Draft", "end")]
)
async def test_what_the_site_writes_into_the_composer_during_an_answer_stays(rig, draft, ending_by):
    tab, rest = rig.open("qwen"), Gate()
    tab.site.script(Reply("Half", rest, " more"))
    tab.type(draft)
    async with driving(rig, "qwen") as chat:
        sending = chat.begin("Ours")
        await chat.preview("Half")
        await aside(tab.wait_for, f"mockDraft() === '{draft}'")
        await chat.chat._attached.tab.script.call("readDraft")  # returns once it is given back
        tab.evaluate(DICTATE)
        if ending_by == "stop":
            await chat.stop(sending)
        else:
            rest.release()
            assert not (await sending.outcome()).notes
    assert tab.draft == f"{draft} dictated"


async def test_a_new_chat_waits_for_a_busy_page_to_hand_over_its_draft(rig):
    tab = rig.open("qwen")
    tab.ask("Earlier")
    tab.type("Draft")
    async with driving(rig, "qwen") as chat:
        tab.evaluate(BUSY_FOR_2_S)
        await chat.chat.open(None)
    assert (tab.draft, tab.answers) == ("Draft", [])


async def test_a_page_whose_draft_cannot_be_read_is_not_left(rig):
    tab = rig.open("qwen")
    tab.ask("Earlier")
    tab.type("Draft")
    async with driving(rig, "qwen") as chat:
        tab.alert()
        await chat.problem("TAB_BLOCKED")
        with pytest.raises(BridgeError) as refused:
            await chat.chat.open(None)
        assert refused.value.problem.code == "TAB_BLOCKED"
        tab.dismiss()
    assert (tab.draft, tab.answers) == ("Draft", ["qwen answer 1"])
