"""What `serve` tells a calling program, and the person who starts it.

Some clients resend whenever an error's text has "rate limit", "timed out", "timeout", "connection"
or "network" in it. So a caller is told of a failed turn only in the words of `TURN_FAILURES`.
"""

from dual_bridge.core.phrase import ErrorWording

PORT_TAKEN = ErrorWording(
    "PORT_TAKEN", "Port {port} on 127.0.0.1 cannot be used: {reason}. Choose another with --port."
)
STATE_DAMAGED = ErrorWording(
    "STATE_DAMAGED",
    "{path} is damaged, so no caller can be matched to its conversation. "
    "Move it away; each caller then gets a new conversation with its history.",
)
STATE_TOO_NEW = ErrorWording(
    "STATE_DAMAGED", "{path} was written by a newer dual-bridge. Update, or move the file away."
)
STATE_UNUSABLE = ErrorWording(
    "STATE_DAMAGED", "{path} cannot be used: {reason}. Check the folder and its permissions."
)
BAD_TOKEN = ErrorWording(
    "BAD_SETTING",
    "{where} has no valid token: use Latin letters, digits and punctuation, with no spaces. "
    "Set it again, or remove it to generate a new one.",
)
NOT_A_SITE = ErrorWording(
    "BAD_SETTING", "{name} is an API endpoint, and serve offers sites only. Call that API directly."
)

FOREIGN_HOST = ErrorWording(
    "foreign_host",
    "This server accepts only the host 127.0.0.1:{port}. "
    "Use that in the base URL, or add the name to allowed_hosts under [serve].",
)
BROWSER_ORIGIN = ErrorWording(
    "browser_origin",
    "This page may not call this server. "
    "Send no Origin header, or add it to allowed_origins under [serve].",
)
WRONG_TOKEN = ErrorWording(
    "invalid_api_key",
    "The bearer token is missing or wrong. Use the one from `dual-bridge serve --print-token`.",
)
BODY_TOO_LARGE = ErrorWording(
    "request_too_large",
    "The request is larger than {limit} bytes. Send less, or raise max_body_bytes under [serve].",
)
NO_SUCH_ROUTE = ErrorWording(
    "unknown_url",
    "This server offers GET /v1/models, and POST /v1/chat/completions, /v1/responses and "
    "/v1/messages. Use one of those.",
)
NOT_JSON = ErrorWording("invalid_json", "The body is not a JSON object. Send one, in UTF-8.")
BAD_FIELD = ErrorWording("invalid_value", "`{param}` is missing or invalid. See the API reference.")
NOTHING_TO_ANSWER = ErrorWording("invalid_value", "`{param}` has no text. Send a message.")
NO_SUCH_MODEL = ErrorWording("model_not_found", "There is no such `{param}`. Use one of {known}.")
NO_END_MARKER = ErrorWording(
    "model_not_found",
    "This `{param}` cannot confirm that an answer is complete. Set `done` under [sites.{site}].",
)
BAD_PART = ErrorWording(
    "unsupported_content", "`{param}` contains {kind}, which a web chat cannot take. Leave it out."
)
NOT_INLINE = ErrorWording(
    "unsupported_content",
    "`{param}` is a URL, and this server does not fetch URLs. Send the file inline, as base64.",
)
NOT_BASE64 = ErrorWording("invalid_value", "`{param}` is not valid base64. Encode the file again.")
NO_STATE = ErrorWording(
    "unsupported_parameter",
    "`{param}` asks for state that this server does not keep. "
    "Leave it out, and send the whole conversation with each request.",
)
NO_SUCH_TOOL = ErrorWording(
    "invalid_value", "`{param}` asks for a tool that the request does not offer. Add it to `tools`."
)
BAD_SCHEMA = ErrorWording(
    "invalid_value",
    "`{param}` is not a valid JSON Schema, or has a $ref that points outside it. Fix it.",
)
UNSUPPORTED = ErrorWording(
    "unsupported_parameter", "A web chat cannot do what `{param}` asks for. Leave it out."
)
SAMPLING = ErrorWording(
    "unsupported_parameter",
    "A web chat has no sampling options, so it cannot apply {names}. "
    "Leave those out, or start `dual-bridge serve` with --ignore-sampling.",
)
QUEUE_FULL = ErrorWording(
    "QUEUE_FULL",
    "Too many requests are waiting for this site; this one was not sent. Send it again later.",
    retryable=True,
)
CONTEXT_TOO_LONG = ErrorWording(
    "context_length_exceeded",
    "The messages exceed the context window of this site (context_length_exceeded). Shorten them.",
)

UNCONFIRMED = ErrorWording(
    "UNCONFIRMED", "The site never confirmed that its answer was complete. Check its tab."
)
NO_TEXT = ErrorWording("EMPTY_RESPONSE", "The site's answer had no text. Reword the message.")
BAD_TOOL_CALL = ErrorWording(
    "BAD_TOOL_CALL",
    "In three replies the model did not call the tools as the request asks. "
    "Reword the task, or use another model.",
)
BAD_OUTPUT = ErrorWording(
    "BAD_OUTPUT",
    "In three replies the model gave no JSON that fits the schema. "
    "Simplify the schema, or use another model.",
)
ABANDONED = ErrorWording(
    "STOPPED", "The answer was stopped by hand, or its caller left. Send the request again."
)
CLOSING = ErrorWording("INTERRUPTED", "`dual-bridge serve` was shut down. Start it again.")
OTHER_FAILURE = ErrorWording(
    "SITE_ERROR", "The site gave no complete answer. The terminal of `dual-bridge serve` says why."
)
TURN_FAILURES = {
    wording.code: wording
    for wording in (
        UNCONFIRMED,
        NO_TEXT,
        BAD_TOOL_CALL,
        BAD_OUTPUT,
        ABANDONED,
        CLOSING,
        OTHER_FAILURE,
        ErrorWording("STATE_DAMAGED", "serve-state.json cannot be used. Restart serve to see why."),
        ErrorWording("NO_BROWSER", "No browser was found. Start one with `dual-bridge chrome`."),
        ErrorWording("LOGIN_REQUIRED", "The site needs a login. Log in using the browser."),
        ErrorWording("HUMAN_CHECK", "The site asks for a human check. Pass it in the browser."),
        ErrorWording("RATE_LIMITED", "The site's usage cap is reached. Its tab says until when."),
        ErrorWording("CONTENT_BLOCKED", "The site refused the message or its answer. Reword it."),
        ErrorWording("STREAM_CUT", "The site's answer was cut off. Send the request again."),
        ErrorWording("GENERATION_TIMEOUT", "The site stopped responding. Check its tab."),
    )
}
