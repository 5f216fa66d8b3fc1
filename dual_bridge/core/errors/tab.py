"""A window's tab: finding it, keeping it, and sending through it."""

from dual_bridge.core.phrase import ErrorWording

TAB_NOT_FOUND = ErrorWording(
    "TAB_NOT_FOUND", "No tab shows {url}. Open it in the browser.", retryable=True
)
TAB_ABANDONED = ErrorWording(
    "TAB_NOT_FOUND",
    "The tab at {url} was left by a bridge that was killed. Open another in the browser.",
    retryable=True,
)
SECOND_TAB_NEEDED = ErrorWording(
    "TAB_NOT_FOUND",
    "The other window has the only tab of {url}. Open a second one in the browser.",
    retryable=True,
)
TAB_CLOSED = ErrorWording(
    "TAB_NOT_FOUND", "The tab was closed. Open {url} again, or pick another tab.", retryable=True
)
TAB_LEFT = ErrorWording(
    "TAB_NOT_FOUND", "The tab left the site. Take it back to {url}, or pick another tab."
)
TAB_IN_USE = ErrorWording(
    "TAB_IN_USE",
    "The tab is held by `{command}` (process {pid}). Quit that one, or open another tab.",
    retryable=True,
)
CANNOT_LOCK = ErrorWording(
    "TAB_IN_USE", "The tab's lock file cannot be made: {detail}. Check that folder."
)
TAB_CRASHED = ErrorWording(
    "TAB_CRASHED", "The tab crashed, or the browser discarded it. Reload it.", retryable=True
)
TAB_RELOADED = ErrorWording(
    "TAB_RELOADED",
    "The tab was reloaded or left the conversation during the turn. "
    "If it has the whole answer, read it again from there.",
)
TAB_DIALOG = ErrorWording(
    "TAB_BLOCKED", "A dialog is open in the tab. Close it there.", retryable=True
)
PAGE_DIALOG = ErrorWording(
    "TAB_BLOCKED", "A dialog covers the page: “{text}”. Answer or close it in the tab."
)
THROTTLED = ErrorWording(
    "RATE_LIMITED",
    "The site is refusing requests for now (“{text}”); nothing was sent. "
    "Wait a few minutes, then look at the tab.",
)
TAB_HUNG = ErrorWording(
    "TAB_BLOCKED",
    "The tab does not answer. Close any dialog in it, or reload it.",
    retryable=True,
)
DID_NOT_LOAD = ErrorWording(
    "PAGE_NOT_LOADED",
    "The site did not load. Check the network and reload the tab.",
    retryable=True,
)
LOGIN_EXPIRED = ErrorWording(
    "LOGIN_REQUIRED",
    "The login has expired. Log in in the tab; to go on as a guest, pick the tab again.",
)
LOGIN_REFUSED = ErrorWording(
    "LOGIN_REQUIRED", "The site no longer takes this login. Reload the tab, and log in there."
)
CHOICE_REQUIRED = ErrorWording(
    "CHOICE_REQUIRED", "The site wants a choice between two answers. Choose one in the tab."
)
CONVERSATION_GONE = ErrorWording(
    "CONVERSATION_GONE", "The site no longer shows the conversation at {url}. Start a new chat."
)
CONVERSATION_REFUSED = ErrorWording(
    "SITE_ERROR",
    "The site could not load the conversation (HTTP {status}); nothing was sent. Try again later.",
    retryable=True,
)
PLACE_UNKNOWN = ErrorWording(
    "PLACE_NOT_KEPT",
    "The bridge cannot tell which account or project {url} belongs to. "
    "Start the new chat in the tab; nothing was sent.",
)
NO_TEMPORARY_HERE = ErrorWording(
    "PLACE_NOT_KEPT",
    "The bridge knows no temporary chat inside {url}. "
    "Open one in the tab, or go to the site's usual start page; nothing was sent.",
)
TEMPORARY_NOT_KEPT = ErrorWording(
    "PLACE_NOT_KEPT",
    "The tab is in a temporary chat, and a new chat would be a saved one. "
    "Start the new chat in the tab; nothing was sent.",
)
PLACE_NOT_KEPT = ErrorWording(
    "PLACE_NOT_KEPT",
    "The new chat was to start at {wanted}, but the site went to {url}. "
    "Start the new chat in the tab; nothing was sent.",
)

COMPOSER_NOT_FOUND = ErrorWording(
    "INJECTION_FAILED",
    "The page shows no message box that the bridge knows. Run `dual-bridge doctor`.",
)
ATTACHMENT_WAITING = ErrorWording(
    "INJECTION_FAILED",
    "The site's message box holds an attachment. Send or remove it in the tab; nothing was sent.",
)
TOOL_NOT_KEPT = ErrorWording(
    "INJECTION_FAILED",
    "The site's editor dropped the tool that you picked; nothing was sent. "
    "Pick it again and send from the tab, or send without it.",
)
STILL_ANSWERING = ErrorWording(
    "INJECTION_FAILED",
    "The page is still answering. Wait, or stop it in the tab; nothing was sent.",
    retryable=True,
)
PERSON_TYPING = ErrorWording(
    "INJECTION_FAILED",
    "The tab was used while the prompt was being filled in, so the bridge did not send it. "
    "Look at the tab before you send again.",
)
SEND_NOT_READY = ErrorWording(
    "INJECTION_FAILED",
    "The Send button did not become ready; nothing was sent. Run `dual-bridge doctor`.",
    retryable=True,
)
TAB_TOO_SLOW = ErrorWording(
    "INJECTION_FAILED",
    "The tab did not take the prompt in time; nothing was sent. Look at the tab, then send again.",
    retryable=True,
)
TEXT_NOT_TAKEN = ErrorWording(
    "INJECTION_FAILED",
    "The site's editor did not keep the text as given; nothing was sent. Run `dual-bridge doctor`.",
    retryable=True,
)
CHECK_BEFORE_SEND = ErrorWording(
    "HUMAN_CHECK",
    "The site holds the prompt until you pass a human check in its tab. "
    "The page may then send it, so look there before you send again.",
)
NO_REQUEST = ErrorWording(
    "INJECTION_FAILED",
    "Send was pressed, but the site showed no sign of taking the prompt. "
    "Look at the tab before you send again.",
)

SILENT_TOO_LONG = ErrorWording(
    "GENERATION_TIMEOUT",
    "The site gave no sign of life for {seconds} s. Look at the tab; "
    "if it has the whole answer, read it again from there.",
)
TURN_TOO_LONG = ErrorWording(
    "GENERATION_TIMEOUT",
    "The answer took more than {seconds} s. Look at the tab, or raise `turn_s` under [timeouts].",
)
UNCONFIRMED = ErrorWording(
    "UNCONFIRMED",
    "The page gives no proof that this answer is whole. Compare it with the tab, then accept it.",
)
NO_ANSWER_SHOWN = ErrorWording(
    "STREAM_PARSE_ERROR",
    "The answer could be read neither from the stream nor from the page. Run `dual-bridge doctor`.",
)
FRAME_LOST = ErrorWording(
    "STREAM_PARSE_ERROR",
    "The bridge lost a part of the site's reply, and the page could not stand in. "
    "Read the answer in the tab; the log has the cause.",
)
NOT_IN_TAB = ErrorWording(
    "ANSWER_NOT_FOUND",
    "The tab shows no answer to this prompt. Open its conversation there, and try again.",
)
ANSWER_TOO_LONG = ErrorWording(
    "STREAM_PARSE_ERROR",
    "The page's answer is longer than {limit} characters. Copy it from the tab.",
)
PAGE_SHOWS_ERROR = ErrorWording("SITE_ERROR", "The site says: {detail} Look at the tab.")
