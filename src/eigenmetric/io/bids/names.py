"""What BIDS says in a file's name, and which other files belong to it by theirs."""

import re
from pathlib import Path

from eigenmetric.io.file_data import SampleFile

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


def confounds_beside(scan: Path) -> Path | None:
    """The table that fMRIPrep writes for a run."""
    return of_same_run(scan, "desc-confounds_timeseries.tsv", "desc-confounds_regressors.tsv")


def outliers_beside(series: Path) -> Path | None:
    """The time points that XCP-D flags in a run of region series."""
    return of_same_run(series, "outliers.tsv") if series.name.endswith("_timeseries.tsv") else None


def motion_beside(series: Path) -> Path | None:
    """A table with the head's motion in a run, from XCP-D or fMRIPrep."""
    if not series.name.endswith(("_timeseries.tsv", ".nii", ".nii.gz")):
        return None
    return of_same_run(series, "desc-filtered_motion.tsv", "motion.tsv") or confounds_beside(series)


def subject_of(path: Path) -> str:
    """Such as "sub-01"; empty if the name has no subject."""
    return f"sub-{subject}" if (subject := entities(path).get("sub")) else ""


def has_confounds(file: SampleFile) -> bool:
    """Whether a table says what to regress out of a series, what to drop, or how the head moved."""
    return bool(file.confounds or outliers_beside(file.path) or motion_beside(file.path))
