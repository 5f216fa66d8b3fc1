"""A conversation as the `messages` of a request, with its images and PDFs inline."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path

from dual_bridge.config.textfile import reading
from dual_bridge.core.errors import uploads as errors
from dual_bridge.core.notes import uploads as notes
from dual_bridge.core.phrase import BridgeError, Note
from dual_bridge.core.plain import well_formed
from dual_bridge.core.prompt import Attachment, Prompt
from dual_bridge.core.turn import Exchange
from dual_bridge.core.uploads import is_image

Json = dict[str, object]


def messages_of(earlier: Sequence[Exchange], prompt: Prompt) -> tuple[list[Json], list[Note]]:
    """Blocks on the disk. The endpoint remembers nothing, so earlier files are sent again."""
    messages: list[Json] = []
    remarks = []
    for exchange in earlier:
        parts = []
        for file in exchange.attachments:
            try:
                parts.append(_part(file))
            except BridgeError:
                remarks.append(notes.EARLIER_FILE_GONE(name=file.name))
        messages.append(_user(exchange.prompt, parts))
        messages.append({"role": "assistant", "content": well_formed(exchange.text)})
    messages.append(_user(prompt.text, [_part(file) for file in prompt.attachments]))
    return messages, remarks


def _user(text: str, files: list[Json]) -> Json:
    """Many servers take only a string, so parts are used only where there are files."""
    text = well_formed(text)
    words = [{"type": "text", "text": text}] if text else []
    return {"role": "user", "content": [*files, *words] if files else text}


def _part(file: Attachment) -> Json:
    with reading(Path(file.path)) as opened:
        data = opened.read(file.size + 1)
    if hashlib.sha256(data).hexdigest() != file.sha256:
        raise BridgeError(errors.FILE_CHANGED(name=file.name))
    url = f"data:{file.media_type};base64,{base64.b64encode(data).decode()}"
    if is_image(file):
        return {"type": "image_url", "image_url": {"url": url}}
    return {"type": "file", "file": {"filename": well_formed(file.name), "file_data": url}}
