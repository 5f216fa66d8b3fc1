"""Settings of the whole process that make a command start and end sooner.

They are the program's alone: the Python API leaves its caller's process as it is.
"""

import atexit
import gc
import os

_START_UP_OBJECTS = 150_000  # more than a headless command makes


def tune_process() -> None:
    # Looking for pydantic's plugins reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    _spare_start_up_from_collection()
    atexit.register(gc.freeze)  # or Python would search all objects for cycles as it exits


def _spare_start_up_from_collection() -> None:
    """Imports make objects that last, so the first collection is put off, and sets them aside."""
    usual = gc.get_threshold()

    def first_collection(_phase: str, _info: object) -> None:
        gc.callbacks.remove(first_collection)
        gc.freeze()
        if gc.get_threshold()[0] == _START_UP_OBJECTS:  # the screen sets its own
            gc.set_threshold(*usual)

    gc.set_threshold(_START_UP_OBJECTS)
    gc.callbacks.append(first_collection)
