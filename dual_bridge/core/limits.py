"""Hard limits, all far above real use. Past one, the bridge refuses; none is a setting."""

RELAY_HARD_CAP = 100
MAX_PROMPT_CHARS = 1_000_000
MAX_ANSWER_CHARS = 8_000_000
MAX_FRAME_BYTES = 16 * 1024 * 1024
MAX_NESTING = 64
MAX_CDP_MESSAGE_BYTES = 128 * 1024 * 1024
MAX_WINDOWS = 10
MAX_SPEAKERS = 8
FEWEST_MEMBERS = 2  # of a council or a discussion
MAX_CONTEXT_FILES = 10_000
