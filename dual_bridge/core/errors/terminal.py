"""The terminal, its keys and the programs that it hands over to."""

from dual_bridge.core.phrase import ErrorWording

NOT_A_TERMINAL = ErrorWording(
    "NOT_A_TERMINAL", "This screen needs a terminal. In a pipe or a script, use `dual-bridge ask`."
)
UNKNOWN_ACTION = ErrorWording(
    "BAD_CONFIG", '{file}: [keys] has no action "{action}". Use one of: {known}.'
)
UNKNOWN_KEY = ErrorWording(
    "BAD_CONFIG",
    '{file}: keys.{action} = "{key}" is not a key that a terminal can send. '
    'Write it like "f10", "ctrl+g" or "x".',
)
KEY_IS_TEXT = ErrorWording(
    "BAD_CONFIG",
    '{file}: keys.{action} = "{key}" is needed for typing. Use a key like "f10" or "ctrl+g".',
)
KEY_TAKEN = ErrorWording(
    "BAD_CONFIG",
    '{file}: keys.{action} and keys.{other} are both "{key}". Give one of them another key.',
)
EDITOR_FAILED = ErrorWording(
    "EDITOR_FAILED",
    "The editor `{editor}` failed ({reason}), so the text is unchanged. Check $VISUAL or $EDITOR.",
)
DRAFT_UNREADABLE = ErrorWording(
    "DRAFT_UNREADABLE",
    "{file} is damaged or from a newer release, so no draft is kept. Move that file away.",
)
FILE_EXISTS = ErrorWording("FILE_EXISTS", "{file} exists already. Give another name.")
NOT_A_NUMBER = ErrorWording("BAD_CONFIG", '{setting}: "{value}" is not a whole number. Fix it.')
CONSENT_DECLINED = ErrorWording(
    "CONSENT_REQUIRED", "Nothing was started. Answer y to let answers pass between the chats."
)
IN_WINDOW = ErrorWording("REFUSED", "Window {window}: {problem}")
NO_KEYS_IN_DEMO = ErrorWording(
    "DEMO", "The demo leaves your keys alone. Start without --demo to set one."
)
NO_MATCH = ErrorWording("NO_MATCH", "Nothing matches. Try fewer words.")
UPLOAD_IN_NOTE = ErrorWording(
    "REFUSED", "A note is text only. Remove {file}, or send it as a message of its own."
)
