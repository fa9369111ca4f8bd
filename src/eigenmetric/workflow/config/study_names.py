"""The names of a user's studies, which are also those of their folders."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from eigenmetric.io.moabb_settings import moabb_name
from eigenmetric.workflow.locations import SET_ASIDE

_TAKEN = {"datasets", "logs", "tables", "figures", SET_ASIDE}
"""Folders of a run that are no experiment's."""


def study_name(path: Path, experiments: Container[str]) -> str:
    """The file's stem, as far as a folder can bear it."""
    stem = re.sub(r"[^\w.+-]+", "-", moabb_name(path) or path.stem).strip(".+-")[:80] or "data"
    return f"{stem}-data" if _is_taken(stem, experiments) else stem


def study_names(paths: list[Path], experiments: Container[str]) -> list[str]:
    """Files of one stem are told apart by their folders."""
    names = [study_name(path, experiments) for path in paths]
    counts = Counter(name.lower() for name in names)
    return [
        study_name(Path(f"{path.parent.name}-{path.name}"), experiments) if counts[name.lower()] > 1 else name
        for path, name in zip(paths, names, strict=True)
    ]


def name_errors(names: Iterable[str], experiments: Iterable[str]) -> Iterator[str]:
    """Letter case does not count, as on a Mac."""
    taken = {name.lower() for name in experiments}
    for name in names:
        if _is_taken(name, taken):
            yield f"the name {name} is taken. List that study under the key studies, with another name."
        taken.add(name.lower())


def _is_taken(name: str, experiments: Container[str]) -> bool:
    is_output = name.endswith((".csv", ".json", ".html", ".npz"))
    return is_output or name.lower() in _TAKEN or name.lower() in experiments
