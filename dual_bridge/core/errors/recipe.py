"""Recipes that are wrong, and runs that cannot go on."""

from dual_bridge.core.phrase import ErrorWording

UNKNOWN_RECIPE = ErrorWording("UNKNOWN_RECIPE", "There is no recipe {name}. Choose from: {names}.")
UNKNOWN_VARIABLE = ErrorWording(
    "BAD_VARIABLE", "The recipe {recipe} has no variable {name}. It has: {names}."
)
MISSING_VARIABLE = ErrorWording(
    "BAD_VARIABLE", "The recipe {recipe} needs a value for {name}. Give one: --var {name}=VALUE."
)
BAD_ROUNDS = ErrorWording(
    "BAD_VARIABLE", "{name} is {value}. Give a whole number of rounds, from 1 to {limit}."
)
BAD_ASSIGNMENT = ErrorWording("BAD_VARIABLE", "--var takes KEY=VALUE, not {value}.")
OVER_THE_LIMIT = ErrorWording(
    "OVER_THE_LIMIT",
    "This run needs {needed} forwards, and the limit is {limit}. "
    "Raise it with --max-iterations (at most 100), or ask for fewer rounds.",
)
RECIPE_RUNNING = ErrorWording("RECIPE_RUNNING", "A recipe is under way. Let it end, or press Stop.")
NO_TEXT = ErrorWording(
    "EMPTY_RESPONSE", "The answer to step {step} has no text to go on with. Retry its turn."
)
NEEDS_MEMBERS = ErrorWording(
    "BAD_USAGE", "The recipe {recipe} needs 2 to {most} chats. Name them with --sites."
)
TOO_FEW_MEMBERS = ErrorWording(
    "TOO_FEW_MEMBERS", "Fewer than two members of the council are left. {reason}"
)
NOTHING_TO_RESUME = ErrorWording(
    "NOTHING_TO_CARRY_ON", "Conversation {id} holds no unfinished recipe. Start a new run."
)
RECIPE_AND_TEXT = ErrorWording(
    "BAD_USAGE", "Give a recipe and a text, or else --carry-on ID. See `dual-bridge run --help`."
)

NEWER_FORMAT = ErrorWording(
    "BAD_RECIPE", "{file}: format {version} is newer than this release. Update dual-bridge."
)
UNKNOWN_KEY = ErrorWording(
    "BAD_RECIPE", "{file}, {where}: there is no key {key}. Use one of: {keys}."
)
MISSING_KEY = ErrorWording(
    "BAD_RECIPE", "{file}, {where}: {key} is missing. Add it, such as {example}."
)
BAD_VALUE = ErrorWording(
    "BAD_RECIPE", "{file}, {where}: {key} has a wrong value. Write it like this: {example}."
)
NAME_TAKEN = ErrorWording(
    "BAD_RECIPE", "{file}, {where}: the name {name} is taken. Choose another."
)
UNKNOWN_NAME = ErrorWording(
    "BAD_RECIPE", "{file}, {where}: {name} stands for nothing here. Use one of: {names}."
)
NOT_YET_KNOWN = ErrorWording(
    "BAD_RECIPE",
    "{file}, {where}: {name} has not been answered by then. "
    "Move the step, or give it a first_prompt for round 1.",
)
NOTHING_BESIDE = ErrorWording(
    "BAD_RECIPE",
    "{file}, {where}: it cannot run alongside the step before it. "
    "Both need windows of their own, and both must repeat or neither.",
)
BAD_REPEAT = ErrorWording(
    "BAD_RECIPE", "{file}, {where}: name steps that exist and follow one another, in order."
)
NOT_REPEATED = ErrorWording(
    "BAD_RECIPE", "{file}, {where}: {name} needs the step to be in [repeat]. Add it there."
)
TEXT_UNUSED = ErrorWording(
    "BAD_RECIPE", "{file}, {where}: no prompt holds {name}. Put it where the request belongs."
)
NO_SUCH_WINDOW = ErrorWording(
    "BAD_RECIPE", "{file}, {where}: there is no window {window}. Name more sites with --sites."
)
NOT_IN_COUNCIL = ErrorWording(
    "BAD_RECIPE", "{file}: a recipe with [council] cannot have {name}. Remove one of them."
)
