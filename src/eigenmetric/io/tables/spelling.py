"""How numbers and gaps are spelled in a table."""

import re
from collections.abc import Sequence

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError

_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})
_NUMBER = re.compile(r"[+\-−]?(\d[\d.,]*|[.,]\d+)([eE][+\-−]?\d+)?|[+-]?inf(inity)?", re.IGNORECASE)
_WHOLE = re.compile(r"[+-]?\d+")
_THOUSANDS = re.compile(r"[+\-−]?[1-9]\d{0,2},\d{3}")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_whole(cell: str) -> bool:
    return _WHOLE.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_text(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def to_numbers(rows: Sequence[Sequence[str]], places: Sequence[str], name: object) -> Array:
    """(rows, columns), with NaN for a gap. ``places`` says where each row stands, such as "line 3"."""
    try:
        return np.array(rows, dtype=float)
    except ValueError:
        cells = [(cell, place) for row, place in zip(rows, places, strict=True) for cell in row]
    for cell, place in cells:
        if is_text(cell):
            raise FileError(name, f"has {cell[:40]!r}, which is not a number.", "Mend or remove it.", place)
    commas = [(cell, place) for cell, place in cells if "," in cell]
    grouped = len(commas) < len(cells) and all(_THOUSANDS.fullmatch(cell) for cell, _ in commas)
    if commas and (grouped or any("." in cell for cell, _ in cells)):
        raise FileError(
            name,
            f"has {commas[0][0]!r}, whose comma may mark decimals or thousands.",
            "Save the table with one decimal mark and no thousands separator.",
            commas[0][1],
        )
    return np.array([_float(cell, place, name) for cell, place in cells]).reshape(len(rows), -1)


def _float(cell: str, place: str, name: object) -> float:
    try:
        return np.nan if is_missing(cell) else float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        remedy = "Save it with no thousands separator."
        raise FileError(name, f"has {cell[:40]!r}, which is not a number.", remedy, place) from None
