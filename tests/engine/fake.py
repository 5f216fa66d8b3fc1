"""Scripted chats, which keep their own record of what they were sent."""

import math
from collections import deque
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field

import trio

from dual_bridge.chats.chat import (
    Amended,
    Images,
    Placement,
    Previews,
    StatusChanged,
    Switched,
    TabTurnEnded,
    Transcript,
    TypedInTab,
)
from dual_bridge.config.load import build_config, with_changes
from dual_bridge.config.paths import Paths
from dual_bridge.config.settings import Settings
from dual_bridge.core.choices import Choices
from dual_bridge.core.model import new_id
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.status import ChatState, ChatStatus
from dual_bridge.core.turn import Answer, Outcome, TurnState


def make_config(home, **dotted):
    """`relay__debounce_ms=0` is the setting `relay.debounce_ms`."""
    config = build_config(Settings(), Paths.under(home))
    return with_changes(config, {key.replace("__", "."): value for key, value in dotted.items()})


def problem(code, retryable=False):
    return Problem(code=code, template=f"The fake says {code}.", retryable=retryable)


@dataclass
class Reply:
    """How a chat treats one send. Times are seconds; `math.inf` hangs."""

    text: str = ""
    state: TurnState = TurnState.COMPLETED
    error: Problem | None = None
    previews: tuple[str, ...] = ()
    fill_s: float = 0
    answer_s: float = 0
    before_click: Problem | Exception | None = None
    more: dict = field(default_factory=dict)  # other fields of the Outcome


class FakeApi:
    """Unscripted, it answers "<name> answer <n>"."""

    capture = "api"

    def __init__(self, name):
        self.name = name
        self.status = ChatStatus(title=name.title(), state=ChatState.READY, capture=self.capture)
        self.sent = []  # the prompts that were clicked
        self.prompts = []  # the same, with their files and options
        self.turn_ids = []
        self.sent_at = []
        self.attempts = 0
        self.opened = []
        self.stops = 0
        self.offers = Choices()
        self.stop_s = 0
        self.stop_presses = True  # what `stop` returns
        self.open_fails = None
        self.sending = False
        self.overlaps = 0
        self.default = lambda prompt: Reply(f"{name} answer {len(self.sent) + 1}")
        self._script = deque()
        self._crash = trio.Event()
        self._put, self.updates = trio.open_memory_channel(math.inf)

    def script(self, *replies):
        """Each is a Reply, or the text of a completed answer."""
        self._script.extend(Reply(each) if isinstance(each, str) else each for each in replies)

    def set_state(self, state, problem=None, **more):
        self.status = self.status.model_copy(update={"state": state, "problem": problem, **more})
        self._put.send_nowait(StatusChanged(self.status))

    def crash(self):
        self._crash.set()

    async def run(self):
        await self._crash.wait()
        self._crash = trio.Event()
        raise RuntimeError("a bug in the chat")

    async def open(self, conversation):
        await trio.lowlevel.checkpoint()
        if self.open_fails:
            raise BridgeError(self.open_fails)
        self.opened.append(conversation)
        self.set_state(
            self.status.state, self.status.problem, url=conversation and conversation.url
        )

    async def send(self, turn, commit):
        self.overlaps += self.sending
        self.sending = True
        try:
            return await self._send(turn, commit)
        finally:
            self.sending = False

    async def _send(self, turn, commit):
        self.attempts += 1
        reply = self._script.popleft() if self._script else self.default(turn.prompt.text)
        await trio.sleep(reply.fill_s)
        if isinstance(reply.before_click, Exception):
            raise reply.before_click
        if reply.before_click:
            return Outcome(state=TurnState.FAILED, error=reply.before_click)
        await commit()
        self.sent.append(turn.prompt.text)
        self.prompts.append(turn.prompt)
        self.turn_ids.append(turn.id)
        self.sent_at.append(trio.current_time())
        previews = Previews(turn.id)
        for text in ("", *reply.previews):
            self._put.send_nowait(previews.next(Answer(text=text, capture=self.capture)))
        await trio.sleep(reply.answer_s)
        fields = {"confirmed": reply.state is TurnState.COMPLETED, "capture": self.capture}
        return Outcome(state=reply.state, text=reply.text, error=reply.error, **fields | reply.more)

    async def choices(self):
        await trio.lowlevel.checkpoint()
        return self.offers

    async def stop(self):
        self.stops += 1
        await trio.sleep(self.stop_s)
        return self.stop_presses


class FakeChat(FakeApi):
    capture = "network"

    def __init__(self, name):
        super().__init__(name)
        self.on_page = Outcome(state=TurnState.INCOMPLETE)  # what `reread` finds
        self.calls = []

    def type_in_tab(self, prompt, answer=None, *, joined=False):
        """With no answer, the turn stays open until `end_tab_turn`."""
        turn_id = new_id()
        self._put.send_nowait(TypedInTab(turn_id, prompt, joined))
        if answer is not None:
            self.end_tab_turn(turn_id, answer)
        return turn_id

    def end_tab_turn(self, turn_id, answer, state=TurnState.COMPLETED):
        outcome = Outcome(state=state, text=answer, confirmed=state is TurnState.COMPLETED)
        self._put.send_nowait(TabTurnEnded(turn_id, outcome))

    def amend(self, turn_id, outcome):
        self._put.send_nowait(Amended(turn_id, outcome))

    def switch(self, url=None, exchanges=()):
        self._put.send_nowait(Switched(url))
        self.set_state(self.status.state, url=url)
        self.show_transcript(exchanges)

    def show_transcript(self, exchanges):
        self._put.send_nowait(Transcript(self.status.url, tuple(exchanges)))

    async def use_tab(self, tab_id):
        self.calls.append(("use_tab", tab_id))

    async def show(self):
        self.calls.append(("show",))

    async def reload(self):
        self.calls.append(("reload",))

    async def reread(self, turn, earlier):
        await trio.lowlevel.checkpoint()
        return self.on_page

    async def images(self, turn, patience):
        return Images()

    def keep_tab(self, keep):
        self.calls.append(("keep_tab", keep))

    async def give_tab(self):
        self.calls.append(("give_tab",))


class FakeChats:
    """Pass `chats=fake.open` to the bridge. `fake["qwen"]` can be scripted before it runs."""

    APIS = ("openai", "qwen-api", "ollama", "llamacpp", "lmstudio")

    def __init__(self):
        self.chats = {}
        self.created = []
        self.browser_starts = 0

    def __getitem__(self, name):
        if name not in self.chats:
            self.chats[name] = (FakeApi if name in self.APIS else FakeChat)(name)
        return self.chats[name]

    @asynccontextmanager
    async def open(self, config):
        yield self

    def create(self, name, placement=None):
        self.created.append((name, placement or Placement()))
        return self[name]

    def slot(self, name, on_wait):
        return nullcontext()

    async def start_browser(self):
        self.browser_starts += 1

    def reconfigure(self, config):
        self.config = config
