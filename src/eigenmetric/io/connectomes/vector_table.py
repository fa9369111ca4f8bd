"""A table with a row for each sample, and a column for each entry of its matrix's triangle."""

import re
from collections import Counter
from dataclasses import replace

from eigenmetric.errors import FileError
from eigenmetric.io.file_data import FileData, placeholder
from eigenmetric.io.metadata.sheet import no_labels, sheet_columns, spare_columns
from eigenmetric.io.metadata.sheet_table import SheetTable
from eigenmetric.io.metadata.table import check_ids, check_table, groups_of, labelled_rows, new_table
from eigenmetric.io.settings import Reading
from eigenmetric.io.shapes import is_triangular_number
from eigenmetric.io.source import Source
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


def read_vector_table(sheet: SheetTable, source: Source) -> Source:
    """For a trained model, its own columns are taken, in its order."""
    reading, log, layout = source.reading, source.log, source.trained and source.trained.layout
    edges = edge_columns(sheet, reading)
    if layout and layout.edges:
        if absent := [title for title in layout.edges if title not in sheet.titles]:
            cause = f"lacks the columns {listing(absent)}, which the model was trained on."
            raise FileError(source.path, cause, "Add them.")
        edges = [sheet.titles.index(title) for title in layout.edges]
    columns = sheet_columns(sheet, source)
    places = [f"line {line}" for line, _ in sheet.rows]
    values = to_numbers([[cells[i] for i in edges] for _, cells in sheet.rows], places, source.path)
    groups = groups_of(columns, "the table", source.labelled, reading, log)
    table = new_table(columns.get("id", places), {**columns, "group": groups})
    covariates = spare_columns(sheet, source, edges)
    if source.labelled and "label" in columns:
        table = labelled_rows(table, reading, log)
        check_ids(table, "the column group", log)
        check_table(table, reading, log)
    elif source.labelled:
        log.error(no_labels(sheet, reading))
    return replace(
        source,
        table=table,
        covariates=covariates,
        load_arrays=lambda: list(values),
        header=FileData(placeholder((len(edges),))),
        edges=[sheet.titles[i] for i in edges],
    )
