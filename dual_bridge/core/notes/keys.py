"""Where an API key is kept."""

from dual_bridge.core.phrase import NoteWording

IN_KEYRING = NoteWording("KEY_IN_KEYRING", "The key is in the system keyring, for {origin} only.")
IN_FILE = NoteWording(
    "KEY_IN_FILE",
    "The key is in no system keyring, but in {path}, "
    "a file that only its owner can read. It is for {origin} only.",
)
IN_ENVIRONMENT = NoteWording("KEY_IN_ENVIRONMENT", "The key is in {variable}, for {origin} only.")
NO_KEY = NoteWording("NO_KEY", "No key is set.")
KEY_MASKED = NoteWording("KEY_MASKED", "The answer quoted your API key, which was masked.")
