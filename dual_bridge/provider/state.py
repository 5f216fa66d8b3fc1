"""serve-state.json: which conversation on a site holds which transcript.

An entry is taken out before a send and put back only for a completed answer, so neither a failure
nor a crash can leave one that says less than the site has seen. Every call blocks.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Literal

from pydantic import Field

from dual_bridge.config.atomic import editing
from dual_bridge.config.paths import Paths
from dual_bridge.core.errors import serve as errors
from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import BridgeError
from dual_bridge.sites.profile import Profile, WebUrl

VERSION = 1
MAX_ENTRIES = 1000


class Entry(Frozen):
    """`tools` is the digest of the tools that the conversation was taught."""

    digest: str = Field(pattern="^[0-9a-f]{64}$")
    url: WebUrl
    tools: str | None = None


class _File(Frozen):
    version: Literal[1]
    conversations: list[Entry]  # oldest first


def _text_of(entries: list[Entry]) -> str:
    content = _File(version=1, conversations=entries)
    return content.model_dump_json(indent=1, exclude_none=True) + "\n"


class State:
    def __init__(self, paths: Paths) -> None:
        self.path = paths.data_dir / "serve-state.json"

    def read(self) -> list[Entry]:
        name = str(self.path)
        try:
            content = json.loads(self.path.read_bytes())
            version = content.get("version") if isinstance(content, dict) else None
            if isinstance(version, int) and version > VERSION:
                raise BridgeError(errors.STATE_TOO_NEW(path=name))
            return _File.model_validate(content).conversations
        except FileNotFoundError:
            return []
        except OSError as error:
            raise self._unusable(error) from error
        except (ValueError, RecursionError) as error:
            raise BridgeError(errors.STATE_DAMAGED(path=name)) from error

    def find(self, lengths: Mapping[str, int], profile: Profile) -> Entry | None:
        """The entry of the longest of these transcripts; among equals, the newest."""
        entries = [
            entry
            for entry in reversed(self.read())
            if entry.digest in lengths and profile.lasting_url(entry.url) == entry.url
        ]
        return max(entries, key=lambda entry: lengths[entry.digest], default=None)

    def take(self, url: str) -> Entry | None:
        """Forget a conversation. None if another `serve` has just taken it."""
        with self._editing() as entries:
            taken = next((entry for entry in entries if entry.url == url), None)
            entries[:] = [entry for entry in entries if entry.url != url]
        return taken

    def put(self, new: Entry) -> None:
        with self._editing() as entries:
            entries[:] = [*(entry for entry in entries if entry.url != new.url), new][-MAX_ENTRIES:]

    @contextmanager
    def _editing(self) -> Iterator[list[Entry]]:
        try:
            with editing(self.path, self.read, _text_of) as entries:
                yield entries
        except OSError as error:
            raise self._unusable(error) from error

    def _unusable(self, error: OSError) -> BridgeError:
        reason = error.strerror or type(error).__name__
        return BridgeError(errors.STATE_UNUSABLE(path=str(self.path), reason=reason))
