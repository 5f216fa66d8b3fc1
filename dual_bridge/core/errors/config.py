"""Settings, options and the files that people supply."""

from dual_bridge.core.phrase import ErrorWording

BAD_TOML = ErrorWording("BAD_CONFIG", "{file} is not valid TOML: {reason}. Correct that line.")
BAD_BACKSLASH = ErrorWording(
    "BAD_CONFIG",
    "{file} is not valid TOML: {reason}. Put a value with backslashes in single quotes.",
)
BAD_PASTED = ErrorWording(
    "BAD_CONFIG",
    "{file} is not valid TOML: {reason}. That is a {character}; type a plain space or quote.",
)
BAD_VALUE = ErrorWording("BAD_CONFIG", "{file}: {key} cannot be {value}. Use {valid}.")
MISSING_KEY = ErrorWording("BAD_CONFIG", "{file}: {key} is missing. Set it to {valid}.")
UNKNOWN_KEY = ErrorWording("BAD_CONFIG", "{file}: there is no setting {key}. Use one of: {known}.")
MISSPELT_KEY = ErrorWording("BAD_CONFIG", "{file}: there is no setting {key}. Did you mean {near}?")
NOT_A_TABLE = ErrorWording(
    "BAD_CONFIG", "{file}: {key} takes no value of its own. Write [{key}] with its keys below it."
)
SECRET_IN_FILE = ErrorWording(
    "BAD_CONFIG",
    "{file}: there is no setting {key}. Remove it, and store the key with `dual-bridge key set`.",
)
REPEATED_KEY = ErrorWording("BAD_CONFIG", "{file}: {key} is set twice. Remove one.")
BAD_NAME = ErrorWording(
    "BAD_CONFIG",
    "{file}: {key} is not a usable name. Use letters, digits, - and _, such as my-chat.",
)
MISSPELT_SITE = ErrorWording(
    "BAD_CONFIG",
    "{file}: there is no site {name}. Did you mean {near}? A new site needs a url.",
)
NO_DECODER = ErrorWording(
    "BAD_CONFIG", '{file}: {key} cannot be "network" for a site of your own. Use "dom".'
)
NAME_TAKEN = ErrorWording(
    "BAD_CONFIG", "{file}: {name} names both a site and an API endpoint. Rename one."
)
UNKNOWN_WINDOW = ErrorWording(
    "UNKNOWN_SITE", "{where}: there is no site or API endpoint {name}. Use one of: {known}."
)
WINDOW_COUNT = ErrorWording(
    "BAD_USAGE", "{where}: give from {least} to {most} names, such as qwen,chatgpt."
)
WINDOW_COUNT_EXACT = ErrorWording("BAD_USAGE", "{where}: give {count} names, such as qwen,chatgpt.")
BAD_OPTION = ErrorWording("BAD_USAGE", "{key} cannot be {value}. Use {valid}.")
DEMO_WITH_CDP = ErrorWording(
    "BAD_USAGE", "--demo starts a browser of its own. Leave out --cdp or --demo."
)

FILE_NOT_FOUND = ErrorWording("BAD_FILE", "There is no file {file}. Check the path.")
FILE_IS_FOLDER = ErrorWording("BAD_FILE", "{file} is a folder. Name a file.")
FILE_UNREADABLE = ErrorWording(
    "BAD_FILE", "{file} cannot be read: {reason}. Check its path and permissions."
)
FILE_NOT_TEXT = ErrorWording(
    "BAD_FILE",
    "{file} is not text: it holds binary data, or has an unknown encoding. "
    "Save it as UTF-8 text, or name its encoding with --encoding.",
)
FILE_DAMAGED = ErrorWording(
    "BAD_FILE",
    "{file} is {encoding} with broken bytes in line {line}. "
    "Save it again as UTF-8, or name its encoding with --encoding.",
)
UNKNOWN_ENCODING = ErrorWording(
    "BAD_USAGE", "There is no encoding {name}. Use a name such as utf-16le, cp1251 or gbk."
)
FILE_TOO_LARGE = ErrorWording(
    "BAD_FILE", "{file} is over the limit of {limit} bytes. Use a part of it."
)
WRITE_FAILED = ErrorWording(
    "WRITE_FAILED", "{file} cannot be written: {reason}. Check the folder and its free space."
)
UNEDITABLE = ErrorWording(
    "WRITE_FAILED", "{key} does not fit the way {file} is laid out. Set it there yourself."
)
SETTINGS_BUSY = ErrorWording(
    "WRITE_FAILED", "Another dual-bridge is writing {file}. Try again.", retryable=True
)
