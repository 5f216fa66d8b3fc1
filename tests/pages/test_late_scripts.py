"""A page that draws its code blocks only once its highlighter has loaded."""

import threading

import pytest

from dual_bridge.chrome import script_loads
from tests.chats.browser.driver import driving, ending
from tests.pages.static import serving

ANSWER = "Run this:\n\n```sh\nls\n```"
# The worker is there because its script's end is never reported to the page's debugger.
LOAD_ON_FIRST_CODE = """(url) => {
  const hiding = document.head.appendChild(document.createElement("style"));
  hiding.textContent = "pre { display: none }";
  new MutationObserver((_, observer) => {
    if (!document.querySelector("pre")) return;
    observer.disconnect();
    new Worker("/__mock/files/page/service-worker.js");
    const script = Object.assign(document.createElement("script"), { src: url });
    script.onload = () => hiding.remove();
    document.head.append(script);
  }).observe(document.body, { subtree: true, childList: true });
}"""


@pytest.mark.parametrize(
    ("capture", "late_s", "expected"),
    [
        ("dom", 1.5, ("completed", ANSWER, None)),
        ("network", 1.5, ("completed", ANSWER, None)),
        ("dom", None, ("incomplete", "Run this:", "UNCONFIRMED")),
    ],
    ids=["no-decoder", "unknown-stream", "never-loads"],
)
async def test_a_page_that_is_loading_a_script_is_not_at_rest(
    rig, monkeypatch, capture, late_s, expected
):
    if late_s is None:
        monkeypatch.setattr(script_loads, "_OVERDUE_S", 1)
    rig.configure({"sites.chatgpt.capture": capture})
    tab, over = rig.open("chatgpt", stream="unknown"), threading.Event()
    tab.site.script(ANSWER)
    with serving("text/javascript", lambda: f"// {over.wait(late_s)}") as url:
        tab.evaluate(f"({LOAD_ON_FIRST_CODE})('{url}/highlighter.js')")
        try:
            async with driving(rig, "chatgpt") as chat:
                outcome = await chat.ask("Hi")
        finally:
            over.set()
    assert ending(outcome) == expected
