"""Files that go with a prompt."""

from dual_bridge.core.phrase import ErrorWording

TAKES_NO_FILES = ErrorWording(
    "FILE_REFUSED",
    "{name} cannot go to {site}, whose profile has no `file_input`. Leave it out, or set that key.",
)
WRONG_TYPE = ErrorWording(
    "FILE_REFUSED", "{site} does not take {name}. It takes {types}. Convert it, or leave it out."
)
EMPTY_FILE = ErrorWording("FILE_REFUSED", "{name} is empty. Leave it out.")
TOO_LARGE = ErrorWording(
    "FILE_REFUSED", "{name} has {size} MB and {site} takes {limit}. Shrink it, or leave it out."
)
TOO_MANY = ErrorWording(
    "FILE_REFUSED", "{site} takes {limit} files in a message. Leave out {name} and those after it."
)
FILE_CHANGED = ErrorWording(
    "FILE_REFUSED", "{name} has changed since it was added; nothing was sent. Add it again."
)

NO_FILE_INPUT = ErrorWording(
    "UPLOAD_FAILED",
    "The page shows no file input for {name}; nothing was sent. "
    "See whether the tab offers uploads, and check the profile's `file_input`.",
)
BROWSER_CANNOT_READ = ErrorWording(
    "UPLOAD_FAILED",
    "The browser cannot read {name}; nothing was sent. "
    "If it runs in a sandbox or on another machine, put the file where it can.",
)
UPLOAD_REFUSED = ErrorWording(
    "UPLOAD_FAILED",
    "The site did not take {name}: {reason}. The prompt was not sent. Try the file in the tab.",
)
NOT_TAKEN = ErrorWording(
    "UPLOAD_FAILED",
    "The page never showed {name} in its message box, so the prompt was not sent. "
    "Try the file in the tab.",
)
STALLED = ErrorWording(
    "UPLOAD_FAILED",
    "The upload of {name} did not end within {seconds} s, so the prompt was not sent. "
    "Try again, or raise `upload_s` under [timeouts].",
)
FILE_LOST = ErrorWording(
    "UPLOAD_FAILED",
    "The page dropped a file that it had taken, so the prompt was not sent. Look at the tab.",
)
FILES_NOT_SENT = ErrorWording(
    "FILES_NOT_SENT",
    "The site sent the prompt with only {count} of its files ({names}), "
    "so the answer may not rest on them. Look at the tab before you send again.",
)
