"""An output that can no longer be written."""

import errno
import os
import sys
from typing import TextIO

from dual_bridge.core.errors import config as errors
from dual_bridge.core.phrase import Problem
from dual_bridge.i18n import _

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_closed_pipe(error: OSError) -> bool:
    """Windows calls a write to one an invalid argument, as it does a file's impossible name."""
    invalid = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return invalid or isinstance(error, BrokenPipeError)


def give_up_on(stream: TextIO, error: OSError) -> Problem | None:
    """Discard what is still written to it. A reader that has left is no problem; a full disk is."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if error.errno in NO_ROOM:
        return errors.WRITE_FAILED(file=_("The output"), reason=str(error.strerror))
    return None
