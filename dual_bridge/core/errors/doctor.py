"""What the doctor finds wrong."""

from dual_bridge.core.phrase import ErrorWording

NO_COMPOSER = ErrorWording(
    "SELECTOR_MISSED", "No message box was found. Run `{pick}` and click it."
)
NO_SEND = ErrorWording(
    "SELECTOR_MISSED",
    "No Send button was found with text in the message box. Run `{pick}` and click it.",
)
SEND_DISABLED = ErrorWording(
    "SELECTOR_MISSED",
    "The Send button stays disabled with text in the message box. Check the tab; if it is the "
    "wrong button, run `{pick}` and click the right one.",
)
SEND_UNNAMED = ErrorWording(
    "SELECTOR_MISSED",
    "The profile has no Send button, so Enter is pressed instead. Run `{pick}` and click it.",
)
STOP_UNNAMED = ErrorWording(
    "SELECTOR_MISSED",
    "The profile has no Stop button, so Stop may not work. Run `{pick}` and click it.",
)
NO_STOP = ErrorWording(
    "SELECTOR_MISSED",
    "No Stop button was seen during the answer. If the page showed one, run `{pick}` and click it.",
)
GUESSED = ErrorWording(
    "SELECTOR_GUESSED",
    "The profile's selectors matched nothing, so the only likely element is used. "
    "Run `{pick}` to confirm it.",
)
LOOKS_BUSY = ErrorWording(
    "SITE_ANSWERING",
    "The page is answering; run the doctor again when it has finished. If it is idle, the "
    "profile's `stop` or `busy` matches too much: fix it in config.toml.",
)
PROBE_REFUSED = ErrorWording(
    "INJECTION_FAILED",
    "The message box did not keep a test text. Run `{pick}` and click the right box, "
    "or try another `fill` in config.toml.",
)
STREAM_UNREAD = ErrorWording(
    "STREAM_PARSE_ERROR",
    "The stream could not be read, so answers are read from the page. Reload the tab; if this "
    "continues, send a maintainer the file from `dual-bridge doctor --send --report FILE`.",
)
PAGE_UNREAD = ErrorWording(
    "SELECTOR_MISSED",
    "The answer was not found on the page, so there is no fallback if the stream changes. "
    "Run `{pick}` and click an answer.",
)
NO_ANSWER_TEXT = ErrorWording(
    "SELECTOR_MISSED",
    "The answers were found, but not their text, so one read from the page would be incomplete. "
    "Run `{pick}` and click an answer.",
)
NO_PROMPT = ErrorWording(
    "SELECTOR_MISSED",
    "Your own messages were not found, so answers on the page cannot be matched to prompts. "
    "Run `{pick}` and click one.",
)
DONE_MISSED = ErrorWording(
    "SELECTOR_MISSED",
    "No end marker was found on the latest answers, so one read from the page would be incomplete. "
    "Set `done` under [sites.{site}] in config.toml.",
)
NO_FILE_INPUT = ErrorWording(
    "SELECTOR_MISSED",
    "The control that takes files was not found. If the tab offers uploads, "
    "set `file_input` under [sites.{site}] in config.toml.",
)
PARTLY_DRAWN = ErrorWording(
    "UNCONFIRMED",
    "The page may not show all the code or maths of its last answer. Read from the page, such an "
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
    "Send a maintainer the file from `dual-bridge doctor --send --report FILE`.",
)
TURN_STOPPED = ErrorWording(
    "TEST_STOPPED",
    "The test answer was stopped in the tab. Run the doctor again, and let it finish.",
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
    "BAD_SETTING", "{file} is one of the bridge's own files. Give --report another file."
)
