"""The text of a file, whichever program saved it."""

import os
from math import inf
from pathlib import Path

from charset_normalizer import from_bytes

from eigenmetric.errors import FileError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""In order of preference. The library's own ranking would read some valid UTF-8, such as "×", as cp1252."""


def decode(data: bytes, name: object) -> str:
    """The text, with ``\\n`` line ends. ``name`` stands for it in an error."""
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    best = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if best is None or "\0" in str(best):
        raise FileError(name, "is not text in UTF-8, UTF-16 or Windows-1252.", "Save it as UTF-8.")
    # MS-DOS ended a text with Ctrl-Z.
    return str(best).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def read_text(path: str | os.PathLike[str]) -> str:
    """The text of a file."""
    try:
        return decode(Path(path).read_bytes(), path)
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}.") from None
