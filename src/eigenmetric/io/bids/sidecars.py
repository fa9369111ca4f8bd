"""The JSON files in which BIDS describes a scan or a recording."""

import json
from math import inf
from pathlib import Path

from eigenmetric.errors import FileError
from eigenmetric.io.bids.inheritance import descriptions
from eigenmetric.io.tables.cells import table_text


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
