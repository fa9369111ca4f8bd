"""How a config names a data set of MOABB. Light to import."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, JsonValue

_PREFIX = "moabb:"


class Moabb(BaseModel):
    """The config key ``moabb``."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    subjects: Annotated[list[int], Field(min_length=1)] | None = None
    dataset_settings: dict[str, JsonValue] = {}
    paradigm: str | None = None
    """A class of ``moabb.paradigms``. None takes the usual one for the data set."""
    paradigm_settings: dict[str, JsonValue] = {}


def moabb_name(data: str | Path) -> str | None:
    """NAME, if this is ``moabb:NAME``."""
    return str(data).removeprefix(_PREFIX) if str(data).startswith(_PREFIX) else None
