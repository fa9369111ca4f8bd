"""Sample sheets: a row for each file, with its label."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from glob import escape, glob
from pathlib import Path
from unicodedata import normalize

from eigenmetric.errors import InputError, suggest
from eigenmetric.io.bids.sidecars import entities, run_name
from eigenmetric.io.content import Entry
from eigenmetric.io.files import options_of
from eigenmetric.io.formats import RECORDING
from eigenmetric.io.metadata.roster import (
    Roster,
    check_roster,
    labelled_rows,
    repeated_ids,
    subjects_as_groups,
)
from eigenmetric.io.metadata.sheet_table import FIELD, NO_COLUMN, SheetTable, asked_titles
from eigenmetric.io.settings import Reading
from eigenmetric.notes import counted, listing


@dataclass(frozen=True)
class Sheet:
    """The rows of a sheet whose files exist. Without a column of labels, every label is empty."""

    roster: Roster
    entries: list[Entry]
    notes: list[str]
    reading: Reading
    """The settings, with any that the data itself has settled."""

    @property
    def holds_recordings(self) -> bool:
        """Whether a file can give several samples, so that the roster is not yet that of the samples."""
        return self.reading.cuts or any(is_recording(entry.path) for entry in self.entries)


def is_recording(path: Path) -> bool:
    return path.name.lower().endswith(RECORDING.suffixes)


def with_paths(table: SheetTable, pattern: str, folder: Path) -> SheetTable:
    """The table with a first column of paths, and a row for each file that a row's pattern matches."""
    if not table.can_fill(pattern):
        raise InputError(
            f"reading.path_pattern must name columns in braces, but is {pattern!r}. The columns are "
            f"{listing(table.titles)}."
        )
    if not table.roles(Reading()).keys() & {"subject", "id"}:
        # Whatever tells the rows apart tells their subjects apart.
        fields = [table.place(title) or 0 for title, _ in FIELD.findall(pattern)]
        place = max(fields, key=lambda place: len(set(table.column(place))))
        table = SheetTable(
            [*table.titles, "subject"], [(line, [*cells, cells[place]]) for line, cells in table.rows]
        )
    rows = []
    for line, cells in table.rows:
        values = {
            field[0]: cells[table.place(field[1]) or 0].zfill(int(field[2] or 0))
            for field in FIELD.finditer(pattern)
        }
        plain, wild = pattern, pattern.replace("[", "[[]")
        for field, value in values.items():
            plain, wild = plain.replace(field, value), wild.replace(field, escape(value))
        found = sorted(glob(wild, root_dir=folder, recursive=True)) if "*" in pattern else []  # noqa: PTH207
        rows += [(line, [path if all(values.values()) else "", *cells]) for path in found or [plain]]
    return SheetTable(
        [
            "path",
            *(
                f"{title} (of the sheet)" if i == table.place("path") else title
                for i, title in enumerate(table.titles)
            ),
        ],
        rows,
    )


def read_sheet(
    table: SheetTable,
    folder: Path,
    reading: Reading,
    labelled: bool,
    errors: list[str],
    notes: list[str],
    by_subject: bool = False,
) -> Sheet:
    """Add to ``errors`` whatever does not stop the rest from being checked.

    ``by_subject``: the paths were found for a table that has a row for each subject.
    """
    columns = sheet_columns(table, reading, labelled, errors, notes)
    lines, paths = [line for line, _ in table.rows], columns["path"]
    ids = _ids(columns, lines, by_subject)
    roster = Roster(ids, [""] * len(ids), None, None, columns.get("session"), columns.get("site"))
    rows = list(range(len(ids)))
    if labelled:
        roster = replace(roster, labels=columns.get("label", roster.labels), split=columns.get("split"))
        rows = labelled_rows(roster, reading, notes) if "label" in columns else rows
    if empty := [ids[row] for row in rows if not paths[row]]:
        notes.append(f"Left out {counted(len(empty), 'row')} with no path: {listing(empty)}.")
    rows = [row for row in rows if paths[row]]
    entries = _entries(columns, rows, lines, folder, reading, errors, notes)
    rows = list(entries) if reading.missing_files == "skip" else rows
    if not rows:
        errors.append(" ".join(["No row is left to read.", *notes]))
    subjects, origin = _subjects(columns, rows, by_subject)
    roster = replace(
        roster,
        groups=_groups(columns, subjects, origin, rows, reading, labelled, by_subject, notes),
        subjects=subjects,
        covariates=spare_columns(table, reading, notes),
    )
    sheet = Sheet(roster.take(list(entries)), list(entries.values()), notes, reading)
    if rows and labelled:
        errors += _repeats(sheet.roster.ids, sheet.entries)
        if "label" in columns and not sheet.holds_recordings:
            check_roster(roster.take(rows), reading, errors, notes)
        elif "label" not in columns and not sheet.holds_recordings and not reading.label_column:
            errors.append(no_labels(table, reading))
    return sheet


def sheet_columns(
    table: SheetTable, reading: Reading, labelled: bool, errors: list[str], notes: list[str]
) -> dict[str, list[str]]:
    """The cells of each role's column, unless it is empty."""
    places = table.roles(reading)
    errors += [
        f"There is no column named {title}, which reading.{role}_column names. {suggest(title, table.titles)}"
        for role, title in asked_titles(reading).items()
        if labelled and role not in places and title != NO_COLUMN
    ]
    errors += [
        f"Two columns are named {title}. Rename one." for title in table.repeated(list(places.values()))
    ]
    columns = {role: table.column(place) for role, place in places.items()}
    in_use = {role: cells for role, cells in columns.items() if any(cells) or role in ("path", "label")}
    if empty := [table.titles[places[role]] for role in columns if role not in in_use]:
        notes.append(f"Columns of the sheet that are empty, so not used: {listing(empty)}.")
    for role in in_use.keys() & {"label", "group", "subject", "session", "site"}:
        in_use[role] = [normalize("NFC", cell) for cell in in_use[role]]
    return in_use


def spare_columns(
    table: SheetTable, reading: Reading, notes: list[str], data: frozenset[int] = frozenset()
) -> dict[str, list[str]]:
    """By title, the columns that play no role. Those in ``data`` are read elsewhere."""
    taken = {*table.roles(reading).values(), *data}
    spare: dict[str, list[str]] = {}
    for place, title in enumerate(table.titles):
        if title and place not in taken:
            name = f"{title} (column {place + 1})" if title in spare else title
            spare[name] = [normalize("NFC", cell) for cell in table.column(place)]
    if spare:
        notes.append(f"Other columns of the sheet, kept as covariates: {listing(spare)}.")
    return spare


def no_labels(table: SheetTable, reading: Reading) -> str:
    """The error of a sheet without a column of labels."""
    taken = {place for role, place in table.roles(reading).items() if role != "group"}
    spare = [title for place, title in enumerate(table.titles) if title and place not in taken]
    return (
        f"There is no column named label. Name the column of classes, as in reading.label_column="
        f"{[*spare, 'TITLE'][0]}. The columns are {listing(table.titles)}."
    )


def _ids(columns: dict[str, list[str]], lines: list[int], by_subject: bool) -> list[str]:
    given = columns.get("id", [""] * len(lines))
    if by_subject:
        subjects = columns.get("id") or columns.get("subject", given)
        counts = Counter(subjects)
        runs = [run_name(Path(path)) for path in columns["path"]]
        runs = runs if len(set(runs)) == len(runs) else [""] * len(runs)
        given = [
            subject if counts[subject] == 1 else run for subject, run in zip(subjects, runs, strict=True)
        ]
    return [
        name or path or f"line {line}" for name, path, line in zip(given, columns["path"], lines, strict=True)
    ]


def _subjects(
    columns: dict[str, list[str]], rows: list[int], by_subject: bool
) -> tuple[list[str] | None, str]:
    """Each row's subject, and what names it."""
    subjects, origin = columns.get("subject") or (columns.get("id") if by_subject else None), "the sheet"
    named = [entities(Path(path)).get("sub") for path in columns["path"]]
    if subjects is None and all(named[row] for row in rows):
        subjects, origin = [f"sub-{name}" for name in named], "the files' names"
    # Where the task is to recognise the subject, none can be held out.
    labels = [label.removeprefix("sub-") for label in columns.get("label", [])]
    if subjects is None or labels == [subject.removeprefix("sub-") for subject in subjects]:
        return None, origin
    return subjects, origin


def _groups(
    columns: dict[str, list[str]],
    subjects: list[str] | None,
    origin: str,
    rows: list[int],
    reading: Reading,
    labelled: bool,
    by_subject: bool,
    notes: list[str],
) -> list[str] | None:
    """A column of groups, or else the subjects. In a table of subjects, `group` is as often the diagnosis."""
    if reading.group_column or subjects is None:
        return columns.get("group")
    if "group" in columns and not by_subject:
        groups_of = defaultdict(set)
        for row in rows:
            groups_of[subjects[row]].add(columns["group"][row])
        if spread := [subject for subject, groups in groups_of.items() if len(groups) > 1]:
            notes.append(
                "These subjects lie in several groups, so are both trained and tested on: "
                f"{listing(spread)}. "
                "To score new subjects, name their column in reading.group_column."
            )
        return columns["group"]
    if not labelled:
        return subjects
    kept = [subjects[row] for row in rows]
    if subjects_as_groups(kept, origin, notes) or (len(set(kept)) > 1 and (by_subject or reading.cuts)):
        return subjects
    return None


def _entries(
    columns: dict[str, list[str]],
    rows: list[int],
    lines: list[int],
    folder: Path,
    reading: Reading,
    errors: list[str],
    notes: list[str],
) -> dict[int, Entry]:
    """By row, the files of those rows that have them all."""
    entries, absent = {}, []
    for row in rows:
        cells = [columns[role][row] if role in columns else "" for role in ("path", "confounds", "skeleton")]
        files = [_locate(cell, folder) if cell else None for cell in cells]
        lost = [cell for cell, file in zip(cells, files, strict=True) if cell and file is None]
        absent += [f"{cell} (line {lines[row]})" for cell in lost]
        if files[0] and not lost:
            entries[row] = Entry(files[0], files[1], files[2], options_of(reading))
    if absent and reading.missing_files == "skip":
        notes.append(f"Left out {counted(len(rows) - len(entries), 'row')} with no file: {listing(absent)}.")
    elif absent:
        errors.append(
            f"{counted(len(absent), 'file')} not found: {listing(absent)}. "
            "Paths start from the sheet's folder. "
            "Mend them, or set reading.missing_files=skip."
        )
    return entries


def _locate(cell: str, folder: Path) -> Path | None:
    """The file that a cell names, if need be with Windows' backslashes, or accents as macOS stores them."""
    slashed = cell.replace("\\", "/")
    for spelling in (cell, slashed, normalize("NFC", slashed), normalize("NFD", slashed)):
        # Unlike pathlib's, these two never raise on a name that is too long or on an unknown user.
        path = folder / os.path.expanduser(spelling)  # noqa: PTH111
        if os.path.isfile(path):  # noqa: PTH113
            return path
    return None


def _repeats(ids: list[str], entries: list[Entry]) -> list[str]:
    files = Counter(entry.path.resolve() for entry in entries)
    if twice := [file for file, count in files.items() if count > 1]:
        return [
            f"Listed more than once, so would be trained and tested on: {listing(twice)}. Keep one row each."
        ]
    return repeated_ids(ids, "the column group")
