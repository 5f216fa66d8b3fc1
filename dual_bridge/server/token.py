"""The bearer token that callers must give."""

import os
import re
import secrets
from pathlib import Path

from dual_bridge.config.atomic import write_private
from dual_bridge.config.paths import Paths
from dual_bridge.config.textfile import read_text
from dual_bridge.core.errors import serve as errors
from dual_bridge.core.phrase import UsageError

VARIABLE = "DUAL_BRIDGE_TOKEN"


def token_file(paths: Paths) -> Path:
    return paths.data_dir / "serve-token"


def find_token(paths: Paths) -> tuple[str, str]:
    """The token, and where it is kept. One is made and stored if there is none."""
    token, where = os.environ.get(VARIABLE, "").strip(), VARIABLE
    if not token:
        path = token_file(paths)
        if not path.exists():
            write_private(path, f"db-{secrets.token_urlsafe(32)}\n")
        token, where = read_text(path).strip(), str(path)
    if not re.fullmatch(r"[\x21-\x7e]+", token):
        raise UsageError(errors.BAD_TOKEN(where=where))
    return token, where
