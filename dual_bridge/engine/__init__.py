"""One bridge and its sessions, under trio. Front ends import nothing of the engine but these."""

from dual_bridge.engine.bridge import Bridge, OpenChats, open_bridge
from dual_bridge.engine.command import Command
from dual_bridge.engine.errors import NotSent, problem_of
from dual_bridge.engine.options import SessionOptions
from dual_bridge.engine.run import Run
from dual_bridge.engine.session import Session, open_session
from dual_bridge.engine.thread import BridgeThread, RemoteSession
from dual_bridge.engine.turn import TurnHandle, raise_if_not_sent
from dual_bridge.engine.window import Window

__all__ = [
    "Bridge",
    "BridgeThread",
    "Command",
    "NotSent",
    "OpenChats",
    "RemoteSession",
    "Run",
    "Session",
    "SessionOptions",
    "TurnHandle",
    "Window",
    "open_bridge",
    "open_session",
    "problem_of",
    "raise_if_not_sent",
]
