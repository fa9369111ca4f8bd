"""The small files, JSON and TSV, in which BIDS describes a scan or a recording."""

import json
from math import inf
from pathlib import Path

from eigenmetric.errors import FileError
from eigenmetric.io.bids.names import descriptions
from eigenmetric.io.tables.cells import split_cells, table_text


def described_rate(path: Path) -> float | None:
    """The rate in Hz that a sidecar gives for ``path``."""
    for file in descriptions(path):
        try:
            about = dict(json.loads(table_text(file)))
        except (TypeError, ValueError) as error:
            raise FileError(file, f"is not valid JSON ({error}).", "Mend it.") from None
        for key in ("RepetitionTime", "SamplingFrequency"):
            if (value := about.get(key)) is None or value == "TR":
                continue
            if type(value) not in (int, float) or not 0 < value < inf:
                raise FileError(file, f"has {key} {value!r}, but that must be a number above 0.", "Mend it.")
            return 1 / value if key == "RepetitionTime" else float(value)
    return None


def read_records(path: Path) -> list[tuple[int, dict[str, str]]]:
    """The rows of a TSV file under its header, each with its line."""
    rows = split_cells(table_text(path), "\t", path)
    return [(line, dict(zip(rows[0][1], cells, strict=False))) for line, cells in rows[1:]]
