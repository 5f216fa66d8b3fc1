"""What a site can answer in place of an answer."""

from dual_bridge.core.phrase import ErrorWording

LOGIN_REQUIRED = ErrorWording(
    "LOGIN_REQUIRED", "The site wants a login. Log in in its tab, then send again."
)
HUMAN_CHECK = ErrorWording(
    "HUMAN_CHECK", "The site asks for a human check. Pass it in the tab, then send again."
)
EMPTY_RESPONSE = ErrorWording(
    "EMPTY_RESPONSE",
    "The site ended the turn without an answer. Look at the tab, then send again.",
    retryable=True,
)
STREAM_CUT = ErrorWording(
    "STREAM_CUT",
    "The answer broke off before the site's end marker. "
    "If the tab has all of it, read it again from there.",
)
