"""A prompt: the text, files and options of one message."""

from dual_bridge.core.model import Frozen


class Attachment(Frozen):
    """A file to upload. It is read from `path`, which is absolute, when its turn is sent."""

    name: str
    path: str
    size: int
    sha256: str
    media_type: str


class Options(Frozen):
    """What the chat is set to before the send. An option that is not given is left as it is."""

    model: str | None = None
    effort: str | None = None
    search: bool | None = None
    temporary: bool | None = None


class Prompt(Frozen):
    text: str
    attachments: tuple[Attachment, ...] = ()
    options: Options = Options()
