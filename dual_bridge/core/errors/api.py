"""What an API endpoint can answer in place of an answer. `detail` is the endpoint's own text."""

from dual_bridge.core.phrase import ErrorWording

UNREACHABLE = ErrorWording(
    "API_UNREACHABLE",
    "{origin} could not be reached, so nothing was sent. "
    "Start the server, or check base_url and the network.",
    retryable=True,
)
BAD_CERTIFICATE = ErrorWording(
    "API_UNREACHABLE",
    "A secure connection to {origin} failed, so nothing was sent. "
    "Check base_url, and that its certificate is trusted here.",
)
BAD_PROXY = ErrorWording(
    "API_UNREACHABLE",
    "The proxy or certificate variables cannot be used for {origin}. "
    "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE.",
)
REDIRECTED = ErrorWording(
    "SITE_ERROR",
    "{origin} redirects to another address, and redirects are not followed. "
    "Set base_url to the final address.",
)
NOT_AN_API = ErrorWording(
    "SITE_ERROR",
    "The server at {url} is not an OpenAI-compatible API. Check base_url: most end in /v1.",
)
KEY_REFUSED = ErrorWording(
    "LOGIN_REQUIRED",
    "{title} needs a valid API key. Enter one in the settings or run `dual-bridge key set {name}`.",
)
KEY_REFUSED_IN_REGION = ErrorWording(
    "LOGIN_REQUIRED",
    "{title} refused the key, which works only in its own region and plan. "
    "Check `region`, then run `dual-bridge key set {name}`.",
)
NO_CREDIT = ErrorWording(
    "RATE_LIMITED",
    "The account at {title} is out of credit or over its spending limit ({detail}). "
    "See its billing page, then send again.",
)
RATE_LIMITED = ErrorWording(
    "RATE_LIMITED", "{title} is limiting requests ({detail}). Wait, then send again.", True
)
RATE_LIMITED_FOR = ErrorWording(
    "RATE_LIMITED",
    "{title} is limiting requests ({detail}). Send again in {seconds} s.",
    retryable=True,
)
CONTEXT_FULL = ErrorWording(
    "PROMPT_TOO_LONG",
    "The conversation is too long for the model ({detail}). "
    "Start a new one, or shorten the message.",
)
BLOCKED = ErrorWording(
    "CONTENT_BLOCKED", "{title} refused the message or its answer ({detail}). Reword the message."
)
NO_SUCH_MODEL = ErrorWording(
    "SITE_ERROR",
    "{title} has no such model or address ({detail}). "
    "Check `model` and base_url under [apis.{name}].",
)
CHOOSE_MODEL = ErrorWording(
    "BAD_SETTING",
    "No model is chosen for {title}. Set `model` in the settings or under [apis.{name}]; "
    "it offers {models}.",
)
NAME_MODEL = ErrorWording(
    "BAD_SETTING",
    "No model is chosen for {title}, and it lists none. "
    "Set `model` in the settings or under [apis.{name}].",
)
REFUSED = ErrorWording(
    "SITE_ERROR", "{title} refused the request ({detail}). Check the settings of [apis.{name}]."
)
SERVER_FAILED = ErrorWording(
    "SITE_ERROR", "{title} reported an error ({detail}). Send again later.", retryable=True
)
NO_REPLY = ErrorWording(
    "STREAM_CUT",
    "{title} closed the connection without a reply, and may have received the request. "
    "Check the server before you send again.",
)
STREAM_CUT = ErrorWording(
    "STREAM_CUT", "The answer from {title} was cut off before its end. Send again if you need it."
)
CUT_AT_LENGTH = ErrorWording(
    "STREAM_CUT",
    "The answer was cut at the model's length limit. "
    "Ask it to continue, or raise max_tokens under [apis.{name}].",
)
ODD_ENDING = ErrorWording(
    "STREAM_CUT",
    "The model stopped before the end of an answer ({detail}). Send again, or try another model.",
)
EMPTY_RESPONSE = ErrorWording(
    "EMPTY_RESPONSE", "The model ended the turn without an answer. Send again.", retryable=True
)
UNREADABLE = ErrorWording(
    "STREAM_PARSE_ERROR",
    "{title} sent something that is not an OpenAI-compatible answer. Check the server's log.",
)
TOO_LARGE = ErrorWording(
    "STREAM_PARSE_ERROR",
    "{title} sent an answer that is too large. Set max_tokens under [apis.{name}].",
)
SILENT = ErrorWording(
    "GENERATION_TIMEOUT",
    "{title} sent nothing for {seconds} s. "
    "Check the server, or raise generation_s under [timeouts].",
)
TOO_SLOW = ErrorWording(
    "GENERATION_TIMEOUT",
    "The answer took more than {seconds} s. Ask for less, or raise turn_s under [timeouts].",
)
NO_MODEL_LIST = ErrorWording(
    "API_UNREACHABLE",
    "{title} did not finish its list of models. Try again, or type the model's name.",
    retryable=True,
)
