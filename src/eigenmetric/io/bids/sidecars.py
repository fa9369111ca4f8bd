"""What BIDS says about a file: in its name, and in small files beside it."""

import json
import re
from math import inf
from pathlib import Path

from eigenmetric.errors import InputError
from eigenmetric.io.tables.cells import split_cells, table_text

OF_THE_RUN = ("sub", "ses", "task", "acq", "ce", "rec", "dir", "run")
"""The entities that name an acquisition, as opposed to what was made from it."""


def stem(path: Path) -> str:
    """The name without its suffix, which may be two, as in ``.nii.gz``."""
    return Path(path.name.removesuffix(".gz")).stem


def entities(path: Path) -> dict[str, str]:
    """Such as {"sub": "01", "task": "rest"}, from a file's name."""
    return dict(re.findall(r"(?:^|_)([a-z]+)-([A-Za-z0-9+]+)(?=_|$)", stem(path)))


def run_name(path: Path) -> str:
    """The part of a file's name that names its acquisition; empty if it has none."""
    return "_".join(f"{key}-{value}" for key, value in entities(path).items() if key in OF_THE_RUN)


def of_same_run(path: Path, *endings: str, inherited: bool = False) -> Path | None:
    """The first file beside ``path`` that is named for its acquisition, and has one of these endings.

    If it can be ``inherited``, a file that leaves the last parts of that name out serves too.
    """
    parts = run_name(path).split("_") if run_name(path) else []
    names = ["_".join(parts[:count]) for count in range(len(parts), 0, -1)][: None if inherited else 1]
    files = [path.with_name(f"{name}_{ending}") for name in names for ending in endings]
    return next((file for file in files if file.is_file()), None)


def descriptions(path: Path) -> list[Path]:
    """The JSON files that describe ``path``, its own first; then those of its task in the folders above."""
    found = [path.with_name(f"{stem(path)}.json")]
    if (task := entities(path).get("task")) and path.absolute().parent.name in ("func", "eeg", "meg", "emg"):
        name = f"task-{task}_{stem(path).rpartition('_')[2]}.json"
        found += [folder / name for folder in path.absolute().parents[:4]]
    return [file for file in found if file.is_file()]


def described_rate(path: Path) -> float | None:
    """The time points a second that a sidecar gives for ``path``."""
    for file in descriptions(path):
        try:
            about = dict(json.loads(table_text(file)))
        except (TypeError, ValueError) as error:
            raise InputError(f"{file} is not sound JSON ({error}). Mend it.") from None
        for key in ("RepetitionTime", "SamplingFrequency"):
            if (value := about.get(key)) is None or value == "TR":
                continue
            if type(value) not in (int, float) or not 0 < value < inf:
                raise InputError(f"{file}: {key} is {value!r}, but must be a number above 0. Mend it.")
            return 1 / value if key == "RepetitionTime" else float(value)
    return None


def read_records(path: Path) -> list[tuple[int, dict[str, str]]]:
    """The rows of a TSV file under its header, each with its line."""
    rows = split_cells(table_text(path), "\t", path)
    return [(line, dict(zip(rows[0][1], cells, strict=False))) for line, cells in rows[1:]]
