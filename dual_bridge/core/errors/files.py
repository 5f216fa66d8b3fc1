"""The files, folders and globs that go with a prompt."""

from dual_bridge.core.phrase import ErrorWording

NO_MATCH = ErrorWording("BAD_FILE", "No file matches {pattern}. Check the pattern.")
EMPTY_PATH = ErrorWording(
    "BAD_FILE", "A file's name is empty. Check its variable; for the whole folder, write a dot."
)
NOTHING_LEFT = ErrorWording(
    "BAD_FILE",
    "{folder} has no file to send: it is empty, or all in it is ignored, excluded or skipped. "
    "Name a file outright to send it anyway.",
)
TOO_MANY_FILES = ErrorWording(
    "BAD_FILE", "{folder} takes the prompt past {limit} files. Name a part of it, or use --exclude."
)
BAD_GLOB = ErrorWording("BAD_USAGE", "{pattern} is not a valid pattern. Use one such as *.lock.")
OUTSIDE_ROOT = ErrorWording("BAD_FILE", "{file} is outside {root}. Name a file inside it.")
NOT_A_FILE = ErrorWording("BAD_FILE", "{file} is a pipe or a device. Name an ordinary file.")
LIKELY_SECRET = ErrorWording(
    "BAD_FILE", "{file} looks like a secret, and is not sent. Leave it out."
)
CONTEXT_OVER_OUR_LIMIT = ErrorWording(
    "PROMPT_TOO_LONG",
    "The files take the prompt past {limit} characters. The largest are {largest}. "
    "Name fewer, or use --exclude.",
)
CONTEXT_OVER_SITE_LIMIT = ErrorWording(
    "PROMPT_TOO_LONG",
    "With its files the message has {length} characters, and {site} takes at most {limit}. "
    "The largest are {largest}. Name fewer, or use --exclude.",
)
EMPTY_PIPE = ErrorWording(
    "EMPTY_PROMPT",
    "Standard input is empty, so nothing was sent. Check the command before the pipe.",
)
PIPE_TWICE = ErrorWording("BAD_USAGE", "Standard input can be read only once. Give - once.")
SECOND_TEXT = ErrorWording(
    "BAD_USAGE",
    "{text} is one argument too many. Put the message in quotes, and a pattern for --file too.",
)
BAD_MODEL = ErrorWording(
    "BAD_USAGE", "--model cannot be {value}. Give NAME once, or SITE=NAME once for each site."
)
