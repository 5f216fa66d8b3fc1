"""What a person does to a tab, and sees in it."""

import base64
import contextlib
import json
import time
import uuid

from .devtools import PATIENCE_S, DevToolsError

_EDITOR = "document.querySelector('[data-ui=editor] :is(textarea, [contenteditable=true])')"
_LOADED = (
    "location.href !== 'about:blank' && document.readyState === 'complete' && "
    "(!document.documentElement.dataset.setup || document.documentElement.dataset.mockReady)"
)


class Tab:
    def __init__(self, devtools, target_id, site=None, behind=None):
        self.target_id = target_id
        self.site = site
        self._devtools = devtools
        self._behind = behind
        self._session = None

    @property
    def session(self):
        if self._session is None:
            attach = {"targetId": self.target_id, "flatten": True}
            self._session = self._devtools.call("Target.attachToTarget", **attach)["sessionId"]
        return self._session

    def call(self, method, **params):
        return self._devtools.call(method, self.session, **params)

    def detach(self):
        """Leave the tab with no debugger of ours, until the next call."""
        if session := self._session:
            self._session = None
            self._devtools.call("Target.detachFromTarget", sessionId=session)

    def evaluate(self, expression):
        how = {"returnByValue": True, "awaitPromise": True}
        reply = self.call("Runtime.evaluate", expression=expression, **how)
        if "exceptionDetails" in reply:
            raise DevToolsError(reply["result"].get("description", reply["exceptionDetails"]))
        return reply["result"].get("value")

    def wait_for(self, expression, timeout=PATIENCE_S):
        """Wait until a JavaScript expression is truthy, across navigations too."""
        deadline, problem = time.monotonic() + timeout, None
        while time.monotonic() < deadline:
            try:
                if self.evaluate(f"Boolean({expression})"):
                    return
            except DevToolsError as error:
                problem = error
            time.sleep(0.01)
        raise TimeoutError(f"Never true in the tab: {expression}") from problem

    def wait_for_element(self, selector):
        self.wait_for(f"document.querySelector({json.dumps(selector)})")

    def wait_loaded(self):
        self.wait_for(_LOADED)

    def wait_idle(self):
        """Wait until the page has no turn running."""
        self.wait_for("!document.querySelector('[data-ui=running], [data-ui=stop]')")

    def texts(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map((element) => element.textContent.trim())")

    @property
    def url(self):
        return self.evaluate("location.href")

    @property
    def answers(self):
        return self.texts("[data-ui=answer]")

    @property
    def draft(self):
        """The composer's text, from the editor's own state."""
        return self.evaluate("mockDraft()")

    def go(self, url, *, wait=True):
        self._load("Page.navigate", wait, url=url)

    def reload(self, *, wait=True):
        self._load("Page.reload", wait)

    def switch_to(self, url):
        """Open another conversation without loading the page, as the site's own list does."""
        self.evaluate(
            f"history.pushState(null, '', {json.dumps(url)}); "
            "dispatchEvent(new PopStateEvent('popstate'))"
        )

    def close(self):
        with contextlib.suppress(DevToolsError):
            self._devtools.call("Target.closeTarget", targetId=self.target_id)

    def activate(self):
        self._devtools.call("Target.activateTarget", targetId=self.target_id)

    def crash(self):
        self.call("Inspector.enable")
        self._devtools.post("Page.crash", self.session, until="Inspector.targetCrashed")

    def freeze(self):
        self.call("Page.setWebLifecycleState", state="frozen")

    def alert(self):
        """Open a dialog, which blocks the page until `dismiss`."""
        self.call("Page.enable")
        opening, script = "Page.javascriptDialogOpening", "alert('A dialog')"
        self._devtools.post("Runtime.evaluate", self.session, until=opening, expression=script)

    def dismiss(self):
        self.call("Page.handleJavaScriptDialog", accept=True)

    def click(self, selector):
        """Wait for an element and click it. The mocks' own hooks are `[data-ui=NAME]`."""
        self.wait_for_element(selector)
        found = f"[...document.querySelectorAll({json.dumps(selector)})].at(-1)"
        click = "new MouseEvent('click', { bubbles: true, cancelable: true, detail: 1 })"
        self.evaluate(f"{found}.matches(':disabled') || {found}.dispatchEvent({click})")

    def click_with_mouse(self, selector):
        """A click that the page can trust."""
        x, y = self.evaluate(
            f"(box => [box.x + box.width / 2, box.y + box.height / 2])"
            f"(document.querySelector({json.dumps(selector)}).getBoundingClientRect())"
        )
        with self._in_front():
            for kind in ("mousePressed", "mouseReleased"):
                self.call(
                    "Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1
                )

    def type(self, text):
        with self._in_front():
            self._type(text)

    def paste(self, text):
        with self._in_front():
            self.evaluate(
                "{ const clipboardData = new DataTransfer();"
                f"clipboardData.setData('text/plain', {json.dumps(text)}); {_EDITOR}.focus();"
                f"{_EDITOR}.dispatchEvent(new ClipboardEvent('paste',"
                "{ clipboardData, bubbles: true, cancelable: true })) }"
            )

    def send(self, text=""):
        """Type a prompt and press Send."""
        with self._in_front():
            self._type(text)
            self.click("[data-ui=send]:not(:disabled, [aria-disabled=true])")

    def ask(self, text):
        """Send, and wait for the turn to end in the page."""
        self.send(text)
        self.wait_idle()

    def press_stop(self):
        self.click("[data-ui=stop]")

    def screenshot(self, path):
        with self._in_front():
            path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def _type(self, text):
        self.wait_for(_EDITOR)
        self.evaluate(f"{_EDITOR}.focus()")
        if text:
            self.call("Input.insertText", text=text)
            self.wait_for("mockDraft()")

    @contextlib.contextmanager
    def _in_front(self):
        """A person looks at the tab while using it, and then goes back to where they were."""
        self.activate()
        yield
        if self._behind:
            self._devtools.call("Target.activateTarget", targetId=self._behind)

    def _load(self, method, wait, **params):
        mark = f"old{uuid.uuid4().hex}"
        # Not awaited, because a crashed page answers nothing.
        self._devtools.post("Runtime.evaluate", self.session, expression=f"window.{mark} = true")
        self.call(method, **params)
        if wait:
            self.wait_for(f"!window.{mark} && {_LOADED}")
