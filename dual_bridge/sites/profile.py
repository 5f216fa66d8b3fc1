"""What the bridge knows of a site's pages. Every key can be overridden in config.toml."""

import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from dual_bridge.core.model import Frozen
from dual_bridge.core.uploads import FileLimits
from dual_bridge.sites.control import Control, Selectors, one_or_many

_DEFAULT_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str | None:
    """The web origin of a URL, as a browser writes it; None for anything but http(s)."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not host:
        return None
    host = f"[{host}]" if ":" in host else host
    suffix = "" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}"
    return f"{parts.scheme}://{host}{suffix}"


def _web_url(url: str) -> str:
    if origin_of(url) is None:
        raise ValueError('an http or https address, such as "http://127.0.0.1:8001"')
    return url


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f'a regular expression, such as "/c/[0-9a-f-]+" ({error})') from error
    return text


def _rule(rule: tuple[str, str]) -> tuple[str, str]:
    try:
        re.sub(*rule, "")
    except (re.error, IndexError) as error:
        raise ValueError(f"a path that uses only its pattern's groups ({error})") from error
    return rule


WebUrl = Annotated[str, AfterValidator(_web_url)]
Pattern = Annotated[str, AfterValidator(_pattern)]
FillMethod = Literal["value", "paragraphs", "paste", "insert"]


class Profile(Frozen):
    name: str
    title: str = Field(description="The name shown on screen.")
    url: WebUrl = Field(description="Where a new chat starts. Its origin identifies the tab.")
    other_origins: Annotated[tuple[WebUrl, ...], one_or_many] = Field(
        (), description="More origins of the same site. Overriding `url` drops the shipped ones."
    )
    stream_origins: Annotated[tuple[WebUrl, ...], one_or_many] = Field(
        (), description="Other hosts to which the site's page sends its turns."
    )
    conversation_path: Pattern | None = Field(
        None, description="Matches the whole path of a conversation's lasting URL."
    )
    provisional_path: Pattern | None = Field(
        None, description="Matches the whole path that a new chat shows before its lasting one."
    )
    renames_new_chat: bool = Field(
        False, description="A new chat's first URL looks lasting, but the site may replace it once."
    )
    new_chat_paths: tuple[Annotated[tuple[Pattern, str], AfterValidator(_rule)], ...] = Field(
        (),
        description="Pairs of a pattern for a whole path, and the path where a new chat starts "
        "from there (`\\1` is the first group; empty is `url`). "
        "They keep the account, project, GPT or Gem.",
    )
    project_link: Selectors = Field(
        (), description="The link to the open conversation's project, where its URL names none."
    )
    temporary_url: str | None = Field(
        None,
        pattern=r"^/.",
        description="Where a temporary chat starts, such as `/?temporary-chat=true`.",
    )
    temporary: Selectors = Field((), description="Shown only in a temporary chat.")
    throttle: Selectors = Field((), description="A dialog that says: too many requests.")
    tool_pill: Selectors = Field((), description="A chosen tool, inside the message box.")
    login_path: Pattern | None = Field(
        None, description="Matches the start of a login page's path."
    )
    guests: bool = Field(False, description="Whether the site answers without a login.")
    opens_by_link: bool = Field(
        False,
        description="Whether the bridge's own tabs may arrive by a link, which is quicker. "
        "A link carries no `SameSite=Strict` login cookie.",
    )
    max_prompt_chars: int | None = Field(None, gt=0, description="The site's own limit.")
    api: str | None = Field(None, description="The API endpoint to offer in place of the tab.")
    evidence: str = Field("defined in config.toml", description="What the profile rests on.")

    file_input: Selectors = Field(
        (), description="The file input, hidden or not, or a button that opens a file chooser."
    )
    file_menu: Selectors = Field((), description="Opens the menu that holds `file_input`.")
    uploading: Selectors = Field((), description="Shown while a file is on its way.")
    remove_file: Selectors = Field(
        (), description="Takes a file out of the message box, if it is not labelled Remove."
    )
    upload_request: Pattern = Field(
        "^PUT |^POST [^?]*(upload|file)",
        description="Found in `METHOD URL` of each request that carries or processes a file.",
    )
    upload_done: Pattern | None = Field(
        None, description="Found in that line, a newline and the reply, once the site has the file."
    )
    upload_failed: Pattern | None = Field(
        None, description="Found there if the site refuses the file without an HTTP error."
    )
    file_types: Selectors = Field(
        ("*/*",), description="The files that the site takes: `.pdf`, `image/png`, `text/*`."
    )
    max_files: int | None = Field(None, gt=0, description="In one message.")
    max_file_mb: float = Field(50, gt=0, description="For one file.")
    max_image_mb: float | None = Field(None, gt=0, description="For one image, if that differs.")

    capture: Literal["network", "dom"] = Field(
        "dom", description="Read answers from the stream (needs a decoder), or from the page."
    )
    turn_requests: Selectors = Field(
        (), description="Path patterns (`*` is a wildcard) of the request that streams an answer."
    )

    fill: Annotated[tuple[FillMethod, ...], one_or_many] = Field(
        ("value", "paragraphs", "insert", "paste"),
        min_length=1,
        description="Ways to fill the composer, tried in order.",
    )
    literal_attribute: str | None = Field(
        None,
        pattern=r"^[a-z][a-z0-9-]*$",
        description="Marks a span whose text the editor sends without escaping it as Markdown.",
    )
    enter_sends: bool = Field(True, description="Whether Enter may stand in for a missing Send.")
    mouse_clicks: bool = Field(
        False, description="Whether Send and Stop need a mouse's events, and ignore a bare click."
    )
    paste_chars: int | None = Field(
        None, gt=0, description="Paste in pieces of this length, where a long paste becomes a file."
    )

    model_menu: tuple[Control, ...] = Field(
        (),
        description="Steps that pick the model. The first set that the page has is used.",
    )
    effort_menu: tuple[Control, ...] = Field((), description="Steps that pick the effort.")
    search_switch: tuple[Control, ...] = Field((), description="Steps that turn search on and off.")
    temporary_switch: tuple[Control, ...] = Field(
        (), description="Steps that make a new chat temporary, where no `temporary_url` does."
    )
    saves_choice: bool = Field(
        False, description="Whether the site saves a chosen model or effort to the account."
    )

    composer: Selectors = Field((), description="The message box.")
    send: Selectors = Field((), description="The Send button.")
    stop: Selectors = Field((), description="The Stop button.")
    ignore: Selectors = Field((), description="Decoys and voice buttons, and all inside them.")
    attachment: Selectors = Field((), description="A file waiting in the composer.")
    logged_out: Selectors = Field((), description="Shown only without a login.")
    challenge: Selectors = Field((), description="A human check.")
    choice: Selectors = Field((), description="The site waits for a choice between two answers.")

    prompt: Selectors = Field((), description="One message of the person's.")
    answer: Selectors = Field((), description="One message of the model's.")
    answer_text: Selectors = Field((), description="Its text, inside `answer`; else all of it.")
    reasoning: Selectors = Field((), description="Its reasoning, inside `answer`.")
    not_text: Selectors = Field((), description="Parts of a message that are not its text.")
    code_block: Selectors = Field((), description="A code block, together with its header.")
    inline_code: Selectors = Field((), description="Inline code that is not in a `code` element.")
    card: Selectors = Field((), description="A file or widget in an answer; a note names it.")
    generated_image: Selectors = Field((), description="The `img` of an image that a model made.")
    done: Selectors = Field(
        (), description="Marks an answer as finished: on it, inside it, or around it alone."
    )
    busy: Selectors = Field((), description="Marks the page as still answering.")
    answer_error: Selectors = Field((), description="An error shown in place of an answer.")
    quiet_s: float = Field(
        4.0, gt=0, description="With no `done`: how long an idle page counts as an unconfirmed end."
    )

    @property
    def origins(self) -> tuple[str, ...]:
        return tuple(filter(None, map(origin_of, (self.url, *self.other_origins))))

    @property
    def file_limits(self) -> FileLimits:
        return FileLimits(
            types=self.file_types if self.file_input else (),
            max_files=self.max_files,
            max_file_mb=self.max_file_mb,
            max_image_mb=self.max_image_mb,
        )

    def owns(self, url: str) -> bool:
        return origin_of(url) in self.origins

    def carries_turns(self, url: str) -> bool:
        """Whether a request of the site's tab may be looked at."""
        return self.owns(url) or origin_of(url) in map(origin_of, self.stream_origins)

    def lasting_url(self, url: str) -> str | None:
        """The address of the conversation at `url`; None for a new or still temporary one."""
        if not self.conversation_path or not self.owns(url):
            return None
        path = urlsplit(url).path.rstrip("/")
        return f"{origin_of(url)}{path}" if re.fullmatch(self.conversation_path, path) else None

    def is_login_page(self, url: str) -> bool:
        return bool(self.login_path and re.match(self.login_path, urlsplit(url).path))
