"""``eigenmetric inspect``: what a run would read, as text."""

from pathlib import Path

import pandas as pd

from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.fmri.atlas import read_atlas
from eigenmetric.io.fmri.scans import Skimmer
from eigenmetric.io.read import read
from eigenmetric.io.read_study import read_described
from eigenmetric.io.settings import Reading
from eigenmetric.io.source import is_one_sample
from eigenmetric.io.survey import survey
from eigenmetric.notes import counted, listing, printable
from eigenmetric.study import Study

_MOST_ROWS, _MOST_COLUMNS = 40, 12


def inspect(path: Path, reading: Reading, descriptor: Descriptor) -> str:
    """Scans are not read but for their headers, which keeps it to seconds."""
    if path.is_file() and not reading.events and is_one_sample(path, reading):
        samples = read(path, reading, labelled=False)
        alone = "This file is read without labels. A run needs a sheet of such files, or reading.events."
        return _text(samples, [*samples.notes, alone], has_classes=False)
    found = survey(path, reading)
    features = f"Features: {descriptor.resolved(found.kind).sentence()}"
    has_classes = found.reading.target != "numbers"
    if not found.scans:
        samples = read_described(path, found, reading, descriptor)
        return _text(samples, [*samples.notes, features], has_classes)
    skimmer = Skimmer(found.reading, read_atlas(reading.atlas))
    samples = read(path, reading, {scan.id: skimmer.skim(scan) for scan in found.scans})
    unread = "The voxels were not read, so a run may still find flat regions."
    return _text(samples, [*samples.notes, features, unread], has_classes)


def _text(samples: Study, notes: list[str], has_classes: bool) -> str:
    parts = [f"{counted(len(samples.ids), 'sample')}: {listing(samples.ids, 5)}"]
    if samples.channels:
        parts.append(f"{counted(len(samples.channels), 'channel')}: {listing(samples.channels, 500)}")
    if has_classes:
        sizes = pd.Series(samples.labels).value_counts().sort_index()
        parts.append(
            f"{counted(len(sizes), 'class', 'classes')}: "
            f"{listing(f'{name} ({n})' for name, n in sizes.items())}"
        )
        columns = {
            "group": samples.groups,
            "site": samples.sites,
            "session": samples.sessions,
            "split": samples.split,
        }
        parts += [
            _by(title, cells.tolist(), samples) for title, cells in columns.items() if cells is not None
        ]
        parts += (
            ["No groups: each sample is taken to be independent of the others."]
            if samples.groups is None
            else []
        )
    elif samples.groups is not None:
        sizes = pd.Series(samples.groups).value_counts().sort_index()
        parts.append(
            f"{counted(len(sizes), 'group')}: {listing(f'{name} ({n})' for name, n in sizes.items())}"
        )
    parts.append("\n".join(["Notes:", *(f"  - {note}" for note in notes)]))
    return printable("\n\n".join(parts)) + "\n"


def _by(title: str, cells: list[str], samples: Study) -> str:
    table = pd.crosstab(pd.Series(cells, name=title), pd.Series(samples.labels, name=""))
    return (
        f"Classes by {title} ({len(table)}):\n{table.to_string(max_rows=_MOST_ROWS, max_cols=_MOST_COLUMNS)}"
    )
