"""What the doctor finds wrong."""

from dual_bridge.core.phrase import ErrorWording

NO_COMPOSER = ErrorWording(
    "SELECTOR_MISSED", "No message box was found. Click it for the bridge with `{pick}`."
)
NO_SEND = ErrorWording(
    "SELECTOR_MISSED",
    "No Send button was found beside text in the message box. Click it for the bridge "
    "with `{pick}`.",
)
SEND_DISABLED = ErrorWording(
    "SELECTOR_MISSED",
    "The button taken for Send stays disabled beside text. Look at the tab; if it is the wrong "
    "button, click the right one with `{pick}`.",
)
SEND_UNNAMED = ErrorWording(
    "SELECTOR_MISSED",
    "The profile names no Send button, so Enter is pressed instead. Name one with `{pick}`.",
)
STOP_UNNAMED = ErrorWording(
    "SELECTOR_MISSED",
    "The profile names no Stop button, so answers may not be stoppable. Name one with `{pick}`.",
)
NO_STOP = ErrorWording(
    "SELECTOR_MISSED",
    "No Stop button was seen during the answer. Unless the page showed none, click it for the "
    "bridge with `{pick}`.",
)
GUESSED = ErrorWording(
    "SELECTOR_GUESSED",
    "The profile's selectors missed, and the only fitting element stands in. "
    "Make it certain with `{pick}`.",
)
LOOKS_BUSY = ErrorWording(
    "SITE_ANSWERING",
    "The page is answering; run the doctor again when it has finished. If it is idle, the "
    "profile's `stop` or `busy` matches too much: fix it in config.toml.",
)
PROBE_REFUSED = ErrorWording(
    "INJECTION_FAILED",
    "The message box did not keep a trial text. Click the right box with `{pick}`, "
    "or try another `fill` in config.toml.",
)
STREAM_UNREAD = ErrorWording(
    "STREAM_PARSE_ERROR",
    "The stream could not be read, so answers are read from the page. Reload the tab; if this "
    "stays, give a maintainer the file from `dual-bridge doctor --send --report FILE`.",
)
PAGE_UNREAD = ErrorWording(
    "SELECTOR_MISSED",
    "The answer was not found on the page, so nothing can stand in if the stream changes. "
    "Click an answer with `{pick}`.",
)
NO_ANSWER_TEXT = ErrorWording(
    "SELECTOR_MISSED",
    "The answers were found, but not their text, so one read from the page would be incomplete. "
    "Click an answer with `{pick}`.",
)
NO_PROMPT = ErrorWording(
    "SELECTOR_MISSED",
    "Your own messages were not found, so the page cannot tell which prompt an answer belongs to. "
    "Click one with `{pick}`.",
)
DONE_MISSED = ErrorWording(
    "SELECTOR_MISSED",
    "No end marker was found on the latest answers, so one read from the page would be incomplete. "
    "Set `done` under [sites.{site}] in config.toml.",
)
PARTLY_DRAWN = ErrorWording(
    "UNCONFIRMED",
    "The page may not hold all the code or maths of its last answer. Read from the page, such an "
    "answer would be incomplete. Check with --send that the stream is read.",
)
NO_DONE_MARKER = ErrorWording(
    "SELECTOR_MISSED",
    "Stream and page agree, but the page's end marker was not found, so an answer read from the "
    "page would be unconfirmed. Set `done` under [sites.{site}] in config.toml.",
)
DISAGREE = ErrorWording(
    "STREAM_PAGE_DIFFER",
    "The stream says “{stream}” where the page shows “{page}”. "
    "Give a maintainer the file from `dual-bridge doctor --send --report FILE`.",
)
TURN_STOPPED = ErrorWording(
    "TEST_STOPPED", "The test answer was stopped in the tab. Run the doctor again, and let it end."
)

PICK_ALONE = ErrorWording(
    "BAD_SETTING", "--pick cannot be combined with {option}. Run it by itself."
)
NOTHING_TO_PICK = ErrorWording(
    "BAD_SETTING", "No window is a site in the browser. Name one with --sites."
)
PICK_CANCELLED = ErrorWording(
    "PICK_CANCELLED", "Picking was cancelled, and nothing was changed. Run it again to start over."
)
PICK_LOST = ErrorWording(
    "PICK_CANCELLED",
    "The tab was reloaded, closed or blocked while picking, and nothing was changed. Run it again.",
)
REPORT_OVER_OURS = ErrorWording(
    "BAD_SETTING", "{file} holds the bridge's own data. Give --report another file."
)
