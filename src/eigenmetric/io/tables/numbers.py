"""Tables of numbers: matrices, time series and confounds, however they were saved."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.io.content import Content, Entry, Event, Options
from eigenmetric.io.recordings.events import changes
from eigenmetric.io.tables.cells import WORKBOOKS, Row, split_cells, table_text, workbook_cells
from eigenmetric.io.tables.columns import is_clock, is_marker, titled_as_clock
from eigenmetric.io.tables.headers import Parts, check_widths, split_off_top, table_width, take_apart
from eigenmetric.io.tables.spelling import is_missing, is_number, is_text, is_whole, to_numbers
from eigenmetric.notes import counted, listing

# A spreadsheet's error in the first column is an error to report, not a comment to pass over.
_COMMENT = re.compile(r"\s*\"?(%|#(?!N/A|NAME\?|[A-Z/0]+!))")
_RATE = re.compile(r"\b(?:sampl\w*[ _]?)?(?:rate|frequency|fs|sfreq)\s*[:=]\s*(\d+(?:\.\d+)?)\s*(k?)Hz", re.I)
_N_CHANNELS = re.compile(r"number of channels\s*[:=]\s*(\d+)", re.IGNORECASE)


def read(entry: Entry) -> Content:
    """A sample's table."""
    return read_table(entry.path, entry.options)


def read_table(path: Path, options: Options | None = None) -> Content:
    """The table of a text file, or of the worksheet with the most numbers. A gap is NaN."""
    if path.suffix.lower() not in WORKBOOKS:
        return parse_table(table_text(path), path, options)
    sheets = workbook_cells(path)
    counts = [sum(is_number(cell) for _, cells in rows for cell in cells) for rows in sheets]
    if sum(2 * count > max(counts) for count in counts) > 1:
        raise InputError(f"{path} has several worksheets of numbers. Save each sample as a file of its own.")
    rows = sheets[counts.index(max(counts))] if sheets else []
    return _content(_parts(rows, {}, options or Options(), path), "", options or Options(), path)


def parse_table(text: str, name: object, options: Options | None = None) -> Content:
    """The table in ``text``. A line that starts with # or % is a comment, but may name the columns."""
    lines, options = text.split("\n"), options or Options()
    comments = {number: line for number, line in enumerate(lines, 1) if _COMMENT.match(line)}
    lines = ["" if number in comments else line for number, line in enumerate(lines, 1)]
    delimiter = _delimiter(lines)
    rows = split_cells("\n".join(lines), delimiter, name)
    parts = _parts(
        rows, {number: _as_header(line, delimiter) for number, line in comments.items()}, options, name
    )
    if delimiter == "," and options.header is None and (options.transposed or not any(parts.titles)):
        _refuse_split_decimals(rows, name)
    if among := [number for number in comments if parts.body[0][0] < number and not options.transposed]:
        parts.notes.append(f"The comment on line {listing(among)} is passed over")
    above = "\n".join([*comments.values(), *lines[: parts.body[0][0] - 1]])
    return _content(parts, above, options, name)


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


def _parts(rows: list[Row], commented: dict[int, list[list[str]]], options: Options, name: object) -> Parts:
    if not options.transposed:
        return take_apart(rows, commented, options.header, name)
    # The first column names the channels, so the table is turned first. Its "lines" are then columns.
    body = split_off_top(rows, name)[1]
    width = table_width(body)
    check_widths(body, width, name)
    turned = [(column + 1, [cells[column] for _, cells in body]) for column in range(width)]
    return take_apart(turned, {}, options.header, f"{name} (turned, so that a line is a column)")


def _refuse_split_decimals(rows: list[Row], name: object) -> None:
    """Among whole numbers, such as "-0" and "0532" are halves of decimals."""
    numbers = [cell for _, cells in rows for cell in cells[1:] if is_number(cell)]
    padded = len({len(cell) for cell in numbers}) == 1
    if all(map(is_whole, numbers)) and not padded and any(re.fullmatch(r"-0|0\d+", cell) for cell in numbers):
        raise InputError(
            f"{name} seems to use commas both between columns and for decimals. Save it with semicolons. If "
            "it holds whole numbers, set reading.header=false."
        )


def _content(parts: Parts, above: str, options: Options, name: object) -> Content:
    """The columns that measure, and the rows in which they do. ``above`` is the text that comes first."""
    titles, notes = parts.titles, list(parts.notes)
    body = _without_blank_start(parts.body, notes)
    columns = list(zip(*(cells for _, cells in body), strict=True))
    numeric = [i for i, cells in enumerate(columns) if _holds_numbers(cells, titles[i])]
    if not numeric:
        raise InputError(f"{name} holds no column of measurements.")
    places = [f"{'column' if options.transposed else 'line'} {line}" for line, _ in body]
    values = to_numbers([[cells[i] for i in numeric] for _, cells in body], places, name)
    by_column = dict(zip(numeric, values.T, strict=True))
    unused = {i: "text" for i, cells in enumerate(columns) if i not in numeric and any(cells)}
    if not _mirrors_itself(values):
        unused |= _not_measuring(by_column, titles, above, options)
    kept = [i for i in numeric if i not in unused]
    if not kept:
        raise InputError(
            f"{name} holds no column of measurements, only {listing(dict.fromkeys(unused.values()))}."
        )
    for why in dict.fromkeys(unused.values()):
        names = [titles[i] or f"column {i + 1}" for i in sorted(unused) if unused[i] == why]
        notes.append(f"Not used as channels ({why}) are {listing(names, 500)}")

    values = np.column_stack([by_column[i] for i in kept])
    # A matrix has its gaps where a region is missing, so its rows must stay.
    signal: Array = (
        np.asarray(~np.isnan(values).all(axis=1)) | (len(values) == len(kept)) | (not options.only_channels)
    )
    if not signal.any():
        raise InputError(f"{name} holds no number in any column of measurements.")
    if not signal.all():
        notes.append(f"Rows without any signal are left out ({listing(np.array(places)[~signal], 5)})")
    markers = [by_column[i] for i, why in unused.items() if why == "markers"]
    rate = _RATE.search(above)
    return Content(
        values[signal],
        names=_distinct([titles[i] or f"column {i + 1}" for i in kept])
        if any(titles[i] for i in kept)
        else None,
        notes=notes,
        upright=True,
        lines=None
        if options.transposed
        else [line for (line, _), has in zip(body, signal, strict=True) if has],
        units=parts.units and [parts.units[i].strip("()[]") for i in kept],
        rate=(rate and float(rate[1]) * (1000 if rate[2] else 1)) or None,
        events=[_among(event, signal) for column in markers for event in changes(column)],
    )


def _without_blank_start(body: list[Row], notes: list[str]) -> list[Row]:
    """Some recorders open with a row of zeros, also where the others have the time as text."""
    line, cells = body[0]
    if (
        len(body) > 1
        and all(re.fullmatch(r"0([.,]0*)?", cell) for cell in cells)
        and any(map(is_text, body[1][1]))
    ):
        notes.append(f"Rows without any signal are left out (line {line})")
        return body[1:]
    return body


def _holds_numbers(cells: tuple[str, ...], title: str) -> bool:
    """A channel may be missing throughout. A column of remarks is empty where it has none."""
    return any(map(is_number, cells)) or (all(map(is_missing, cells)) and bool(title or any(cells)))


def _mirrors_itself(values: Array) -> bool:
    square = values.shape[0] == values.shape[1]
    return square and bool(np.allclose(values, values.T, rtol=1e-3, atol=0, equal_nan=True))


def _not_measuring(
    columns: dict[int, Array], titles: list[str], above: str, options: Options
) -> dict[int, str]:
    """The columns of numbers that are no channels, each with what it is."""
    unused = {}
    for i, column in columns.items():
        trend = not options.only_channels and (i or (titles[i] and not titled_as_clock(titles[i])))
        if options.asks_for(titles[i]) or trend:
            continue
        if is_marker(column, titles[i]) and options.only_channels:
            unused[i] = "markers"
        elif is_clock(column, titles[i], i == 0) or (i == 0 and _is_index(column, titles)):
            unused[i] = "time or row number"
    declared = _N_CHANNELS.search(above)
    if declared and not options.channels:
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
