"""Refuse a run that would write over one of the files that it reads."""

from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from eigenmetric.errors import raise_errors

FIXED_NAMES = (
    *("scores.csv", "claims.csv", "provenance.json", "report.html", "model.npz", "tables/*", "figures/*"),
    *("*/predictions.csv", "*/timings.csv", "*/chance.csv", "*/connections.csv", "*/tables/*", "*/figures/*"),
)
"""The files and folders of a run whose names hold no key. A leading star stands for an experiment."""


def refuse_overlap(raw: Iterable[Path], out: Path, experiments: Iterable[str]) -> None:
    """Letter case does not count, since on some file systems it does not."""
    folder = out.resolve()
    patterns = [name for name in FIXED_NAMES if not name.startswith("*")]
    patterns += [f"{one}{name[1:]}" for one in experiments for name in FIXED_NAMES if name.startswith("*")]
    errors = []
    for path in raw:
        for place in {path.resolve(), path.parent.resolve() / path.name}:
            inside = place.relative_to(folder).as_posix().lower() if place.is_relative_to(folder) else ""
            if inside and any(fnmatch(inside, pattern.lower()) for pattern in patterns):
                errors.append(
                    f"{path} lies where the results go, and could be written over. Give another --out."
                )
    raise_errors(list(dict.fromkeys(errors)), f"A run into {folder}")
