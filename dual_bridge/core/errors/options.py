"""A model, effort, search or temporary mode that cannot be set. Nothing has been sent."""

from dual_bridge.core.phrase import ErrorWording

UNKNOWN_CHOICE = ErrorWording(
    "UNKNOWN_CHOICE", '{title} offers no {option} "{wanted}". Choose one of: {choices}.'
)
AMBIGUOUS_CHOICE = ErrorWording(
    "UNKNOWN_CHOICE", 'More than one {option} of {title} fits "{wanted}". Choose one of: {choices}.'
)
CHOICE_LOCKED = ErrorWording(
    "CHOICE_LOCKED",
    '{title} does not let this account use the {option} "{wanted}" now. Choose one of: {choices}.',
)
UNSUPPORTED = ErrorWording(
    "OPTION_UNSUPPORTED",
    "The bridge cannot set `{option}` on {title}. Send without it; "
    "`dual-bridge models` lists what can be set.",
)
CONTROL_NOT_FOUND = ErrorWording(
    "OPTION_NOT_SET",
    "The page of {title} shows no control for `{option}`. Set it in the tab and send without it, "
    "or correct `{key}` under [sites.{site}].",
)
NOT_TAKEN = ErrorWording(
    "OPTION_NOT_SET",
    "{title} did not take the choice of `{option}`; it may need another plan or a new chat. "
    "Try it in the tab.",
)
NOT_TEMPORARY = ErrorWording(
    "OPTION_NOT_SET",
    "{title} does not show a temporary chat, so nothing was sent. Look at its tab.",
)
