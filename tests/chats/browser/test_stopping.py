"""Stop is pressed only during a turn, and nothing else is pressed in its place."""

import pytest

from dual_bridge.chats.chat import TypedInTab
from dual_bridge.mocks import Gate, Reply
from tests.chats.browser.driver import driving, ending
from tests.rig import aside

ADD_BUTTON = """(label => {
  const button = Object.assign(document.createElement('button'), { type: 'button' });
  button.setAttribute('aria-label', label);
  button.onclick = () => { window.pressed = label; };
  const form = document.querySelector('form');
  form.after(Object.assign(document.createElement('form'), { id: 'other' }));
  document.getElementById('other').append(button);
})"""


async def test_other_buttons_that_begin_with_stop_are_neither_work_nor_pressed(rig):
    tab = rig.open("chatgpt", layout="shell")
    for label in ("Stop reading", "Stop sharing", "Остановить чтение вслух"):
        tab.evaluate(f"{ADD_BUTTON}('{label}')")
    tab.site.script("Whole", Reply("Half", Gate()))
    async with driving(rig, "chatgpt") as chat:
        assert await chat.chat.stop() is False
        assert ending(await chat.ask("One")) == ("completed", "Whole", None)
        sending = chat.begin("Two")
        await chat.preview("Half")
        assert await chat.stop(sending) is True
        await aside(tab.site.records.wait_for_stops)
        assert not chat.all(TypedInTab)
    assert tab.evaluate("window.pressed ?? null") is None


@pytest.mark.parametrize("turns_into_stop", [True, False])
async def test_one_button_for_send_and_stop_is_pressed_only_as_stop(rig, turns_into_stop):
    if not turns_into_stop:  # a rule that cannot tell the two apart while an answer runs
        rule = "body:has([data-ui=answer]) .ds-button--primary:not(.ds-button--disabled)"
        rig.configure({"sites.deepseek.stop": rule})
    tab = rig.open("deepseek", stop_delay_s=0 if turns_into_stop else 60)
    tab.type("A draft")
    tab.site.script(Reply("Half", Gate()))
    async with driving(rig, "deepseek") as chat:
        sending = chat.begin("Hi")
        await chat.preview("Half")
        await aside(tab.wait_for, "mockDraft() === 'A draft'")
        await aside(tab.wait_for_element, ".ds-button--primary:not(.ds-button--disabled)")
        tab.evaluate("addEventListener('click', () => { window.clicked = true; }, true)")
        assert await chat.stop(sending) is turns_into_stop
    assert tab.evaluate("window.clicked ?? false") is turns_into_stop
    assert (tab.site.records.texts, tab.draft) == (["Hi"], "A draft")
