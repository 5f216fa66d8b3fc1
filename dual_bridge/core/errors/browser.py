"""Finding, starting and reaching the browser."""

from dual_bridge.core.phrase import ErrorWording

NO_BROWSER = ErrorWording(
    "NO_BROWSER",
    "No browser answers at {address}. Start one with `dual-bridge chrome`.",
    retryable=True,
)
NOT_DEVTOOLS = ErrorWording(
    "NO_BROWSER",
    "What answers at {address} is not a browser's debugging port. "
    "Give the right one with --cdp, or start one with `dual-bridge chrome`.",
)
BROWSER_LOST = ErrorWording(
    "NO_BROWSER",
    "The browser quit or dropped the connection. Start it again; the bridge reconnects by itself.",
    retryable=True,
)
NOT_YET_ALLOWED = ErrorWording(
    "NO_BROWSER", "Press Allow in Chrome. It is asking whether the bridge may connect."
)
NOT_ALLOWED = ErrorWording(
    "NO_BROWSER",
    "Chrome did not allow the connection. Try again, and press Allow in its dialog; or switch "
    "debugging off at chrome://inspect/#remote-debugging, and run `dual-bridge chrome`.",
)
WSL_NOT_MIRRORED = ErrorWording(
    "NO_BROWSER",
    "WSL cannot reach Windows' browser. In the file .wslconfig of your Windows user folder, put "
    "`networkingMode=mirrored` under [wsl2], and run `wsl --shutdown`; or install Chrome in WSL.",
)
BROWSER_NOT_INSTALLED = ErrorWording(
    "NO_BROWSER",
    "No Chrome, Chromium, Edge or Brave was found. Install one (Debian: `apt install chromium`, "
    "macOS: `brew install --cask google-chrome`), or set `path` under [browser] in config.toml.",
)
BAD_BROWSER_PATH = ErrorWording(
    "NO_BROWSER", "{path} is not a program. Give the browser's executable file."
)
BROWSER_DID_NOT_START = ErrorWording(
    "NO_BROWSER",
    "The browser did not open its debugging port: {detail} "
    "Close any window that it opened, and try again.",
)
BROWSER_TOO_OLD = ErrorWording(
    "BROWSER_TOO_OLD",
    "This browser is too old to stream an answer. Update it to Chrome 121 or later.",
)
BAD_CDP_ADDRESS = ErrorWording(
    "BAD_SETTING",
    "{value} is not a debugging address. Give a port such as 9222, or http://127.0.0.1:9222.",
)
REMOTE_BROWSER = ErrorWording(
    "NO_BROWSER", "A browser at {address} cannot be started from here. Start it on that machine."
)
UNKNOWN_CHAT = ErrorWording(
    "BAD_SETTING", "There is no site or API named {name}. Use one of: {known}."
)
