"""A scripted chat that keeps conversations under lasting URLs, as a site does."""

from contextlib import asynccontextmanager

from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.status import ChatState
from dual_bridge.provider.provider import open_provider
from dual_bridge.provider.transcript import Message, Transcript
from tests.engine.fake import FakeChat, FakeChats, make_config, problem


class FakeSite(FakeChat):
    def __init__(self, name, origin):
        super().__init__(name)
        self.origin = origin
        self.guest = False
        self.urls = []  # where each prompt went
        self.deleted = set()

    async def open(self, conversation):
        if conversation and conversation.url in self.deleted:
            raise BridgeError(problem("CONVERSATION_GONE"))
        await super().open(conversation)

    async def _send(self, turn, commit):
        async def commit_and_place():
            await commit()
            url = self.status.url or f"{self.origin}/c/{len(self.urls) + 1}"
            self.urls.append(url)
            if not self.guest and not turn.prompt.options.temporary:
                self.set_state(self.status.state, url=url)

        return await super()._send(turn, commit_and_place)


class FakeSites(FakeChats):
    def __init__(self, home, **settings):
        super().__init__()
        self.config = make_config(home, **settings)
        self.reports = []
        for name in ("qwen", "chatgpt"):
            self.chats[name] = FakeSite(name, self.config.profiles[name].origins[0])

    def create(self, name, placement=None):
        site = self[name]
        if any(made == name for made, _ in self.created):
            site.set_state(ChatState.READY, url=None)  # a new tab
        return super().create(name, placement)

    @asynccontextmanager
    async def provider(self):
        async with open_provider(
            self.config, list(self.chats), self.reports.append, self.open
        ) as p:
            yield p


def transcript(*texts, system="", site="qwen", **more):
    """Texts alternate between the human and the assistant, unless given as a Message."""
    messages = [
        text if isinstance(text, Message) else Message(("user", "assistant")[index % 2], (text,))
        for index, text in enumerate(texts)
    ]
    return Transcript(site, system, tuple(messages), **more)


async def ask(provider, *texts, retry=False, **more):
    """The answer's text, or the failure's code."""
    try:
        async with provider.ask(transcript(*texts, **more), retry=retry) as job:
            result = await job.wait()
            job.delivered = True
    except BridgeError as error:
        result = error.problem
    return getattr(result, "code", None) or result.text
