"""What a person should know of the files that they supplied."""

from dual_bridge.core.phrase import NoteWording

READ_AS = NoteWording(
    "ENCODING_GUESSED",
    "{file} is not Unicode, and was read as {encoding}. "
    "If that is wrong, save it as UTF-8 or use --encoding.",
)
READ_UNMARKED = NoteWording(
    "ENCODING_GUESSED",
    "{file} has no byte order mark, and was read as {encoding}. "
    "If that is wrong, save it as UTF-8 or use --encoding.",
)
SKIPPED_BINARY = NoteWording("FILES_SKIPPED", "Skipped, as not text: {files}.")
SKIPPED_SECRET = NoteWording("FILES_SKIPPED", "Skipped, as likely secrets: {files}.")
SKIPPED_LINK = NoteWording(
    "FILES_SKIPPED", "Skipped, as links to folders or out of the folder: {files}."
)
SKIPPED_LARGE = NoteWording("FILES_SKIPPED", "Skipped, as too large to be text: {files}.")
SKIPPED_UNREADABLE = NoteWording("FILES_SKIPPED", "Skipped, as unreadable: {files}.")
CONTEXT_UPLOADED = NoteWording(
    "CONTEXT_UPLOADED",
    "The files are too long for the message box of {site}, so they go as one upload, {name}.",
)
PIPE_NOT_SENT = NoteWording(
    "PIPE_NOT_SENT", "Standard input was not sent. To send it too, put - after the text."
)
