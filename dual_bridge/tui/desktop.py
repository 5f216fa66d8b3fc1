"""The person's own programs: the clipboard and the editor. Both calls block."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from dual_bridge.config.textfile import read_text
from dual_bridge.core.errors import terminal as errors
from dual_bridge.core.phrase import BridgeError


def copy_natively(text: str) -> None:
    """For terminals that ignore the copying escape, as macOS Terminal does."""
    # In a process of its own: pyperclip's helpers would write over the screen, and can hang.
    with suppress(OSError, subprocess.SubprocessError):
        subprocess.run(
            [sys.executable, "-P", "-m", "pyperclip", "--copy"],
            input=text.encode("utf-8", "replace"),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONIOENCODING": "utf-8", "LC_CTYPE": "UTF-8"},  # for pbcopy too
            timeout=5,
        )


def edited(text: str) -> str:
    windows = sys.platform == "win32"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    editor = editor or ("notepad" if windows else "vi")
    try:
        with tempfile.TemporaryDirectory(prefix="dual-bridge-") as folder:
            file = Path(folder, "message.md")
            file.write_text(text, "utf-8", "replace")
            program, *flags = shlex.split(editor.replace("\\", "\\\\") if windows else editor)
            status = subprocess.call([shutil.which(program) or program, *flags, str(file)])
            if status:
                raise BridgeError(errors.EDITOR_FAILED(editor=editor, reason=f"exit {status}"))
            return read_text(file).removesuffix("\n")
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise BridgeError(errors.EDITOR_FAILED(editor=editor, reason=reason)) from error
