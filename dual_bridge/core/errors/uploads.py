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
