"""The unsent input, kept across restarts."""

import threading
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from dual_bridge.config.atomic import write_failed, write_private
from dual_bridge.config.config import Config
from dual_bridge.core.errors import terminal as errors
from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.plain import well_formed


class Draft(Frozen):
    version: Literal[1] = 1
    text: str = ""
    files: tuple[str, ...] = ()


class DraftFile:
    def __init__(self, config: Config, name: str = "draft") -> None:
        private = config.demo or not config.settings.history.enabled
        self._path: Path | None = None if private else config.paths.data_dir / f"{name}.json"
        self._lock = threading.Lock()
        self._stored = self._latest = Draft()

    def load(self) -> Draft:
        """A file that cannot be read is reported, and from then on left alone."""
        path = self._path
        try:
            if path and path.exists():
                self._stored = self._latest = Draft.model_validate_json(path.read_bytes())
        except (OSError, ValidationError) as error:
            self._path = None
            raise BridgeError(errors.DRAFT_UNREADABLE(file=str(path))) from error
        return self._stored

    def note(self, text: str, files: list[Path]) -> None:
        names = tuple(well_formed(str(file.absolute())) for file in files)
        self._latest = Draft(text=well_formed(text), files=names)

    def save(self) -> None:
        """Write what was last noted. Blocks; any thread."""
        with self._lock:
            draft = self._latest
            if self._path is None or draft == self._stored:
                return
            if draft.text or draft.files:
                write_private(self._path, draft.model_dump_json())
            else:
                try:
                    self._path.unlink(missing_ok=True)
                except OSError as error:
                    raise write_failed(self._path, error) from error
            self._stored = draft
