"""A table under a row of titles, however it was saved: a sample sheet, events, channels or regions."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.tables.cells import Cells, Row, read_cells, split_cells
from eigenmetric.io.tables.spelling import to_numbers
from eigenmetric.notes import listing

_HEADER_WITHIN = 30


def title_key(title: str) -> str:
    """What titles are compared by."""
    return re.sub(r"[\W_]", "", title).casefold()


def under_header(path: Path, cells: Cells, score: Callable[[list[str]], int]) -> tuple[list[str], list[Row]]:
    """The row that has the best ``score`` as a header, and the rows below it. Nothing if none scores."""
    tables = [_delimited(cells, path, score)] if isinstance(cells, str) else cells
    ways = [(rows, start) for rows in tables for start in range(min(len(rows), _HEADER_WITHIN))]
    rows, start = max(ways, key=lambda way: score(way[0][way[1]][1]), default=([], 0))
    if not rows or not score(rows[start][1]):
        return [], []
    # Tables that were joined end to end repeat their header.
    body = [row for row in rows[start + 1 :] if row[1] != rows[start][1]]
    return [title.removeprefix("# ") for title in rows[start][1]], body


def _delimited(text: str, path: Path, score: Callable[[list[str]], int]) -> list[Row]:
    """The rows of a text, under the delimiter that gives the best header; none if it has no such."""
    top = [line for line in text.split("\n") if line.strip(",;\t ")][:_HEADER_WITHIN]
    known = {mark: max((score(line.split(mark)) for line in top), default=0) for mark in ",;\t|"}
    delimiter = max(known, key=known.__getitem__)
    return split_cells(text, delimiter, path) if known[delimiter] else []


@dataclass(frozen=True)
class Columns:
    """The cells of a table, by the ``title_key`` of their column."""

    path: Path
    cells: dict[str, list[str]]
    lines: list[int]

    def get(self, *titles: str) -> list[str]:
        """The first of these columns that the table has, or else empty cells."""
        keys = [key for key in map(title_key, titles) if key in self.cells]
        return self.cells[keys[0]] if keys else [""] * len(self.lines)

    def numbers(self, *titles: str) -> Array:
        """NaN for a gap."""
        places = [f"line {line}" for line in self.lines]
        return to_numbers([[cell] for cell in self.get(*titles)], places, self.path).ravel()


def read_columns(path: Path, needed: Collection[str], usual: Collection[str] = ()) -> Columns:
    """The table whose header has one of the ``needed`` titles. The ``usual`` ones help to find it."""

    def score(titles: list[str]) -> int:
        keys = set(map(title_key, titles))
        return len(keys & {*needed, *usual}) if keys & {*needed} else 0

    titles, rows = under_header(path, read_cells(path), score)
    if not titles:
        raise FileError(path, f"has no column named {next(iter(needed))}.", "Give it a row of titles.")
    keys = list(map(title_key, titles))
    if twice := [key for key in (*needed, *usual) if keys.count(key) > 1]:
        raise FileError(path, f"has two columns named {listing(twice)}.", "Rename one.")
    rows = [row for row in rows if not row[1][0].startswith("# ")]
    for line, cells in rows:
        if any(cells[len(titles) :]):
            remedy = "Quote text that holds a delimiter, and numbers with a decimal comma."
            raise FileError(path, "has more cells than the header.", remedy, f"line {line}")
    padded = [[*cells, *[""] * len(titles)] for _, cells in rows]
    columns = {key: [cells[i] for cells in padded] for i, key in enumerate(keys)}
    return Columns(path, columns, [line for line, _ in rows])
