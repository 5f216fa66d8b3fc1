"""A window that cannot do what was asked, and turns that the bridge itself had to end."""

from dual_bridge.core.phrase import ErrorWording

NOT_READY = ErrorWording(
    "NOT_READY", "{site} is not ready yet. Send again once it has loaded.", retryable=True
)
NEVER_READY = ErrorWording(
    "NOT_READY",
    "{site} was not ready within {seconds} s. Look at its tab, then send again.",
    retryable=True,
)
STILL_BUSY = ErrorWording(
    "GENERATION_TIMEOUT",
    "{site} has been busy with another answer for too long. Stop that one, then go on.",
    retryable=True,
)
IN_A_TURN = ErrorWording(
    "WINDOW_BUSY", "Window {window} is in the middle of a turn. Let it end, or press Stop."
)
NOT_A_TAB = ErrorWording(
    "NOT_A_TAB", "Window {window} uses an API and has no tab. Switch it to a site first."
)
CHAT_SWITCHED = ErrorWording(
    "CHAT_SWITCHED",
    "Another conversation was opened in the tab of window {window}. "
    "Go back to the first one, or go on in this one.",
)
NO_SUCH_TURN = ErrorWording(
    "NO_SUCH_TURN", "That turn is not in this conversation any more. Send its text anew."
)
TURN_NOT_ENDED = ErrorWording("TURN_NOT_ENDED", "That turn is still under way. Let it end first.")
OTHER_SITE = ErrorWording(
    "OTHER_SITE", "That turn was with {site}. Give window {window} to {site} first."
)
NOTHING_TO_ACCEPT = ErrorWording(
    "NOTHING_TO_ACCEPT", "That turn has no unfinished answer to accept. Retry it, or go on."
)
NOTHING_TO_REREAD = ErrorWording(
    "NOTHING_TO_REREAD", "Only an answer that broke off can be read again. Retry it, or go on."
)
NOT_WHOLE_IN_TAB = ErrorWording(
    "STREAM_CUT",
    "The tab does not show a finished answer either. Accept it as it is, or retry it.",
)
ONLY_ON_PURPOSE = ErrorWording(
    "ALREADY_SENT",
    "Window {window} already has that prompt, so it is not sent again unasked. Retry its turn.",
)
NOTHING_STORED = ErrorWording(
    "HISTORY_NOT_FOUND", "The history holds no conversation to go on with. Start a new one."
)
STOPPED = ErrorWording("STOPPED", "Stop came first, so nothing was sent. Send it again to go on.")
ENGINE_ENDED = ErrorWording(
    "INTERNAL_ERROR",
    "The bridge can no longer send: {reason} Quit and start it again; your input is kept.",
)
INTERNAL_ERROR = ErrorWording(
    "INTERNAL_ERROR", "The bridge hit a fault of its own ({kind}). Please report it, with the log."
)
