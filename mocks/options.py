"""How a mock site and its page behave, apart from what it answers."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # A change to these shows in full once the page is loaded again.
    access: Literal[
        "user",
        "guest",  # may chat; ChatGPT serves its logged-out page and protocol
        "logged-out",  # pages redirect to the site's login page
        "logged-out-elsewhere",  # likewise, on another origin
        "expired",  # the page looks logged in, and a turn gets 401
        "challenged",  # a human check, for the page and for a turn
    ] = "user"
    login_cookie: str | None = None  # without one of this name, pages redirect to the login page
    layout: Literal["classic", "shell"] = "classic"  # ChatGPT's
    transport: Literal["old", "new"] | None = None  # None is the site's usual one
    language: Literal["en", "ru", "zh"] = "en"
    editor: Literal["react", "prosemirror", "quill", "lexical"] | None = None  # None: the site's
    real_editors: bool = True  # where the server was given their bundles
    strict_csp: bool = False  # with Trusted Types
    service_worker: bool = False
    renamed: Literal["nothing", "composer", "page"] = "nothing"  # classes, ids and test ids
    stale_challenge: bool = False  # Qwen keeps the hidden frame of a passed check
    pickers: Literal["none", "working", "unheeded"] = "none"  # "unheeded": requests ignore them
    pending_s: float = 0  # how long ChatGPT's stand-in for the editor shows
    escape_markdown: bool = False  # ProseMirror escapes punctuation outside a literal span

    # These act at once.
    stream: Literal["usual", "unknown", "moved"] = "usual"  # another format, or another path
    overlay: Literal["none", "terms", "native", "unmarked", "throttle", "menu", "cookies"] = "none"
    history_status: int = 200  # of the request that loads a conversation
    places_gone: bool = False  # a project's or second account's page redirects to the usual one
    upload: Literal[
        "works",
        "fails",  # at the server
        "stalls",
        "refused",  # by the page, in an alert
        "dropped",  # the prompt leaves without its files
    ] = "works"
    upload_s: float = 0  # the server's time for a file
    chip_delay_s: float = 0  # how long the page looks idle after it was given a file
    chips: Literal["usual", "unknown", "nameless"] = "usual"
    compress: bool = True
    abort_after_end: bool = True  # on the sites whose page does so
    model: str | None = None
    swallow_clicks: int = 0  # so many sends, by click or by Enter, do nothing
    send_delay_s: float = 0  # before the animation frame that enables Send
    empty_slot: Literal["voice", "disabled"] = "voice"  # what an empty composer shows
    stop_delay_s: float = 0  # before Stop appears
    stop_lingers_s: float = 0
    temporary_url_s: float = 0  # the least time that a new chat's temporary URL shows
    keep_turns: int | None = None  # only so many stay in the page
    old_answers: Literal["kept", "remounted", "cloned"] = "kept"  # when the next turn begins
    done_marker: bool = True
