"""The base of every value that crosses a layer."""

import secrets

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    # Building a schema at first use keeps unused models out of the start-up time.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def new_id() -> str:
    return secrets.token_hex(8)
