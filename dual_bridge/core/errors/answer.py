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
RATE_LIMITED = ErrorWording(
    "RATE_LIMITED",
    "The site's usage limit is reached. Wait, or pick another model in its tab.",
    retryable=True,
)
RATE_LIMITED_MINUTES = ErrorWording(
    "RATE_LIMITED",
    "The site's usage limit is reached. Wait {minutes} min, or pick another model in its tab.",
    retryable=True,
)
RATE_LIMITED_HOURS = ErrorWording(
    "RATE_LIMITED",
    "The site's usage limit is reached. Wait {hours} hours, or pick another model in its tab.",
    retryable=True,
)
RATE_LIMITED_HOURS_MINUTES = ErrorWording(
    "RATE_LIMITED",
    "The site's usage limit is reached. "
    "Wait {hours} h {minutes} min, or pick another model in its tab.",
    retryable=True,
)
RATE_LIMITED_UNTIL = ErrorWording(
    "RATE_LIMITED",
    "The site's usage limit is reached. Wait until {time}, or pick another model in its tab.",
    retryable=True,
)
ACCOUNT_SUSPENDED = ErrorWording(
    "ACCOUNT_SUSPENDED",
    "The site has suspended this account ({detail}). Use another site, or see its tab for why.",
)
ACCOUNT_SUSPENDED_UNTIL = ErrorWording(
    "ACCOUNT_SUSPENDED",
    "The site has suspended this account until {time} ({detail}). "
    "Wait until then, or use another site.",
)
RESEARCH_RUNNING = ErrorWording(
    "RESEARCH_RUNNING",
    "Deep research is running in the tab, and takes some minutes. Its report will appear there. "
    "Do not repeat the prompt: that would spend a second run.",
)
SITE_BUSY = ErrorWording(
    "SITE_ERROR",
    "The site is too busy to answer. Wait a moment, then send again.",
    retryable=True,
)
PROMPT_TOO_LONG = ErrorWording(
    "PROMPT_TOO_LONG",
    "The message or the conversation is too long for the site. Shorten it, or start a new chat.",
)
CONTENT_BLOCKED = ErrorWording(
    "CONTENT_BLOCKED", "The site blocked the message or withdrew its answer. Reword the message."
)
SITE_ERROR = ErrorWording(
    "SITE_ERROR",
    "The site reported an error ({detail}). Look at the tab, then send again.",
    retryable=True,
)
SITE_GAVE_UP = ErrorWording(
    "SITE_ERROR",
    "The site ended the turn before the answer was finished. Look at the tab, then send again.",
    retryable=True,
)
LENGTH_LIMIT = ErrorWording(
    "LENGTH_LIMIT", "The site cut the answer short. Press its Continue button, or ask for the rest."
)
TAIL_ONLY = ErrorWording(
    "TAIL_ONLY",
    "This continues an answer whose beginning was not seen. Read the whole of it from the tab.",
)
ANSWER_TOO_LONG = ErrorWording(
    "ANSWER_TOO_LONG", "The answer is over the limit of {limit} characters. Ask for a shorter one."
)
STREAM_PARSE_ERROR = ErrorWording(
    "STREAM_PARSE_ERROR",
    "The site's reply is damaged, or in a format that is not known. "
    "Read the answer in the tab; if this recurs, run `dual-bridge doctor`.",
)
STREAM_GAP = ErrorWording(
    "STREAM_PARSE_ERROR",
    "A part of the site's reply may be missing or repeated. Read the answer in the tab.",
)
STREAM_MISSED = ErrorWording(
    "STREAM_PARSE_ERROR",
    "The site opened its stream before the bridge attached. Reload the tab to have it read.",
)
FRAME_TOO_LARGE = ErrorWording(
    "STREAM_PARSE_ERROR",
    "One frame of the site's reply is over the limit of {limit} MiB. Read the answer in the tab.",
)
NESTED_TOO_DEEP = ErrorWording(
    "STREAM_PARSE_ERROR",
    "The site's reply is nested beyond the limit of {limit} levels. Read the answer in the tab.",
)
NO_TURN_SAVED = ErrorWording(
    "STREAM_PARSE_ERROR",
    "This holds no answer of that site. Check --site, and save one response body or WebSocket log.",
)
NOT_DECODABLE = ErrorWording(
    "UNKNOWN_SITE", 'There is no decoder for "{site}". Give --site one of: {sites}.'
)
NO_REPLY = ErrorWording(
    "STREAM_CUT",
    "The message left, but no reply came. See in the tab whether it arrived before sending again.",
)
