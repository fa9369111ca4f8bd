"""The text of a file, whichever program saved it."""

import codecs
import os
from pathlib import Path

from eigenmetric.errors import InputError


def read_text(path: str | os.PathLike[str]) -> str:
    """The text, with ``\\n`` line ends: UTF-16 by its byte order mark, else UTF-8, else Windows-1252."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if marked else ("utf-8-sig", "cp1252"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
