"""A table with a row for each sample, and a column for each entry of its matrix's triangle."""

import re
from collections import Counter
from pathlib import Path

from eigenmetric.errors import InputError
from eigenmetric.io.arrays.stack import Stack
from eigenmetric.io.connectomes.matrices import is_triangular_number
from eigenmetric.io.metadata.roster import (
    Roster,
    check_roster,
    labelled_rows,
    repeated_ids,
    subjects_as_groups,
)
from eigenmetric.io.metadata.sheet import no_labels, sheet_columns, spare_columns
from eigenmetric.io.metadata.sheet_table import SheetTable
from eigenmetric.io.settings import Reading
from eigenmetric.io.tables.spelling import is_missing, is_number, to_numbers
from eigenmetric.notes import listing

_FEWEST = 6
"""Unless the user says that it holds triangles, a table with fewer such columns is not taken to."""


def edge_columns(table: SheetTable, reading: Reading) -> list[int]:
    """The columns of numbers, or those of them that are numbered alike, as E0, E1, ... are."""
    taken = table.roles(reading).values()
    first = table.rows[0][1] if table.rows else []
    numeric = [
        i
        for i, cell in enumerate(first)
        if table.titles[i] and i not in taken and (is_number(cell) or is_missing(cell))
    ]
    forms = {i: re.sub(r"\d+", "0", table.titles[i]) for i in numeric}
    for form, count in Counter(forms.values()).most_common(1):
        if 2 * count > len(numeric) > 2:
            numeric = [i for i in numeric if forms[i] == form]
    fits = len(numeric) >= _FEWEST and is_triangular_number(len(numeric))
    return numeric if fits or reading.triangle else []


def read_vector_table(
    table: SheetTable,
    path: Path,
    reading: Reading,
    labelled: bool,
    errors: list[str],
    notes: list[str],
    trained_on: list[str] | None,
) -> Stack:
    """``trained_on`` has the titles of a model's columns, which are then taken in its order."""
    edges = edge_columns(table, reading)
    if trained_on:
        if absent := [title for title in trained_on if title not in table.titles]:
            raise InputError(
                f"{path} lacks the columns {listing(absent)}, which the model was trained on. Add them."
            )
        edges = [table.titles.index(title) for title in trained_on]
    columns = sheet_columns(table, reading, labelled, errors, notes)
    places = [f"line {line}" for line, _ in table.rows]
    values = to_numbers([[cells[i] for i in edges] for _, cells in table.rows], places, path)
    subjects = None if reading.group_column else columns.get("subject")
    groups = columns.get("group") or (
        subjects_as_groups(subjects, "the table", notes) if labelled else subjects
    )
    labels = columns.get("label", [""] * len(places))
    split, sessions, sites, named_subjects = map(columns.get, ("split", "session", "site", "subject"))
    spare = spare_columns(table, reading, notes, frozenset(edges))
    roster = Roster(
        columns.get("id", places), labels, groups, split, sessions, sites, named_subjects, None, spare
    )
    rows = list(range(len(places)))
    if labelled and "label" in columns:
        rows = labelled_rows(roster, reading, notes)
        errors += repeated_ids(roster.take(rows).ids, "the column group")
        check_roster(roster.take(rows), reading, errors, notes)
    elif labelled:
        errors.append(no_labels(table, reading))
    return Stack(
        lambda: list(values[rows]),
        (len(edges),),
        roster.take(rows),
        notes,
        reading,
        edges=[table.titles[i] for i in edges],
    )
