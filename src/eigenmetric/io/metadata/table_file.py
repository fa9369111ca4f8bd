"""A table that a user names: a sample sheet, a table of triangles, or the numbers of one sample."""

from dataclasses import replace
from pathlib import Path

from eigenmetric.errors import FileError
from eigenmetric.io.connectomes.vector_table import edge_columns, read_vector_table
from eigenmetric.io.log import ReadLog
from eigenmetric.io.metadata.sheet import no_labels, read_sheet, with_paths
from eigenmetric.io.metadata.sheet_table import SheetTable, find_table
from eigenmetric.io.settings import Reading
from eigenmetric.io.source import Source, open_file
from eigenmetric.io.tables.cells import Cells, read_cells


def open_table_file(source: Source) -> Source:
    """Its titles tell which of them it is."""
    path, reading, labelled = source.path, source.reading, source.labelled
    cells = source.cells or read_cells(path)
    table = find_table(path, cells, reading, source.log)
    has_paths = table is not None and "path" in table.roles(reading)
    # A model's pattern was made for its training data, so the paths of a new sheet win over it.
    by_pattern = labelled or (table and table.can_fill(reading.path_pattern) and not has_paths)
    if table and reading.path_pattern and by_pattern:
        table = with_paths(table, reading.path_pattern, path.parent)
        return read_sheet(table, path.parent, source, by_subject=True)
    if table and has_paths:
        return read_sheet(table, path.parent, source)
    if table and edge_columns(table, reading) and (reading.triangle or (labelled and not reading.cuts)):
        return read_vector_table(table, source)
    # It is no sheet, so what was logged of it as one does not hold.
    source.log.errors.clear()
    source.log.notes.clear()
    if labelled and not reading.events:
        raise _no_paths(path, table, reading)
    return open_file(replace(source, cells=cells))


def lists_samples(path: Path, cells: Cells, reading: Reading) -> bool:
    """Whether a table has a row for each sample, as opposed to being the data of one."""
    table = find_table(path, cells, reading, ReadLog())
    if table is None:
        return False
    return bool(table.roles(reading).keys() & {"path", "label", "subject"}) or table.can_fill(
        reading.path_pattern
    )


def _no_paths(path: Path, table: SheetTable | None, reading: Reading) -> FileError:
    roles = table.roles(reading) if table else {}
    title = table.titles[roles.get("subject", roles.get("id", 0))] if table else "participant_id"
    remedy = f"Add one, or say how the files are named, as in reading.path_pattern='{{{title}}}_*'."
    if table and "label" not in roles:
        remedy += f" {no_labels(table, reading)}"
    return FileError(path, "has no column named path.", remedy)
