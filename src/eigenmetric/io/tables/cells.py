"""The cells of a delimited text or of a workbook, as text."""

import csv
import io
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

from eigenmetric.errors import FileError, InputError
from eigenmetric.io.formats import WORKBOOKS
from eigenmetric.io.limits import check_array, check_text
from eigenmetric.io.tables.text import read_text

Row = tuple[int, list[str]]
"""A line number from 1, and the cells of that line without the spaces around them."""
Cells = str | list[list[Row]]
"""The text of a delimited file, or the rows of each worksheet of a workbook."""


def read_cells(path: Path) -> Cells:
    """The content of a table of either sort."""
    return _workbook_cells(path) if path.suffix.lower() in WORKBOOKS else table_text(path)


def table_text(path: Path) -> str:
    """The text of a table that is within the limit on size."""
    if path.is_file():
        check_text(path, path.stat().st_size)
    return read_text(path)


def split_cells(text: str, delimiter: str, name: object) -> list[Row]:
    """The rows that are not empty. The delimiter " " stands for any run of white space."""
    import pandas as pd

    lines = [" ".join(line.split()) if delimiter == " " else line for line in text.split("\n")]
    width = 1 + max(line.count(delimiter) for line in lines)
    check_array(name, width * len(lines))
    try:
        # This engine tells a cell that is empty from one that a short row lacks.
        table = pd.read_csv(
            io.StringIO("\n".join([*lines, ""])),
            sep=delimiter,
            engine="python",
            header=None,
            names=range(width),
            dtype=object,
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        )
    except (ValueError, csv.Error) as error:
        raise FileError(name, f"is not a valid table ({error}).", "Look for a quote left open.") from None
    rows, line = [], 1
    for record in table.to_numpy().tolist():
        cells = [cell for cell in record if cell is not None]
        rows.append((line, [cell.strip() for cell in cells]))
        line += 1 + "".join(cells).count("\n")
    return [row for row in rows if any(row[1])]


def _workbook_cells(path: Path) -> list[list[Row]]:
    """The rows that are not empty, for each visible worksheet. A formula gives the value last saved."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            check_text(path, sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions that hold no data
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return [_worksheet(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise FileError(
            path, f"is not a readable workbook ({error}).", "Save it again as xlsx or CSV."
        ) from None


def _worksheet(sheet: Any) -> list[Row]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
    rows = [(line, [_text(cell) for cell in cells]) for line, cells in enumerate(sheet.iter_rows(), 1)]
    return [row for row in rows if any(row[1])]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and re.fullmatch("0+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value).strip()
