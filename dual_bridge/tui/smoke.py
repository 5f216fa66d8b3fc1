"""The smoke check of the screen: it is drawn with no terminal, and shows both sites' answers."""

from textual import events

from dual_bridge.config.config import Config
from dual_bridge.core.status import ChatState
from dual_bridge.engine import BridgeThread
from dual_bridge.tui.app import BridgeApp
from dual_bridge.tui.link import Link

_POLL_S = 0.05


async def send_from_screen(config: Config, prompt: str, answers: list[str]) -> None:
    """Return once each of `answers` is on the screen."""
    link = Link(lambda on_event: BridgeThread(config, on_event))
    link.engine.start()
    try:
        app = BridgeApp(config, link, ())
        async with app.run_test(size=(120, 40)) as pilot:
            while any(p.status.state is not ChatState.READY for p in app.main.panels.values()):
                await pilot.pause(_POLL_S)
            app.post_message(events.Paste(prompt))
            await pilot.pause()
            await pilot.press("enter")
            while not all(answer in app.export_screenshot() for answer in answers):
                await pilot.pause(_POLL_S)
    finally:
        link.engine.close()
