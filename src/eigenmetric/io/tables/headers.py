"""What stands above the numbers of a table: titles, the names of the columns, and their units.

A row that could hold a measurement is never passed over. It stays with the numbers, whose checks name it.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

from eigenmetric.errors import FileError
from eigenmetric.io.tables.cells import Row
from eigenmetric.io.tables.spelling import is_missing, is_number, is_text, is_whole
from eigenmetric.notes import Note, listing

_UNIT = re.compile(r"[(\[].*[)\]]|[fpnuµμmk]?(V|[Vv]olts?|T|T/c?m|A|Hz|s|g)|a\.?u\.?|%|-|sec|seconds")
_SMALL_WORDS = frozenset({"of", "the", "from", "for", "at", "by", "in", "and", "with"})
_SEARCHED = 200
"""So many rows are looked at, of the top and of the middle."""


@dataclass(frozen=True)
class Parts:
    """A table, taken apart. Every row of ``body`` has a cell for each of ``titles``."""

    titles: list[str]
    """Empty where a column has none."""
    units: list[str] | None
    body: list[Row]
    notes: list[Note] = field(default_factory=list)


def take_apart(
    rows: list[Row], commented: dict[int, list[list[str]]], header: bool | None, name: object
) -> Parts:
    """``commented`` has, by line, the ways to split each comment. The last one on top may be a header."""
    above, body = split_off_top(rows, name)
    width, notes = table_width(body), []
    full = [row for row in above if _spans(row[1], width)]
    units = next((row for row in full[::-1] if _are_units(row[1])), None)
    named = next((row for row in full[::-1] if row is not units), None) if header is not False else None
    titles = named[1] if named else []
    on_top = [
        (line, cells)
        for line in sorted(commented, reverse=True)
        for cells in commented[line]
        if line < body[0][0]
    ]
    if not named and header is not False:
        titles = next((cells for _, cells in on_top if _names_columns(cells, width, header)), [])
    if not titles and (header or (header is None and _are_codes(body[0][1], body[1:6]))):
        titles, body = body[0][1], body[1:]
        if not header:
            notes.append(Note("The first row holds whole numbers, taken for the names of the columns"))
    if not titles and header is None:
        terse = [row for row in on_top[:1] if " " not in "".join(row[1])]
        _refuse_narrow_header([*above[-1:], *terse], body, width, name)
    if skipped := [row for row in above if row is not named and row is not units]:
        notes.append(Note(f"The text on line {listing(line for line, _ in skipped)} is passed over"))
    if titles and filled_width(titles) == width - 1 and titles[0] and _lacks_first_title(titles, body):
        titles = ["", *titles]
    width = max(width, filled_width(titles))
    check_widths(body, width, name)
    body = [(line, cells[:width]) for line, cells in body]
    return Parts(_fitted(titles, width), units and _fitted(units[1], width), body, notes)


def split_off_top(rows: list[Row], name: object) -> tuple[list[Row], list[Row]]:
    """The rows of text above the numbers, and the rest."""
    middle = rows[len(rows) // 2 :][:_SEARCHED]
    if not any(is_number(cell) for _, cells in middle for cell in cells):
        raise FileError(name, "holds no table of numbers. It needs a row for each time point or matrix row.")
    width = table_width(middle)
    numeric = {i for _, cells in middle[1:] or middle for i, cell in enumerate(cells) if is_number(cell)}
    start = next(
        (i for i, (_, cells) in enumerate(rows) if _may_measure(cells, width, numeric)), len(rows) - 1
    )
    return rows[:start], rows[start:]


def table_width(rows: list[Row]) -> int:
    """The commonest number of cells, up to the last column that a row of that length fills."""
    lengths = Counter(len(cells) for _, cells in rows)
    usual = max(lengths, key=lambda length: (lengths[length], length))
    return max(filled_width(cells) for _, cells in rows if len(cells) == usual)


def filled_width(cells: list[str]) -> int:
    """The number of cells, up to the last that is filled."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1]), 0)


def check_widths(body: list[Row], width: int, name: object) -> None:
    if not body:
        raise FileError(name, "holds a header, but no table of numbers.")
    for line, cells in body:
        if filled_width(cells) > width or len(cells) < width:
            raise FileError(
                name,
                f"has {filled_width(cells)} values, but the table has {width} columns. The file may be cut "
                "short, or its decimal commas may be taken for delimiters.",
                place=f"line {line}",
            )


def _may_measure(cells: list[str], width: int, numeric: set[int]) -> bool:
    """Whether a row is no title and no header. ``numeric`` has the columns in which the table has numbers."""
    measuring = [cell for i, cell in enumerate(cells) if i in numeric]
    if not any(map(is_text, measuring)):
        # An event without signal, or a row of gaps, is as wide as the table. A title is one cell.
        titled = is_text(cells[0]) and filled_width(cells) < width and not any(map(is_number, cells))
        short_of_text = is_text(cells[0]) and 2 * filled_width(cells) <= width and width > 2
        return not titled and not short_of_text
    numbers = [cell for cell in cells if is_number(cell)]
    if is_number(cells[0]) or (cells[0] and is_missing(cells[0])):
        # Names may start with a code, as in "1,2,Cz", but "0.5,err" and "7,err,err" are damaged data.
        words = [cell for cell in cells if not is_number(cell)]
        return not all(map(is_whole, numbers)) or len(set(words)) < len(words) or len(words) == 1
    return filled_width(cells) >= width and (not all(map(is_whole, numbers)) or cells[0].startswith("#"))


def _spans(cells: list[str], width: int) -> bool:
    """Whether a row has a cell for each column, as opposed to being a title."""
    return filled_width(cells) >= width - 1 and sum(map(bool, cells)) >= max(width / 2, min(width, 2))


def _are_units(cells: list[str]) -> bool:
    """Whether a row holds units or types. Unlike names, those repeat."""
    filled = [cell for cell in cells if cell]
    if 2 * len(set(filled)) <= len(filled):
        return True
    known = [cell for cell in filled if _UNIT.fullmatch(cell)]
    repeats = len(set(known)) < len(known) or all(cell[0] in "([" for cell in known)
    return 2 * len(known) > len(filled) and (repeats or len(known) == len(filled))


def _names_columns(cells: list[str], width: int, header: bool | None) -> bool:
    """Whether a comment is a header. Unless the user says so, one that reads like a remark is not."""
    numbers = sum(map(is_number, cells))
    remark = 1 < len(cells) - numbers < len(cells) or any(mark in cell for cell in cells for mark in ":=")
    remark = remark or not _SMALL_WORDS.isdisjoint(cells)
    measured = any(is_number(cell) and not is_whole(cell) for cell in cells)
    return len(cells) == width > 1 and bool(header or not (remark or measured))


def _are_codes(cells: list[str], below: list[Row]) -> bool:
    """Whether a row is a header of whole numbers: atlas codes, or the numbers of the columns."""
    places = [i for i, cell in enumerate(cells) if is_number(cell)]
    if len(places) < 2 or not below or not all(re.fullmatch(r"\d{1,9}", cells[i]) for i in places):
        return False
    if len(set(words := [cell for cell in cells if is_text(cell)])) < len(words):
        return False
    if [row[0] for _, row in below] == cells[1 : len(below) + 1]:
        return False  # the first row of a symmetric matrix
    codes = [int(cells[i]) for i in places]
    under = [row[i] for _, row in below for i in places if i < len(row)]
    counting = len(codes) > 3 and codes in (list(range(len(codes))), list(range(1, len(codes) + 1)))
    return counting or (len(set(codes)) == len(codes) and 4 * sum(map(is_whole, under)) < len(under))


def _refuse_narrow_header(candidates: list[Row], body: list[Row], width: int, name: object) -> None:
    if any(is_number(cell) and not is_whole(cell) for _, cells in body[:_SEARCHED] for cell in cells):
        return
    for line, cells in candidates:
        names = [cell for cell in cells if cell]
        if 1 < len(names) < width <= 2 * len(names) and all(map(is_text, names)):
            raise FileError(
                name,
                f"names {len(names)} columns, but the table has {width}.",
                "If its commas mark decimals too, save it with semicolons. If that line is a title, set "
                "reading.header=false.",
                place=f"line {line}",
            )


def _lacks_first_title(titles: list[str], body: list[Row]) -> bool:
    """R names no column for its row names. A header that ends in an empty cell lacks its last title."""
    return len(titles) < len(body[0][1]) if body else False


def _fitted(cells: list[str], width: int) -> list[str]:
    return [*cells, *[""] * width][:width]
