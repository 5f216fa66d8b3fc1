"""A message that cannot be sent as it is."""

from dual_bridge.core.phrase import ErrorWording

EMPTY_PROMPT = ErrorWording("EMPTY_PROMPT", "There is nothing to send. Write a message first.")
PREFIX_ALONE = ErrorWording(
    "EMPTY_PROMPT", "There is nothing to send. Write the message after -{window}."
)
OVER_OUR_LIMIT = ErrorWording(
    "PROMPT_TOO_LONG",
    "The message has {length} characters, and the bridge sends at most {limit}. Shorten it.",
)
OVER_SITE_LIMIT = ErrorWording(
    "PROMPT_TOO_LONG",
    "The message has {length} characters, and {site} takes at most {limit}. Send a shorter one.",
)
NO_SUCH_WINDOW = ErrorWording(
    "NO_SUCH_WINDOW", "There is no window {window}. Name a site for each window with --sites."
)
BAD_TARGET = ErrorWording(
    "NO_SUCH_WINDOW", "There is no window {value}. Use a number, both, or one of: {sites}."
)
OTHER_NOT_READY = ErrorWording(
    "NOT_SENT",
    "Nothing was sent, because window {window} cannot take the message. "
    "Fix that, or send to this window alone.",
    retryable=True,
)
