"""Calls that the MCP server refuses. An agent reads these, so they speak to it."""

from dual_bridge.core.phrase import ErrorWording

BAD_ARGUMENTS = ErrorWording("BAD_USAGE", "Wrong arguments: {faults}. Correct them and call again.")
UNKNOWN_SITE = ErrorWording("UNKNOWN_SITE", "{name} is not offered here. Choose from {known}.")
UNKNOWN_ID = ErrorWording(
    "HISTORY_NOT_FOUND", "No conversation has the id {id}. Give one that ask or run returned."
)
NO_SUCH_PAGE = ErrorWording("BAD_USAGE", "There is no page {page}. The last one is {last}.")
STILL_RUNNING = ErrorWording(
    "STILL_RUNNING",
    "Conversation {id} is still being answered, and nothing more was sent. Call wait or stop.",
    retryable=True,
)
TOO_MANY = ErrorWording(
    "STILL_RUNNING",
    "Nothing was sent, since these are still being answered: {ids}. Call wait or stop first.",
    retryable=True,
)
SLOW_FILES = ErrorWording(
    "BAD_FILE", "Reading the files took too long, and nothing was sent. Name fewer."
)
NO_ROOT = ErrorWording(
    "BAD_FILE",
    "No file is read, since the server was started in {folder}, which is no project's folder. "
    "Ask the person to give `dual-bridge mcp` a --root.",
)
BAD_ROOT = ErrorWording("BAD_USAGE", "--root {folder} is not a folder. Name one that exists.")
CONSENT_REQUIRED = ErrorWording(
    "CONSENT_REQUIRED",
    "A recipe passes answers from one provider to another, and only the person can agree to that. "
    "Ask the person to agree in `dual-bridge tui` or in its settings. Until then, use ask.",
)
