"""Files that a model wrote: their text goes into the answer, and a note names each."""

from pathlib import PurePosixPath

from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Note
from dual_bridge.core.plain import printable, well_formed
from dual_bridge.core.turn import Document
from dual_bridge.sites.markdown import fenced
from dual_bridge.sites.reading import Said

_NAME_CHARS = 120
_LANGUAGES = {"txt": "text", "md": "markdown", "py": "python", "js": "javascript"}


def file_name(path: str) -> str:
    name = " ".join(path.rstrip("/").rpartition("/")[2].replace("`", "").split())
    return printable(name[:_NAME_CHARS])


def file_in_tab(path: str) -> Note:
    """For a file whose text the stream does not hold."""
    name = file_name(path)
    return notes.FILE_IN_TAB(name=name) if name else notes.DOCUMENT()


def written_file(path: str, text: str | None, language: str = "") -> Said:
    """The file's name and its text in a fence; only a note if the text is not known."""
    name = file_name(path)
    if text is None:
        return Said(notes=(file_in_tab(path),))
    suffix = PurePosixPath(name).suffix[1:].lower()
    code = fenced(text.removesuffix("\n"), language or _LANGUAGES.get(suffix, suffix))
    documents = (Document(name=name, text=well_formed(text)),)
    if not name:
        return Said(code, documents=documents)
    return Said(
        f"`{name}`\n\n{code}", notes=(notes.FILE_IN_ANSWER(name=name),), documents=documents
    )
