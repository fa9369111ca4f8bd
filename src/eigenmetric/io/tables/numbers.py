"""Tables of numbers: matrices, time series and confounds, however they were saved."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.bids.sidecars import described_rate
from eigenmetric.io.channel_names import device_channels, is_marker_name, places_of
from eigenmetric.io.events.codes import events_of_codes, events_of_words
from eigenmetric.io.events.event import Event
from eigenmetric.io.file_data import FileData, SampleFile
from eigenmetric.io.settings import Reading
from eigenmetric.io.tables.cells import Cells, Row, read_cells, split_cells
from eigenmetric.io.tables.clock import in_seconds, timing
from eigenmetric.io.tables.columns import UNIX_TIME, is_clock, is_marker, titled_as_clock
from eigenmetric.io.tables.headers import Parts, check_widths, split_off_top, table_width, take_apart
from eigenmetric.io.tables.spelling import is_missing, is_number, is_text, is_whole, to_numbers
from eigenmetric.io.tables.titled import title_key
from eigenmetric.notes import Note, counted, listing

# A spreadsheet's error in the first column is an error to report, not a comment to pass over.
_COMMENT = re.compile(r"\s*\"?(%|#(?!N/A|NAME\?|[A-Z/0]+!))")
_RATE = re.compile(r"\b(?:sampl\w*[ _]?)?(?:rate|frequency|fs|sfreq)\s*[:=]\s*(\d+(?:\.\d+)?)\s*(k?)Hz", re.I)
_EMOTIV_RATE = re.compile(r"\bsampling(?: rate)?:(?:eeg_)?(\d+)()\b")
_LABELS = re.compile(r"\blabels:([^,]+)")
_CLOCK, _MARKERS = "time or row number", "markers"
_NO_SIGNAL = "Rows without any signal are left out"
_N_CHANNELS = re.compile(r"number of channels\s*[:=]\s*(\d+)", re.IGNORECASE)


def read(file: SampleFile, reading: Reading) -> FileData:
    """A sample's table, with the sampling rate that it or its sidecar gives."""
    data = parse_table(file.cells or read_cells(file.path), file.path, reading)
    return replace(data, rate=described_rate(file.path) or data.rate)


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
    if labels := _LABELS.search(lines[0]):
        parts = _parts(
            [row for row in rows if row[0] > 1],
            {1: [labels[1].split()]},
            reading.model_copy(update={"header": True}),
            name,
        )
        if parts.titles != labels[1].split():
            raise FileError(name, "has other columns than its first line lists.", "Export it again.")
    else:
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
    asked = _event_column(titles, reading) if only_channels else None
    unused |= {} if asked is None else {asked: _MARKERS}
    if not _mirrors_itself(values):
        unused = _not_measuring(by_column, titles, above, reading, only_channels) | unused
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
    markers = [
        i for i, why in unused.items() if why == _MARKERS or (why == "text" and is_marker_name(titles[i]))
    ]
    events = [
        event
        for i in (markers if asked is None else [asked])
        for event in (
            events_of_codes(by_column[i], "0" in reading.events)
            if i in by_column
            else events_of_words(np.array(columns[i]))
        )
    ]
    clocks = [
        in_seconds(by_column[i][signal], titles[i], parts.units[i] if parts.units else "")
        for i in sorted(unused)
        if unused[i] == _CLOCK
    ]
    seconds = next((one for one in clocks if one is not None), None)
    of_clock, clock = (None, None) if seconds is None else timing(seconds)
    rate = _RATE.search(above) or _EMOTIV_RATE.search(above)
    names = _distinct([titles[i] or f"column {i + 1}" for i in kept])
    lines = [line for (line, _), has in zip(body, signal, strict=True) if has]
    return FileData(
        values[signal],
        names=names if any(titles[i] for i in kept) else None,
        numbers=[str(i + 1) for i in kept] if reading.column_numbers == "file" else None,
        notes=notes,
        time_first=True,
        lines=None if reading.transposed else lines,
        units=parts.units and [parts.units[i].strip("()[]") for i in kept],
        rate=(rate and float(rate[1]) * (1000 if rate[2] else 1)) or of_clock,
        events=[*_among(events, signal), *(clock.seams if clock else [])],
        clock_start=0.0 if seconds is None else float(seconds[0]),
        clock=clock,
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
    unused, of_device, follows_date = {}, device_channels(titles) if only_channels else {}, False
    numbers = [str(i + 1) * (reading.column_numbers == "file") for i in range(len(titles))]
    wanted = places_of(reading.channels, titles if any(titles) else numbers)
    for i, column in columns.items():
        trend = not only_channels and (i or (titles[i] and not titled_as_clock(titles[i])))
        if i in wanted or trend:
            continue
        if only_channels and is_marker(column, titles[i], follows_date):
            unused[i] = _MARKERS
        elif is_clock(column, titles[i], i == 0) or (i == 0 and _is_index(column, titles)):
            unused[i], follows_date = _CLOCK, i > 0 and bool(column[0] > UNIX_TIME)
        elif titles[i] in of_device:
            unused[i] = of_device[titles[i]]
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


def _event_column(titles: list[str], reading: Reading) -> int | None:
    """The place of the one that ``reading.event_column`` names.

    It may name one of a file of events instead.
    """
    names = [title_key(title) or str(i + 1) for i, title in enumerate(titles)]
    key = title_key(reading.event_column or "")
    return names.index(key) if key in names else None


def _among(events: list[Event], kept: Array) -> list[Event]:
    """The events, counted in the rows that are ``kept``."""
    before = np.append(0, kept.cumsum()).tolist()
    return [Event(before[one.start], one.name, before[one.stop] - before[one.start]) for one in events]
