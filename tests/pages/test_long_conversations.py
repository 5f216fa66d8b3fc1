"""Hundreds of turns in the tab. Work is counted, never timed."""

import pytest
import trio
import trio.testing

from dual_bridge.chrome.page import Shown, ask
from dual_bridge.chrome.script import WORLD
from tests.chats.browser.driver import driving, ending
from tests.pages.static import script_in

# Counts the DOM calls in the bridge's world: one each, plus the elements that they return or pass.
COUNTING = """function () {
  const meter = (globalThis.meter = { work: 0 });
  const count = (owner, name, cost) => {
    const original = owner[name];
    owner[name] = function (...given) {
      const result = original.apply(this, given);
      meter.work += 1 + cost(result, this, ...given);
      return result;
    };
  };
  const turns = () => document.getElementById("turns").childElementCount;
  for (const owner of [Document.prototype, Element.prototype]) {
    count(owner, "querySelectorAll", (found) => found.length);
  }
  count(Document.prototype, "querySelector", turns);
  const { contains } = Node.prototype;
  count(Node.prototype, "compareDocumentPosition", (_, node, other) => {
    while (!contains.call(node, other)) node = node.parentNode;
    return node.childElementCount;
  });
  count(Node.prototype, "contains", () => 0);
  for (const name of ["matches", "closest", "checkVisibility"]) {
    count(Element.prototype, name, () => 0);
  }
}"""
REPEAT = """{
  const turns = document.querySelector("[data-ui=turns]");
  turns.id = "turns";
  while (turns.childElementCount < COUNT) turns.append(turns.firstChild.cloneNode(true));
}"""
ANSWER = "Some **text**.\n\n- one\n- two\n\n```py\nx = 1\n```"


def tab_with(rig, name, turns, **options):
    site = rig.site(name, **options)
    tab = rig.open(name, url=site.seed(("Hi", ANSWER)))
    tab.evaluate(REPEAT.replace("COUNT", str(turns)))
    return tab


def our_world(tab):
    """Evaluates an expression where the bridge's scripts run."""
    frame = tab.call("Page.getFrameTree")["frameTree"]["frame"]["id"]
    world = tab.call("Page.createIsolatedWorld", frameId=frame, worldName=WORLD)

    def evaluate(expression):
        where = {"contextId": world["executionContextId"], "returnByValue": True}
        return tab.call("Runtime.evaluate", expression=expression, **where)["result"].get("value")

    return evaluate


@pytest.mark.parametrize(
    ("name", "options"), [("qwen", {}), ("chatgpt", {"layout": "shell"}), ("deepseek", {})]
)
async def test_reading_is_linear_in_the_number_of_turns(rig, name, options):
    tab, work = tab_with(rig, name, 1, **options), {}
    async with script_in(rig, name, tab) as script:
        await script.call("markLate", "")
        world = our_world(tab)
        world(f"({COUNTING})()")
        for turns in (25, 100):
            tab.evaluate(REPEAT.replace("COUNT", str(turns)))
            for call in ("readConversation", "readTurn", "watch"):
                world("meter.work = 0")
                await script.call(call)
                work[call, turns] = world("meter.work")
            await script.call("stopWatching")
    assert work["readConversation", 100] > 2 * work["readConversation", 25]
    for call in ("readConversation", "readTurn", "watch"):
        assert work[call, 100] <= 4.1 * work[call, 25], call


async def test_other_calls_are_answered_while_a_conversation_is_read(rig):
    tab, finished = tab_with(rig, "qwen", 600), []

    async def read():
        finished.append(len((await ask(script, Shown, "readConversation", timeout=60)).exchanges))

    async with script_in(rig, "qwen", tab) as script, trio.open_nursery() as nursery:
        await script.call("markLate", "")
        nursery.start_soon(read)
        await trio.testing.wait_all_tasks_blocked()
        await script.call("readDraft")
        finished.append("draft")
    assert finished == ["draft", 600]


async def test_the_first_send_to_a_long_conversation_arrives(rig):
    rig.configure({"sites.chatgpt.capture": "dom"})
    tab = tab_with(rig, "chatgpt", 900, layout="shell")
    async with driving(rig, "chatgpt") as chat:
        assert ending(await chat.ask("More")) == ("completed", "chatgpt answer 1", None)
    assert tab.site.records.texts == ["More"]
