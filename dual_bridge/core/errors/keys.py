"""API endpoints and their keys. No wording here is ever given a key."""

from dual_bridge.core.phrase import ErrorWording

UNKNOWN_ENDPOINT = ErrorWording(
    "BAD_SETTING",
    "There is no API endpoint of that name. Choose one of {known}, "
    "or add [apis.NAME] with a base_url to config.toml.",
)
NO_BASE_URL = ErrorWording(
    "BAD_SETTING",
    "[apis.{name}] has no address. "
    'Add one to config.toml, such as base_url = "http://127.0.0.1:8000/v1".',
)
BAD_BASE_URL = ErrorWording(
    "BAD_SETTING",
    "The base_url of [apis.{name}] must be an http or https address with no password or query. "
    'Write it like "http://127.0.0.1:8000/v1", and give a key with `dual-bridge key set {name}`.',
)
UNKNOWN_REGION = ErrorWording(
    "BAD_SETTING", "{region} is not a region of {title}. Set `region` to one of {known}."
)
BAD_WORKSPACE = ErrorWording(
    "BAD_SETTING",
    "The workspace id of [apis.{name}] may hold only letters, digits and hyphens. "
    "Copy it from the {title} console.",
)
WORKSPACE_NEEDED = ErrorWording(
    "BAD_SETTING",
    "The region {region} is reached only through a workspace. "
    "Set `workspace` under [apis.{name}] to its id.",
)
BAD_KEY_VARIABLE = ErrorWording(
    "BAD_SETTING",
    "key_env of [apis.{name}] must name an environment variable, such as MY_API_KEY. "
    "Give the key itself with `dual-bridge key set {name}`.",
)
KEY_MISSING = ErrorWording(
    "LOGIN_REQUIRED",
    "{title} needs an API key. Enter it in the settings, run `dual-bridge key set {name}`, "
    "or set {variable}.",
)
KEY_FOR_ANOTHER_ORIGIN = ErrorWording(
    "KEY_WITHHELD",
    "The key of {name} belongs to {bound}, so it is not sent to {origin}. Give that address "
    "its own with `dual-bridge key set {name}`, or run `dual-bridge key remove {name}`.",
)
VARIABLE_FOR_ANOTHER_ORIGIN = ErrorWording(
    "KEY_WITHHELD",
    "The key in {variable} belongs to {bound}, so it is not sent to {origin}. If it now holds "
    "the key of that address, run `dual-bridge key remove {name}` to let it be used there.",
)
VARIABLE_PAIRED_ELSEWHERE = ErrorWording(
    "KEY_WITHHELD",
    "{url_variable} names another address, so the key in {variable} is not sent to {origin}. "
    "Unset {url_variable}, or give a key with `dual-bridge key set {name}`.",
)
KEY_OVER_PLAIN_HTTP = ErrorWording(
    "KEY_WITHHELD",
    "A key would travel unencrypted to {origin}. Use https, or a tunnel to 127.0.0.1; "
    "an endpoint that needs no key works without one.",
)
BAD_KEY = ErrorWording(
    "BAD_KEY",
    "That is not an API key: a key is one word of Latin letters, digits and signs. Copy it again.",
)
KEY_AS_ARGUMENT = ErrorWording(
    "BAD_KEY",
    "A key on the command line stays in the shell's history, so it was not stored. "
    "Run `dual-bridge key set {name}` and paste it at the prompt, or pipe it in.",
)
BAD_KEY_IN_VARIABLE = ErrorWording(
    "BAD_KEY",
    "{variable} does not hold an API key: a key is one word of Latin letters, digits and signs. "
    "Set it again.",
)
KEYRING_REFUSED = ErrorWording(
    "KEY_STORE",
    "The system keyring refused ({kind}). Unlock it, then try again; "
    "or keep the key in a file with `dual-bridge key set ENDPOINT --no-keyring`.",
)
KEY_FILE_DAMAGED = ErrorWording(
    "KEY_STORE",
    "{path} is damaged, or was written by a newer dual-bridge. "
    "Move it away, then set the keys again.",
)
KEY_FILE_UNUSABLE = ErrorWording(
    "KEY_STORE", "{path} cannot be used: {reason}. Check the folder and its permissions."
)
