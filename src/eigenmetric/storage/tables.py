"""CSV whose text stays text in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def csv_text(table: Iterable[Sequence[Any]] | Iterable[Mapping[str, Any]] | Any) -> str:
    """The CSV of a DataFrame (without its index), of dicts, or of rows whose first is the header.

    None and NaN are left empty. Text that a spreadsheet would run as a formula, such as ``=1+1``, gets a
    leading apostrophe; a signed number, such as the label ``-1``, does not.
    """
    frame: Any = table
    if hasattr(table, "itertuples"):
        cells = frame.astype(object).where(frame.notna(), None)
        rows: list[Any] = [list(frame.columns), *cells.itertuples(index=False, name=None)]
    else:
        rows = list(table)
    if rows and isinstance(rows[0], Mapping):
        header = list(dict.fromkeys(key for row in rows for key in row))
        rows = [header, *([row.get(key) for key in header] for row in rows)]
    return "".join(_line(row) for row in rows)


def _line(row: Iterable[Any]) -> str:
    text = io.StringIO()
    # Before Python 3.13 the writer quotes a carriage return only if its line ending holds one.
    csv.writer(text, lineterminator="\r\n").writerow([_cell(value) for value in row])
    return text.getvalue().removesuffix("\r\n") + "\n"


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(value) else value
    return None if value != value else value
