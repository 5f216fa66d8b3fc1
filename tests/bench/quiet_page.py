"""The usual relay: Playwright waits until the page is quiet, and passes on what it shows.

It runs in an environment of its own: python quiet_page.py PORT TURNS QUIET_MS URL URL
"""

import sys

from playwright.sync_api import sync_playwright

ANSWER = "[data-ui=answer]"
# Timed inside the page, so that no polling interval adds to the wait.
QUIET_TEXT = """([selector, earlier, quietMs]) => new Promise((resolve) => {
  let timer, last;
  const look = () => {
    const text = document.querySelectorAll(selector)[earlier]?.innerText.trim();
    if (!text || text === last) return;
    last = text;
    clearTimeout(timer);
    timer = setTimeout(() => { observer.disconnect(); resolve(text); }, quietMs);
  };
  const observer = new MutationObserver(look);
  observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  look();
})"""


def relay(port, turns, quiet_ms, *urls):
    with sync_playwright() as playwright:
        browser = playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}")
        opened = browser.contexts[0].pages
        pages = [next(page for page in opened if page.url.startswith(url + "/")) for url in urls]
        text = "Begin"
        for turn in range(int(turns)):
            page = pages[turn % 2]
            page.bring_to_front()  # behind another tab, each click would wait seconds for frames
            earlier = page.locator(ANSWER).count()
            page.locator("[data-ui=editor] :is(textarea, [contenteditable=true])").fill(text)
            page.locator("[data-ui=send]").click()
            text = page.evaluate(QUIET_TEXT, [ANSWER, earlier, int(quiet_ms)])
        next(page for page in opened if page not in pages).bring_to_front()


if __name__ == "__main__":
    relay(*sys.argv[1:])
