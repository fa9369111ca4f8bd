"""Sample sheets: a row for each file, with its label."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from glob import escape, glob
from pathlib import Path
from unicodedata import normalize

import pandas as pd

from eigenmetric.errors import InputError, suggest
from eigenmetric.io.bids.names import run_name, subject_of
from eigenmetric.io.file_data import SampleFile
from eigenmetric.io.metadata.names import subjects_in_one_spelling
from eigenmetric.io.metadata.sheet_table import FIELD, SheetTable
from eigenmetric.io.metadata.table import (
    STATED_SUBJECT,
    check_ids,
    check_table,
    labelled_rows,
    new_table,
    subjects_are_groups,
    unstated_subjects,
    with_settled_names,
)
from eigenmetric.io.metadata.titles import NO_COLUMN, asked_titles
from eigenmetric.io.settings import Reading
from eigenmetric.io.source import Source
from eigenmetric.notes import counted, listing
from eigenmetric.study import RENAMED, take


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
    titles = [title + RENAMED if i == table.place("path") else title for i, title in enumerate(table.titles)]
    return SheetTable(["path", *titles], rows)


def read_sheet(sheet: SheetTable, folder: Path, source: Source, by_subject: bool = False) -> Source:
    """The rows whose files exist. An error that does not stop the other checks goes to the log.

    ``by_subject``: the paths were found for a table that has a row for each subject.
    """
    reading, log = source.reading, source.log
    columns = sheet_columns(sheet, source)
    lines, paths = [line for line, _ in sheet.rows], columns["path"]
    ids = _ids(columns, lines, by_subject)
    used = ["session", "site", *["label"] * source.reads_labels, *["split"] * source.labelled]
    table = new_table(ids, {name: columns.get(name) for name in used})
    if source.labelled and "label" in columns:
        table = labelled_rows(table, reading, log)
    if empty := [ids[row] for row in table.index if not paths[row]]:
        log.note(f"Left out {counted(len(empty), 'row')} with no path: {listing(empty)}.")
    rows = [row for row in table.index if paths[row]]
    files = _files(columns, rows, lines, folder, source)
    rows = list(files) if reading.missing_files == "skip" else rows
    if not rows:
        log.error(" ".join(["No row is left to read.", *log.notes]))
    people = _subjects_and_groups(columns, rows, by_subject, source)
    table = table.assign(**{name: pd.Series(cells) for name, cells in people.items() if cells})
    covariates = spare_columns(sheet, source)
    source = replace(source, table=table.loc[list(files)], files=files, covariates=covariates)
    if rows and source.labelled:
        _check_repeats(source)
        if "label" in columns and not source.holds_recordings:
            check_table(table.loc[rows], reading, log)
        elif "label" not in columns and not source.holds_recordings and not reading.label_column:
            log.error(no_labels(sheet, reading))
    return source


def sheet_columns(table: SheetTable, source: Source) -> dict[str, list[str]]:
    """The cells of each role's column, unless it is empty."""
    places, log = table.roles(source.reading), source.log
    for role, title in asked_titles(source.reading).items():
        if source.labelled and role not in places and title != NO_COLUMN:
            remedy = suggest(title, table.titles)
            log.error(f"There is no column named {title}, which reading.{role}_column names. {remedy}")
    for title in table.repeated(list(places.values())):
        log.error(f"Two columns are named {title}. Rename one.")
    columns = {role: table.column(place) for role, place in places.items()}
    in_use = {role: cells for role, cells in columns.items() if any(cells) or role in ("path", "label")}
    if empty := [table.titles[places[role]] for role in columns if role not in in_use]:
        log.note(f"Columns of the sheet that are empty, so not used: {listing(empty)}.")
    for role in in_use.keys() & {"label", "group", "subject", "session", "site"}:
        in_use[role] = [normalize("NFC", cell) for cell in in_use[role]]
    return with_settled_names(in_use, source.reading, log) if source.labelled else in_use


def spare_columns(table: SheetTable, source: Source, data: Sequence[int] = ()) -> dict[str, list[str]]:
    """By title, the columns that play no role. Those in ``data`` are read elsewhere."""
    taken = {*table.roles(source.reading).values(), *data}
    spare: dict[str, list[str]] = {}
    for place, title in enumerate(table.titles):
        if title and place not in taken:
            name = f"{title} (column {place + 1})" if title in spare else title
            spare[name] = [normalize("NFC", cell) for cell in table.column(place)]
    if spare:
        source.log.note(f"Other columns of the sheet, kept as covariates: {listing(spare)}.")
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


def _subjects_and_groups(
    columns: dict[str, list[str]], rows: list[int], by_subject: bool, source: Source
) -> dict[str, list[str] | None]:
    """Those columns of the table. The subjects come from the sheet, or else from the files' names."""
    reading, log = source.reading, source.log
    given = columns.get("subject") or (columns.get("id") if by_subject else None)
    stated = given or [subject_of(Path(path)) for path in columns["path"]]
    if source.labelled and "subject" not in columns:
        if given or all(stated[row] for row in rows):
            stated = subjects_in_one_spelling(stated, reading, log)
        elif shown := unstated_subjects(
            {key: take(cells, rows) for key, cells in columns.items()}, reading, log
        ):
            by_row = dict(zip(rows, shown, strict=True))
            stated = [by_row.get(row, "") for row in range(len(stated))]
    labels = [label.removeprefix("sub-") for label in columns.get("label", [])]
    # Where the task is to recognise the subject, none can be held out.
    are_labels = labels == [subject.removeprefix("sub-") for subject in stated]
    if are_labels or not (given or all(stated[row] for row in rows)):
        return {STATED_SUBJECT: stated, "group": columns.get("group")}
    kept, groups = [stated[row] for row in rows], columns.get("group")
    origin = "the sheet" if given else "the files' names"
    # In a table of subjects, the column `group` is as often the diagnosis.
    if not reading.group_column and (by_subject or not groups):
        are_groups = not source.labelled or subjects_are_groups(kept, origin, log)
        groups = stated if are_groups or (len(set(kept)) > 1 and (by_subject or reading.cuts)) else None
    return {"subject": stated, "group": groups}


def _files(
    columns: dict[str, list[str]], rows: list[int], lines: list[int], folder: Path, source: Source
) -> dict[int, SampleFile]:
    """By row, the files of those rows that have them all."""
    files, absent, log = {}, [], source.log
    for row in rows:
        cells = [
            columns[role][row] if role in columns else ""
            for role in ("path", "confounds", "skeleton", "events")
        ]
        paths = [_locate(cell, folder) if cell else None for cell in cells]
        lost = [cell for cell, path in zip(cells, paths, strict=True) if cell and path is None]
        absent += [f"{cell} (line {lines[row]})" for cell in lost]
        if paths[0] and not lost:
            files[row] = SampleFile(paths[0], paths[1], paths[2], paths[3])
    if absent and source.reading.missing_files == "skip":
        log.note(f"Left out {counted(len(rows) - len(files), 'row')} with no file: {listing(absent)}.")
    elif absent:
        log.error(
            f"{counted(len(absent), 'file')} not found: {listing(absent)}. "
            "Paths start from the sheet's folder. Mend them, or set reading.missing_files=skip."
        )
    return files


def _locate(cell: str, folder: Path) -> Path | None:
    """The file that a cell names, if need be with Windows' backslashes, or accents as macOS stores them."""
    slashed = cell.replace("\\", "/")
    for spelling in (cell, slashed, normalize("NFC", slashed), normalize("NFD", slashed)):
        # Unlike pathlib's, these two never raise on a name that is too long or on an unknown user.
        path = folder / os.path.expanduser(spelling)  # noqa: PTH111
        if os.path.isfile(path):  # noqa: PTH113
            return path
    return None


def _check_repeats(source: Source) -> None:
    counts = Counter(file.path.resolve() for file in source.files.values())
    if twice := [path for path, count in counts.items() if count > 1]:
        source.log.error(
            f"Listed more than once, so would be trained and tested on: {listing(twice)}. Keep one row each."
        )
    else:
        check_ids(source.table, "the column group", source.log)
