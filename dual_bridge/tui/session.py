"""What the screens share: the settings, the keys, the history and the way to the engine."""

import asyncio
from collections.abc import Callable

from dual_bridge import engine
from dual_bridge.config.config import Config
from dual_bridge.config.endpoints import endpoint_names
from dual_bridge.core.events import Accepted, ConsentRequired, Error, Event
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.prompt import Prompt
from dual_bridge.engine import Command
from dual_bridge.store.history import History
from dual_bridge.tui.keymap import Keymap
from dual_bridge.tui.link import Link
from dual_bridge.tui.presets import NO_PRESETS, Presets

# Called with None once a command is accepted, else with why it was not.
Answered = Callable[[Problem | None], object]


class Session:
    def __init__(self, config: Config, link: Link, presets: Presets = NO_PRESETS) -> None:
        self.config = config
        self.link = link
        self.presets = presets
        self.keys = Keymap(config.settings.keys, str(config.paths.config_file))
        self.history = History.of(config)
        self.conversation_id: str | None = None
        self.sites = dict(enumerate(config.settings.windows, 1))
        self._asked: dict[str, tuple[Command, Answered | None]] = {}

    def send(self, command: Command, then: Answered | None = None) -> None:
        """Without `then`, a refusal is shown on the main screen."""
        self._asked[command.id] = (command, then)
        self.link.engine.send(command)

    def stop(self) -> None:
        """Its effects make one frame, drawn before the sites' own Stop has the browser busy."""
        command = Command(engine.Session.stop)
        self.link.hold(command.id)
        self.send(command)

    def send_prompt(
        self, prompt: Prompt, targets: tuple[int, ...], then: Answered | None = None
    ) -> None:
        self.send(Command(engine.Session.send, prompt, targets), then)

    async def ask(self, command: Command) -> None:
        """Send, and wait for the answer. BridgeError if it is refused."""
        answer: asyncio.Future[Problem | None] = asyncio.get_running_loop().create_future()
        self.send(command, answer.set_result)
        if problem := await asyncio.shield(answer):
            raise BridgeError(problem)

    def asked(self, event: Event) -> tuple[Command, Answered | None] | None:
        """The command that this event answers, if it is an answer."""
        if isinstance(event, Accepted | ConsentRequired | Error) and event.command_id:
            return self._asked.pop(event.command_id, None)
        return None

    def title_of(self, name: str) -> str:
        return self.config.title_of(name)

    def is_api(self, name: str) -> bool:
        return name not in self.config.profiles

    def chat_names(self) -> list[str]:
        return [*self.config.profiles, *endpoint_names(self.config.settings)]
