"""Tables of numbers: matrices, time series and confounds, however they were saved."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.bids.sidecars import described_rate
from eigenmetric.io.file_data import Event, FileData, SampleFile
from eigenmetric.io.recordings.events import changes
from eigenmetric.io.settings import Reading
from eigenmetric.io.tables.cells import Cells, Row, read_cells, split_cells
from eigenmetric.io.tables.columns import is_clock, is_marker, titled_as_clock
from eigenmetric.io.tables.headers import Parts, check_widths, split_off_top, table_width, take_apart
from eigenmetric.io.tables.spelling import is_missing, is_number, is_text, is_whole, to_numbers
from eigenmetric.notes import Note, counted, listing

# A spreadsheet's error in the first column is an error to report, not a comment to pass over.
_COMMENT = re.compile(r"\s*\"?(%|#(?!N/A|NAME\?|[A-Z/0]+!))")
_RATE = re.compile(r"\b(?:sampl\w*[ _]?)?(?:rate|frequency|fs|sfreq)\s*[:=]\s*(\d+(?:\.\d+)?)\s*(k?)Hz", re.I)
_NO_SIGNAL = "Rows without any signal are left out"
_N_CHANNELS = re.compile(r"number of channels\s*[:=]\s*(\d+)", re.IGNORECASE)


def read(file: SampleFile, reading: Reading) -> FileData:
    """A sample's table, with the sampling rate that it or its sidecar gives."""
    data = parse_table(file.cells or read_cells(file.path), file.path, reading)
    return data if data.rate else replace(data, rate=described_rate(file.path))


def parse_table(cells: Cells, name: object, reading: Reading, only_channels: bool = True) -> FileData:
    """The table in a text, or in the worksheet with the most numbers. A gap is NaN.

    ``only_channels`` is False for confounds, among which a trend or a flag is a column like any other.
    """
    if isinstance(cells, str):
        return _measurements(*_parts_of_text(cells, name, reading), reading, only_channels, name)
    counts = [sum(is_number(cell) for _, row in rows for cell in row) for rows in cells]
    if sum(2 * count > max(counts) for count in counts) > 1:
        raise FileError(name, "has several worksheets of numbers.", "Save each sample as a file of its own.")
    rows = cells[counts.index(max(counts))] if cells else []
    return _measurements(_parts(rows, {}, reading, name), "", reading, only_channels, name)


def _parts_of_text(text: str, name: object, reading: Reading) -> tuple[Parts, str]:
    """The table, and the text above it. A line that starts with # or % is a comment, or names the columns."""
    lines = text.split("\n")
    comments = {number: line for number, line in enumerate(lines, 1) if _COMMENT.match(line)}
    lines = ["" if number in comments else line for number, line in enumerate(lines, 1)]
    delimiter = _delimiter(lines)
    rows = split_cells("\n".join(lines), delimiter, name)
    headers = {number: _as_header(line, delimiter) for number, line in comments.items()}
    parts = _parts(rows, headers, reading, name)
    if delimiter == "," and reading.header is None and (reading.transposed or not any(parts.titles)):
        _refuse_split_decimals(rows, name)
    if among := [number for number in comments if parts.body[0][0] < number and not reading.transposed]:
        parts.notes.append(Note(f"The comment on line {listing(among)} is passed over"))
    return parts, "\n".join([*comments.values(), *lines[: parts.body[0][0] - 1]])


def _delimiter(lines: list[str]) -> str:
    """That of a line of numbers from the middle."""
    numeric = [line for line in lines if re.search(r"\d", line)]
    line = numeric[len(numeric) // 2].strip() if numeric else ","
    for delimiter in "\t;|":
        if delimiter in line:
            return delimiter
    return "," if "," in line and not re.search(r"\d,\d+ +[+-]?\d+,\d", line) else " "


def _as_header(comment: str, delimiter: str) -> list[list[str]]:
    """The ways to split a comment into names. AFNI puts a # before each; NumPy's header is free text."""
    text = comment.strip().removeprefix("#").removeprefix("%").strip().rstrip(delimiter)
    ways = (
        [text.split(delimiter), text.split(), text.split(",")]
        if delimiter in " \t"
        else [text.split(delimiter)]
    )
    return [[cell.strip(' "').removeprefix("#") for cell in cells] for cells in ways if all(cells)]


def _parts(rows: list[Row], commented: dict[int, list[list[str]]], reading: Reading, name: object) -> Parts:
    if not reading.transposed:
        return take_apart(rows, commented, reading.header, name)
    # The first column names the channels, so the table is turned first. Its "lines" are then columns.
    body = split_off_top(rows, name)[1]
    width = table_width(body)
    check_widths(body, width, name)
    turned = [(column + 1, [cells[column] for _, cells in body]) for column in range(width)]
    return take_apart(turned, {}, reading.header, f"{name} (turned, so that a line is a column)")


def _refuse_split_decimals(rows: list[Row], name: object) -> None:
    """Among whole numbers, such as "-0" and "0532" are halves of decimals."""
    numbers = [cell for _, cells in rows for cell in cells[1:] if is_number(cell)]
    padded = len({len(cell) for cell in numbers}) == 1
    if all(map(is_whole, numbers)) and not padded and any(re.fullmatch(r"-0|0\d+", cell) for cell in numbers):
        raise FileError(
            name,
            "seems to use commas both between columns and for decimals.",
            "Save it with semicolons. If it holds whole numbers, set reading.header=false.",
        )


def _measurements(parts: Parts, above: str, reading: Reading, only_channels: bool, name: object) -> FileData:
    """The columns that measure, and the rows in which they do. ``above`` is the text that comes first."""
    titles, notes = parts.titles, list(parts.notes)
    body = _without_blank_start(parts.body, notes)
    columns = list(zip(*(cells for _, cells in body), strict=True))
    numeric = [i for i, cells in enumerate(columns) if _holds_numbers(cells, titles[i])]
    if not numeric:
        raise FileError(name, "holds no column of measurements.")
    places = [f"{'column' if reading.transposed else 'line'} {line}" for line, _ in body]
    values = to_numbers([[cells[i] for i in numeric] for _, cells in body], places, name)
    by_column = dict(zip(numeric, values.T, strict=True))
    unused = {i: "text" for i, cells in enumerate(columns) if i not in numeric and any(cells)}
    if not _mirrors_itself(values):
        unused |= _not_measuring(by_column, titles, above, reading, only_channels)
    kept = [i for i in numeric if i not in unused]
    if not kept:
        raise FileError(
            name, f"holds no column of measurements, only {listing(dict.fromkeys(unused.values()))}."
        )
    for why in dict.fromkeys(unused.values()):
        names = [titles[i] or f"column {i + 1}" for i in sorted(unused) if unused[i] == why]
        notes.append(Note(f"Not used as channels ({why}) are {listing(names, 500)}"))

    values = np.column_stack([by_column[i] for i in kept])
    # A matrix has its gaps where a region is missing, so its rows must stay.
    signal: Array = (
        np.asarray(~np.isnan(values).all(axis=1)) | (len(values) == len(kept)) | (not only_channels)
    )
    if not signal.any():
        raise FileError(name, "holds no number in any column of measurements.")
    if not signal.all():
        notes.append(Note(_NO_SIGNAL, listing(np.array(places)[~signal], 5)))
    markers = [by_column[i] for i, why in unused.items() if why == "markers"]
    rate = _RATE.search(above)
    names = _distinct([titles[i] or f"column {i + 1}" for i in kept])
    lines = [line for (line, _), has in zip(body, signal, strict=True) if has]
    return FileData(
        values[signal],
        names=names if any(titles[i] for i in kept) else None,
        notes=notes,
        time_first=True,
        lines=None if reading.transposed else lines,
        units=parts.units and [parts.units[i].strip("()[]") for i in kept],
        rate=(rate and float(rate[1]) * (1000 if rate[2] else 1)) or None,
        events=[_among(event, signal) for column in markers for event in changes(column)],
    )


def _without_blank_start(body: list[Row], notes: list[Note]) -> list[Row]:
    """Some recorders open with a row of zeros, also where the others have the time as text."""
    line, cells = body[0]
    if (
        len(body) > 1
        and all(re.fullmatch(r"0([.,]0*)?", cell) for cell in cells)
        and any(map(is_text, body[1][1]))
    ):
        notes.append(Note(_NO_SIGNAL, f"line {line}"))
        return body[1:]
    return body


def _holds_numbers(cells: tuple[str, ...], title: str) -> bool:
    """A channel may be missing throughout. A column of remarks is empty where it has none."""
    return any(map(is_number, cells)) or (all(map(is_missing, cells)) and bool(title or any(cells)))


def _mirrors_itself(values: Array) -> bool:
    square = values.shape[0] == values.shape[1]
    return square and bool(np.allclose(values, values.T, rtol=1e-3, atol=0, equal_nan=True))


def _not_measuring(
    columns: dict[int, Array], titles: list[str], above: str, reading: Reading, only_channels: bool
) -> dict[int, str]:
    """The columns of numbers that are no channels, each with what it is."""
    unused = {}
    for i, column in columns.items():
        trend = not only_channels and (i or (titles[i] and not titled_as_clock(titles[i])))
        if titles[i] in reading.channels or trend:
            continue
        if is_marker(column, titles[i]) and only_channels:
            unused[i] = "markers"
        elif is_clock(column, titles[i], i == 0) or (i == 0 and _is_index(column, titles)):
            unused[i] = "time or row number"
    declared = _N_CHANNELS.search(above)
    if declared and not reading.channels:
        spare = [i for i in columns if i not in unused][int(declared[1]) :]
        unused |= dict.fromkeys(spare, f"beyond the file's {counted(int(declared[1]), 'channel')}")
    return unused


def _is_index(first: Array, titles: list[str]) -> bool:
    """pandas and R give the column of row numbers no title."""
    return not titles[0] and any(titles) and bool((np.diff(first) > 0).all())


def _distinct(titles: list[str]) -> list[str]:
    """A title that comes again gets a number, as in pandas: EOG, EOG.1."""
    seen: Counter[str] = Counter()
    names = []
    for title in titles:
        names.append(f"{title}.{seen[title]}" if seen[title] else title)
        seen[title] += 1
    return names


def _among(event: Event, kept: Array) -> Event:
    """An event, counted in the rows that are ``kept``."""
    return replace(event, start=int(np.count_nonzero(kept[: event.start])))
