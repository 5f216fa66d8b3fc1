"""The history's database."""

from dual_bridge.core.phrase import ErrorWording

FULL = ErrorWording(
    "HISTORY_FULL",
    "The disk that holds {file} is full or failing. Free some space, or run with --no-history.",
    retryable=True,
)
DAMAGED = ErrorWording(
    "HISTORY_DAMAGED",
    "{file} is damaged or is not a dual-bridge history, and was left as it is. "
    "Move it away to start a new one, or run with --no-history.",
)
TOO_NEW = ErrorWording(
    "HISTORY_TOO_NEW",
    "{file} comes from a newer dual-bridge, and was left as it is. "
    "Upgrade, or run with --no-history.",
)
BUSY = ErrorWording(
    "HISTORY_BUSY", "Another program keeps {file} locked. Close it and try again.", retryable=True
)
UNAVAILABLE = ErrorWording(
    "HISTORY_UNAVAILABLE",
    "{file} cannot be used: {reason}. Check it and its folder, or run with --no-history.",
)
OLD_SQLITE = ErrorWording(
    "HISTORY_UNAVAILABLE",
    "History needs SQLite 3.35 or later with FTS5; this Python has {version}. "
    "Use a newer Python, or run with --no-history.",
)
NOT_ERASED = ErrorWording(
    "HISTORY_NOT_ERASED",
    "Deleted, but traces remain in {file} for now; the next start erases them. Cause: {cause}",
    retryable=True,
)
NOT_FOUND = ErrorWording(
    "HISTORY_NOT_FOUND", "No conversation has the ID {id}. See `dual-bridge history list`."
)
AMBIGUOUS = ErrorWording(
    "HISTORY_AMBIGUOUS",
    "Several conversations have an ID that starts with {id}. Use one of: {ids}.",
)
EMPTY_QUERY = ErrorWording("BAD_USAGE", "The query is empty. Give the text to look for.")
UNCONFIRMED = ErrorWording("BAD_USAGE", "Nothing was deleted. Add --yes to confirm.")
EXPORT_OVER_HISTORY = ErrorWording("BAD_USAGE", "{file} is the history itself. Name another.")

CUT_BEFORE_SEND = ErrorWording(
    "INTERRUPTED", "The bridge ended before this was sent. Send it again.", retryable=True
)
CUT_AFTER_SEND = ErrorWording(
    "INTERRUPTED", "The bridge ended as this was being sent. Look at the chat before resending."
)
CUT_IN_ANSWER = ErrorWording(
    "INTERRUPTED", "The bridge ended before the answer did. The chat may have all of it."
)
EMPTY_TITLE = ErrorWording("EMPTY_TITLE", "The name is empty. Give one with a word in it.")
