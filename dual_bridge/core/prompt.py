"""A prompt: the text, files and options of one message."""

from typing import Self

from dual_bridge.core.model import Frozen


class FileInfo(Frozen):
    """What the history keeps of a file."""

    name: str
    size: int
    sha256: str


class Attachment(FileInfo):
    """A file to upload. It is read from `path`, which is absolute, when its turn is sent."""

    path: str
    media_type: str


class Options(Frozen):
    """What the chat is set to before the send. An option that is not given is left as it is."""

    model: str | None = None
    effort: str | None = None
    search: bool | None = None
    temporary: bool | None = None

    @property
    def for_any_site(self) -> "Options":
        """What still holds after a move to another site."""
        return Options(temporary=self.temporary)

    def over(self, defaults: "Options") -> "Options":
        """These, with each that is not given taken from `defaults`."""
        return defaults.model_copy(update=self.model_dump(exclude_none=True))


class Prompt(Frozen):
    """`text` is all that is typed into the chat. Its `context` is the `text_files`, quoted."""

    text: str
    attachments: tuple[Attachment, ...] = ()
    options: Options = Options()
    text_files: tuple[FileInfo, ...] = ()
    context_span: tuple[int, int] = (0, 0)

    @property
    def context(self) -> str:
        return self.text[slice(*self.context_span)]

    @property
    def without_context(self) -> str:
        start, end = self.context_span
        return (self.text[:start] + self.text[end:]).strip() if end else self.text

    def with_defaults(self, options: Options) -> Self:
        return self.model_copy(update={"options": self.options.over(options)})

    def with_text(self, text: str) -> Self:
        """The same files and options with another text, such as a recipe's filled-in step."""
        start = text.find(self.context) if self.context else -1
        files = self.text_files if start >= 0 else ()
        span = (start, start + len(self.context)) if start >= 0 else (0, 0)
        return self.model_copy(update={"text": text, "text_files": files, "context_span": span})
