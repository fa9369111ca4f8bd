"""``eigenmetric inspect``: what a run would read, as text."""

from pathlib import Path

import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.fmri.scans import read_header
from eigenmetric.io.formats import SHEETS
from eigenmetric.io.metadata.table_file import lists_samples
from eigenmetric.io.read import read
from eigenmetric.io.read_study import described
from eigenmetric.io.settings import Reading
from eigenmetric.io.source import open_source
from eigenmetric.io.tables.cells import read_cells
from eigenmetric.notes import counted, listing, printable
from eigenmetric.study import Study

_MOST_ROWS, _MOST_COLUMNS = 40, 12


def inspect(path: Path, reading: Reading, descriptor: Descriptor) -> str:
    """The samples, channels, classes and notes. Of scans only the headers are read, which takes seconds."""
    cells = read_cells(path) if path.is_file() and path.suffix.lower() in SHEETS else None
    is_study = not path.is_file() or reading.events or path.suffix.lower() in (".npz", ".mat")
    if not (is_study or (cells and lists_samples(path, cells, reading))):
        study = read(open_source(path, reading, labelled=False, cells=cells))
        alone = "This file is read without labels. A run needs a sheet of such files, or reading.events."
        return _text(study, [*study.notes, alone], has_classes=False)
    source = open_source(path, reading, cells=cells)
    study = read(source, None if source.scans else descriptor, read_scan=read_header)
    features = [f"Features: {descriptor.resolved(study.raw_kind or study.kind).sentence()}"]
    if source.scans:
        features.append("The voxels were not read, so a run may still find flat regions.")
    else:
        study = described(study, descriptor, path)
    return _text(study, [*study.notes, *features], has_classes=source.reading.target != "numbers")


def _text(study: Study, notes: list[str], has_classes: bool) -> str:
    parts = [f"{counted(len(study), 'sample')}: {listing(study.ids, 5)}"]
    if study.channels:
        parts.append(f"{counted(len(study.channels), 'channel')}: {listing(study.channels, 500)}")
    if has_classes:
        parts.append(_sizes(study.labels, "class", "classes"))
        names = [name for name in ("group", "site", "session", "split") if study.column(name) is not None]
        parts += [_classes_by(name, study) for name in names]
        if study.groups is None:
            parts.append("No groups: each sample is taken to be independent of the others.")
    elif study.groups is not None:
        parts.append(_sizes(study.groups, "group", "groups"))
    parts.append("\n".join(["Notes:", *(f"  - {note}" for note in notes)]))
    return printable("\n\n".join(parts)) + "\n"


def _sizes(cells: Array, noun: str, plural: str) -> str:
    sizes = pd.Series(cells).value_counts().sort_index()
    return f"{counted(len(sizes), noun, plural)}: {listing(f'{name} ({n})' for name, n in sizes.items())}"


def _classes_by(name: str, study: Study) -> str:
    table = pd.crosstab(pd.Series(study.column(name), name=name), pd.Series(study.labels, name=""))
    return (
        f"Classes by {name} ({len(table)}):\n{table.to_string(max_rows=_MOST_ROWS, max_cols=_MOST_COLUMNS)}"
    )
