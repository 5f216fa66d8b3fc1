"""An output that can no longer be written."""

import errno
import os
from typing import TextIO

from dual_bridge.core.errors import config as errors
from dual_bridge.core.phrase import Problem
from dual_bridge.i18n import _

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def give_up_on(stream: TextIO, error: OSError) -> Problem | None:
    """Discard what is still written to it. A reader that has left is no problem; a full disk is."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if error.errno in NO_ROOM:
        return errors.WRITE_FAILED(file=_("The output"), reason=str(error.strerror))
    return None
