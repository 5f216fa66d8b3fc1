"""Work that goes on without its terminal, stored conversations that go on, and batches."""

from dual_bridge.core.phrase import ErrorWording

STILL_RUNNING = ErrorWording(
    "STILL_RUNNING",
    "Conversation {id} is still being answered. Wait for it with `dual-bridge wait {id}`.",
    retryable=True,
)
NOT_DETACHED = ErrorWording(
    "NOT_DETACHED",
    "Conversation {id} is not running detached. Stop it in the program that started it.",
)
NO_STOP_YET = ErrorWording(
    "STILL_RUNNING",
    "The worker of {id} has not stopped within {seconds} s. It is still asked to; look at its tab.",
)
WORKER_DIED = ErrorWording(
    "WORKER_DIED",
    "The worker of {id} died before it finished. Nothing is sent again; "
    "what the site has answered is read from its conversation.",
)
WORKER_DID_NOT_START = ErrorWording(
    "WORKER_DIED", "The worker did not start, and nothing was sent. Try without --detach."
)
DETACH_NEEDS_HISTORY = ErrorWording(
    "BAD_USAGE",
    "--detach keeps its result in the history. Leave out --no-history and --demo, "
    "and turn history.enabled on.",
)
NOT_TOGETHER = ErrorWording("BAD_USAGE", "{one} and {other} do not go together. Leave out one.")
NO_ADDRESS = ErrorWording(
    "CONVERSATION_GONE",
    "Conversation {id} has no address on {site}: it was a temporary or a guest's chat. "
    "Start a new one.",
)
CLOSED = ErrorWording("BAD_USAGE", "This bridge or session is closed. Open a new one.")

BAD_LINE = ErrorWording("BAD_BATCH", "{file}, line {line}: {reason} Nothing was sent.")
EMPTY_BATCH = ErrorWording("BAD_BATCH", "{file} holds no prompt. Write one on each line.")
FOREIGN_OUTPUT = ErrorWording(
    "BAD_BATCH",
    "{file}, line {line}, is not a result of `batch`. Name another file with --output.",
)
OUTPUT_NOT_A_FILE = ErrorWording(
    "BAD_USAGE",
    "--output cannot be {file}. Name a file, such as answers.jsonl: "
    "it also records what has been sent.",
)
BATCH_RUNNING = ErrorWording(
    "STILL_RUNNING", "Another batch is writing {file}. Wait until it ends.", retryable=True
)
