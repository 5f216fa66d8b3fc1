"""Keeping the images and files that a model made, and saying which could not be kept."""

from functools import partial
from pathlib import Path

import trio

from dual_bridge.chats.chat import Chat, Images, TabChat
from dual_bridge.config.attachments import temporary_attachment
from dual_bridge.config.saving import image_suffix, save_new
from dual_bridge.core.notes import answer as answer_notes
from dual_bridge.core.notes import generated as notes
from dual_bridge.core.phrase import BridgeError, Note
from dual_bridge.core.turn import Outcome, Turn

SHORT_WAIT_S = 5
_OURS = {notes.SAVED.code, notes.NOTHING_MADE.code, notes.UNFINISHED.code}
_IN_THE_TAB = {
    wording.template
    for wording in (answer_notes.FILE_IN_TAB, answer_notes.CARD_IN_TAB, answer_notes.DOCUMENT)
}


def notes_of(outcome: Outcome) -> list[Note]:
    return [note for note in outcome.notes if note.code in _OURS]


async def with_files(chat: Chat, turn: Turn, folder: Path | None, patience: float) -> Outcome:
    """The turn's outcome with its files. With no folder, only its images, for a relay."""
    outcome = turn.outcome
    earlier = [note for note in outcome.notes if note.code not in _OURS]
    images = await _images(chat, turn, patience)
    made = [(f"{turn.site}-image{image_suffix(data)}", data) for data in images.data]
    said = list(images.notes)
    if folder:
        made += [(each.name, each.text.encode(errors="replace")) for each in outcome.documents]
        said += _not_at_hand(outcome)
    keep = partial(save_new, folder) if folder else temporary_attachment
    files = []
    for name, data in made:
        try:
            files.append(await trio.to_thread.run_sync(keep, name, data))
        except BridgeError as error:
            said.append(notes.NOT_WRITTEN(name=name, reason=error.message))
    saved = [notes.SAVED(file=file.path) for file in files] if folder else []
    return outcome.model_copy(update={"files": tuple(files), "notes": (*earlier, *saved, *said)})


async def _images(chat: Chat, turn: Turn, patience: float) -> Images:
    if not isinstance(chat, TabChat):
        return Images()
    if any(note.template == answer_notes.IMAGE.template for note in turn.notes):
        # Beside a text, it may be a picture from the web, which is not worth a long wait.
        return await chat.images(turn, min(patience, SHORT_WAIT_S) if turn.usable else patience)
    if turn.answer.capture == "dom":  # an image beside a text gets no note there
        found = await chat.images(turn, 0)
        return found if found.data else Images()
    return Images()


def _not_at_hand(outcome: Outcome) -> list[Note]:
    said = []
    for note in outcome.notes:
        name = note.params.get("name", "-")
        if note.template in _IN_THE_TAB:
            said.append(notes.ONLY_IN_TAB(name=name))
        elif note.template == answer_notes.FILE_IN_ANSWER.template and not outcome.documents:
            said.append(notes.TEXT_NOT_KEPT(name=name))
    return said
