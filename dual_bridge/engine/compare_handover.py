"""The two-window bridge going on with two chats of a comparison."""

from collections.abc import Sequence
from functools import partial

from dual_bridge.chats.chat import Placement
from dual_bridge.config.load import with_changes
from dual_bridge.core.commands import HandedChat
from dual_bridge.core.events import ConversationOpened, SettingsChanged, TurnChanged
from dual_bridge.core.model import new_id
from dual_bridge.engine.hub import Hub
from dual_bridge.engine.memory import exchanges_of
from dual_bridge.engine.window import Window
from dual_bridge.engine.windows import Windows
from dual_bridge.sites.registry import load_time_stream


def adopt(hub: Hub, windows: Windows, chats: Sequence[HandedChat]) -> None:
    """Their turns are copied into a new conversation. The choice of sites is for this run only."""
    hub.config = with_changes(hub.config, {"windows": [chat.site for chat in chats]})
    hub.emit(SettingsChanged(settings=hub.config.settings.model_dump()))
    hub.conversation_id, hub.record.kind = new_id(), "chat"
    hub.emit(ConversationOpened(conversation_id=hub.conversation_id))
    for number, chat in enumerate(chats, 1):
        at = Placement(tab_id=chat.tab_id)
        window = windows.place(number, chat.site, exchanges_of(chat.turns), at)
        if chat.tab_id and load_time_stream(chat.site):
            window.lane.call(partial(_reload, window, chat.tab_id))
        for turn in chat.turns:
            moved = {"id": new_id(), "conversation_id": hub.conversation_id, "window": number}
            hub.publish(TurnChanged, turn.model_copy(update=moved))


async def _reload(window: Window, tab_id: str) -> None:
    """The page's one stream went with the comparison's hold on it. Only our own tab is reloaded."""
    if not await window.settled() and window.status.tab and window.status.tab.id == tab_id:
        await window.tab.reload()
