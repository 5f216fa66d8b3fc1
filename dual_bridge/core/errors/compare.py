"""A comparison that cannot be started, merged or taken further."""

from dual_bridge.core.phrase import ErrorWording

NO_PROMPT = ErrorWording(
    "EMPTY_PROMPT", "Without the grid a prompt is needed. Give it as TEXT, or on standard input."
)
HOW_MANY = ErrorWording(
    "BAD_USAGE", "A comparison takes {least} to {most} chats. Add or remove some."
)
NOTHING_TO_MERGE = ErrorWording(
    "NOTHING_TO_MERGE",
    "Merging needs two completed answers to the same prompt. Wait for them, or retry what failed.",
)
ALREADY_MERGING = ErrorWording(
    "WINDOW_BUSY", "Window {window} is merging already. Let it end, or press Stop."
)
NOTHING_TO_RETRY = ErrorWording(
    "NOTHING_TO_RETRY", "Window {window} has had no prompt yet. Write one first."
)
NO_TAB_TO_TAKE = ErrorWording(
    "TAB_NOT_FOUND", "Window {window} has no tab to take along. Retry it first, or take another."
)
NOT_A_PAIR = ErrorWording(
    "BAD_SETTING",
    "The main screen has {count} windows, so two cannot replace them. "
    "Keep the tabs, and start `dual-bridge tui` with two sites.",
)
TAB_GONE = ErrorWording(
    "TAB_NOT_FOUND",
    "The comparison's tab was closed, or left the site. Retry to open another.",
    retryable=True,
)
