"""Reaching the browser."""

from dual_bridge.core.phrase import NoteWording

PRESS_ALLOW = NoteWording("PRESS_ALLOW", "Press Allow in Chrome, which asks about debugging.")
