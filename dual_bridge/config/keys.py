"""API keys, each bound to one origin.

A stored key carries the origin that it was set for. A key in the environment is bound to the origin
at which it is first used. Every call may block on the keyring, so none belongs on an event loop.
"""

import os
import re
from dataclasses import dataclass
from typing import Literal

from pydantic import ValidationError

from dual_bridge.config.endpoints import Endpoint
from dual_bridge.config.key_file import (
    BoundKey,
    BoundVariable,
    editing_key_file,
    key_file_path,
    read_key_file,
)
from dual_bridge.config.paths import Paths
from dual_bridge.core.errors import keys as errors
from dual_bridge.core.notes import keys as notes
from dual_bridge.core.phrase import BridgeError, Note, Problem, UsageError
from dual_bridge.sites.profile import origin_of

_SERVICE = "dual-bridge"
_KEY = re.compile(r"[\x21-\x7e]{1,1000}")

Place = Literal["keyring", "file", "environment"]


@dataclass(frozen=True)
class KeyInfo:
    """All that may be shown of a key. `note` is a Problem when the key is withheld."""

    place: Place | None
    note: Note

    @property
    def usable(self) -> bool:
        return self.place is not None and not isinstance(self.note, Problem)


def set_key(endpoint: Endpoint, key: str, paths: Paths, *, keyring: bool = True) -> KeyInfo:
    """Store a key for the endpoint's present origin. Show the person the result's note."""
    key = _unwrapped(key)
    if not _KEY.fullmatch(key):
        raise UsageError(errors.BAD_KEY())
    if not endpoint.may_carry_key:
        raise UsageError(errors.KEY_OVER_PLAIN_HTTP(origin=endpoint.origin))
    bound = BoundKey(origin=endpoint.origin, key=key)
    if keyring and _write_keyring(endpoint.name, bound):
        if endpoint.name in read_key_file(paths).keys:
            with editing_key_file(paths) as file:
                file.keys.pop(endpoint.name, None)
        return _stored_info("keyring", bound, endpoint, paths)
    with editing_key_file(paths) as file:
        file.keys[endpoint.name] = bound
    return _stored_info("file", bound, endpoint, paths)


def remove_key(name: str, paths: Paths) -> bool:
    """Forget the stored key, and the origin of one in the environment. False if neither was."""
    known = read_key_file(paths)
    in_file = name in known.keys or name in known.variables
    if in_file:
        with editing_key_file(paths) as file:
            file.keys.pop(name, None)
            file.variables.pop(name, None)
    return _delete_from_keyring(name) or in_file


def describe_key(endpoint: Endpoint, paths: Paths) -> KeyInfo:
    return _find(endpoint, paths)[0]


def key_for(endpoint: Endpoint, paths: Paths) -> str | None:
    """The key to send to `endpoint.origin`, or None if it has none and may need none."""
    info, key = _find(endpoint, paths)
    variable = endpoint.key_variable
    # A locked keyring is no reason to keep a person from a server that may want no key.
    if isinstance(info.note, Problem) and (info.place or variable):
        raise BridgeError(info.note)
    if variable and info.place is None:
        raise BridgeError(
            errors.KEY_MISSING(title=endpoint.title, name=endpoint.name, variable=variable)
        )
    if variable and info.place == "environment":
        binding = BoundVariable(variable=variable, origin=endpoint.origin)
        if read_key_file(paths).variables.get(endpoint.name) != binding:
            with editing_key_file(paths) as file:
                file.variables[endpoint.name] = binding
    return key


def _unwrapped(key: str) -> str:
    """Without what copying and `echo` put around a key."""
    return key.strip(" \t\r\n\ufeff\u200b\xa0").strip("\"'")


def _find(endpoint: Endpoint, paths: Paths) -> tuple[KeyInfo, str | None]:
    # A stored key was given to this program for this address, so it outranks the environment.
    file = read_key_file(paths)
    place: Place = "file" if endpoint.name in file.keys else "keyring"
    missing = notes.NO_KEY()
    try:
        if bound := file.keys.get(endpoint.name) or _read_keyring(endpoint.name):
            return _stored_info(place, bound, endpoint, paths), bound.key
    except BridgeError as locked:
        missing = locked.problem
    variable = endpoint.key_variable
    if variable and (key := _unwrapped(os.environ.get(variable, ""))):
        note = _variable_note(variable, key, file.variables.get(endpoint.name), endpoint)
        return KeyInfo("environment", note), key
    return KeyInfo(None, missing), None


def _stored_info(place: Place, bound: BoundKey, endpoint: Endpoint, paths: Paths) -> KeyInfo:
    origin = endpoint.origin
    note: Note
    if bound.origin != origin:
        note = errors.KEY_FOR_ANOTHER_ORIGIN(name=endpoint.name, bound=bound.origin, origin=origin)
    elif not endpoint.may_carry_key:
        note = errors.KEY_OVER_PLAIN_HTTP(origin=origin)
    elif not _KEY.fullmatch(bound.key):
        note = errors.BAD_KEY()
    elif place == "file":
        note = notes.IN_FILE(path=str(key_file_path(paths)), origin=origin)
    else:
        note = notes.IN_KEYRING(origin=origin)
    return KeyInfo(place, note)


def _variable_note(
    variable: str, key: str, bound: BoundVariable | None, endpoint: Endpoint
) -> Note:
    name, origin, url_variable = endpoint.name, endpoint.origin, endpoint.url_variable
    if not _KEY.fullmatch(key):
        return errors.BAD_KEY_IN_VARIABLE(variable=variable)
    if not endpoint.may_carry_key:
        return errors.KEY_OVER_PLAIN_HTTP(origin=origin)
    if url_variable and origin_of(os.environ.get(url_variable) or origin) != origin:
        return errors.VARIABLE_PAIRED_ELSEWHERE(
            url_variable=url_variable, variable=variable, origin=origin, name=name
        )
    if bound and bound.variable == variable and bound.origin != origin:
        return errors.VARIABLE_FOR_ANOTHER_ORIGIN(
            variable=variable, bound=bound.origin, origin=origin, name=name
        )
    return notes.IN_ENVIRONMENT(variable=variable, origin=origin)


# Keyring backends raise their platforms' own errors, whose text might quote the entry.


def _has_keyring() -> bool:
    import keyring

    try:
        # The library's own bar for a secure backend; null and plain-text ones rank below it.
        return bool(keyring.get_keyring().priority >= 1)
    except Exception:
        return False


def _read_keyring(name: str) -> BoundKey | None:
    import keyring

    if not _has_keyring():
        return None
    try:
        entry = keyring.get_password(_SERVICE, name)
        return BoundKey.model_validate_json(entry) if entry else None
    except ValidationError:
        return None  # put there by something else, with no origin to be sent to
    except Exception as error:
        raise _refused(error) from None


def _write_keyring(name: str, bound: BoundKey) -> bool:
    import keyring

    if not _has_keyring():
        return False
    try:
        keyring.set_password(_SERVICE, name, bound.model_dump_json())
    except Exception as error:
        raise _refused(error) from None
    return True


def _delete_from_keyring(name: str) -> bool:
    import keyring

    if not _has_keyring():
        return False
    try:
        if keyring.get_password(_SERVICE, name) is None:
            return False
        keyring.delete_password(_SERVICE, name)
    except Exception as error:
        raise _refused(error) from None
    return True


def _refused(error: Exception) -> BridgeError:
    return BridgeError(errors.KEYRING_REFUSED(kind=type(error).__name__))
