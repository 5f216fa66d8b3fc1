"""AI chats from your own Chrome: side by side in one terminal, or from Python.

with dual_bridge.connect() as bridge, bridge.session(["qwen", "chatgpt"]) as session:
    turns = session.ask("Postgres or SQLite?")
"""

__version__ = "0.1.0"

TYPE_CHECKING = False  # importing `typing` would take longer than all the rest
if TYPE_CHECKING:
    from dual_bridge.client.asynchronous import AsyncBridge, AsyncSession, open_bridge
    from dual_bridge.client.blocking import Bridge, Session, connect
    from dual_bridge.client.results import Conversation, RunResult, Turn, TurnError
    from dual_bridge.core.phrase import BridgeError, BridgeWarning, UsageError

__all__ = [
    "AsyncBridge",
    "AsyncSession",
    "Bridge",
    "BridgeError",
    "BridgeWarning",
    "Conversation",
    "RunResult",
    "Session",
    "Turn",
    "TurnError",
    "UsageError",
    "connect",
    "open_bridge",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The API is loaded at its first use, which keeps this import instant."""
        from importlib import import_module

        modules = ("core.phrase", "client.results", "client.blocking", "client.asynchronous")
        for module in modules if name in __all__ else ():
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
