"""Remarks on the model, effort, search or temporary mode that a turn was sent with."""

from dual_bridge.core.phrase import NoteWording

OTHER_USED = NoteWording(
    "OPTION_NOT_USED", 'The {option} "{wanted}" was chosen, but the site used "{used}".'
)
SEARCH_OFF = NoteWording("OPTION_NOT_USED", "Search was chosen, but the prompt went without it.")
SEARCH_ON = NoteWording("OPTION_NOT_USED", "Search was turned off, but the prompt went with it.")
NOT_TEMPORARY = NoteWording(
    "OPTION_NOT_USED",
    "The page showed a temporary chat, but its request was for a saved one. "
    "Delete the chat on the site if it is there.",
)
NOT_COMPARABLE = NoteWording(
    "OPTION_UNPROVED",
    'The {option} "{wanted}" was chosen. The site reports "{used}", which may be its name for it.',
)
NOT_REPORTED = NoteWording(
    "OPTION_UNPROVED", "`{option}` was set, but neither the request nor the reply confirms it."
)
SAVED = NoteWording(
    "CHOICE_SAVED", "{title} saves this choice to your account, so it holds for later chats too."
)
LEFT_FOR_TEMPORARY = NoteWording(
    "NEW_TEMPORARY_CHAT", "The open conversation is a saved one, so this went to a temporary chat."
)
