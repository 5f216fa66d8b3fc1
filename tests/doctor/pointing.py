"""A person with a real mouse, following the banner of `doctor --pick`."""

import json

BANNER = "#dual-bridge-pick"


class Pointer:
    def __init__(self, tab):
        self.tab = tab

    def step(self, name):
        self.tab.wait_for_element(f"{BANNER}[data-step={name}]")

    def click(self, selector, *, at, times=1):
        self.step(at)
        self.tab.wait_for_element(selector)
        x, y = self.tab.evaluate(
            f"{{ const element = [...document.querySelectorAll({json.dumps(selector)})].at(-1);"
            "element.scrollIntoView({ block: 'center', behavior: 'instant' });"
            "const box = element.getBoundingClientRect();"
            "[box.x + box.width / 2, box.y + box.height / 2] }"
        )
        for count in range(1, times + 1):
            for kind in ("mousePressed", "mouseReleased"):
                where = {"x": x, "y": y, "button": "left", "clickCount": count}
                self.tab.call("Input.dispatchMouseEvent", type=kind, **where)

    def press(self, action, *, at):
        self.click(f"{BANNER} [data-action={action}]", at=at)

    def key(self, key, code):
        for kind in ("keyDown", "keyUp"):
            self.tab.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code)
