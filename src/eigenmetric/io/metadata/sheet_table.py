"""The table of a sample sheet: its header, its rows, and the column that plays each role."""

import re
from dataclasses import dataclass
from pathlib import Path

from eigenmetric.io.log import ReadLog
from eigenmetric.io.metadata.titles import USUAL_TITLES, asked_titles
from eigenmetric.io.settings import Reading
from eigenmetric.io.tables.cells import Cells, Row
from eigenmetric.io.tables.titled import title_key, under_header
from eigenmetric.notes import counted, listing

FIELD = re.compile(r"\{([^{}:]+)(?::0(\d+))?\}")
"""In a pattern for paths: a column's title, and the width to which its numbers are padded with zeros."""


@dataclass(frozen=True)
class SheetTable:
    """Every row has a cell for each title."""

    titles: list[str]
    rows: list[Row]

    def place(self, title: str) -> int | None:
        """Where a column stands, whatever the letter case and the punctuation of its title."""
        keys = [title_key(other) for other in self.titles]
        if title in self.titles:
            return self.titles.index(title)
        return keys.index(title_key(title)) if title_key(title) in keys else None

    def column(self, place: int) -> list[str]:
        return [cells[place] for _, cells in self.rows]

    def roles(self, reading: Reading) -> dict[str, int]:
        """The column that a setting names for each role, or else the one with a usual title."""
        asked = asked_titles(reading)
        found = {role: place for role, title in asked.items() if (place := self.place(title)) is not None}
        taken = {found.get("label")}
        for role, titles in USUAL_TITLES.items():
            places = [place for place in map(self.place, titles) if place is not None and place not in taken]
            if places and role not in asked:
                found[role] = places[0]
        return found

    def can_fill(self, pattern: str | None) -> bool:
        """Whether it has each column that a pattern for paths names."""
        titles = [title for title, _ in FIELD.findall(pattern or "")]
        return bool(titles) and all(self.place(title) is not None for title in titles)

    def repeated(self, places: list[int]) -> list[str]:
        """The titles, at these places, that another column has too."""
        keys = [title_key(title) for title in self.titles]
        return [self.titles[place] for place in dict.fromkeys(places) if keys.count(keys[place]) > 1]


def find_table(path: Path, cells: Cells, reading: Reading, log: ReadLog) -> SheetTable | None:
    """The table under the row that has the most known titles; None if no row has any."""
    titles, body = under_header(path, cells, lambda titles: _known(titles, reading))
    if not titles:
        return None
    if hidden := [f"{cells[0]} (line {line})" for line, cells in body if cells[0].startswith("# ")]:
        log.note(f'Left out {counted(len(hidden), "row")} that "# " marks as a comment: {listing(hidden)}.')
        body = [row for row in body if not row[1][0].startswith("# ")]
    if long := [line for line, cells in body if any(cells[len(titles) :])]:
        log.error(
            f"More cells than the header has, on line {listing(long)}. Quote text that holds a delimiter."
        )
    return SheetTable(titles, [(line, [*cells, *[""] * len(titles)][: len(titles)]) for line, cells in body])


def _known(titles: list[str], reading: Reading) -> int:
    """How well a row serves as the header. Saying where the files are counts most."""
    keys = set(map(title_key, titles))
    wanted = [
        *asked_titles(reading).values(),
        *(title for title, _ in FIELD.findall(reading.path_pattern or "")),
    ]
    roles = [role for role, usual in USUAL_TITLES.items() if keys.intersection(usual)]
    return len(roles) + len(USUAL_TITLES) * ("path" in roles) + len(keys.intersection(map(title_key, wanted)))
