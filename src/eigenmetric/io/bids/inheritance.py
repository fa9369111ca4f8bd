"""The sidecars that apply to a file, by the inheritance principle of BIDS.

PyBIDS does this only for a whole, indexed data set, and MNE-BIDS only for recordings that lie in one.
"""

import os
import time
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from eigenmetric.io.bids.names import entities, run_name, stem

_Index = dict[tuple[str, str], list[tuple[str, dict[str, str]]]]
_SETTLED_NS = 3 * 10**9
"""A folder that changed less long ago could change again without a new date, so its listing is not kept."""


def inherited(path: Path, ending: str, **further: str) -> list[Path]:
    """The files with this ending, such as ``events.tsv``, whose entities ``path`` has too: the nearest first.

    They lie in its folder or above it. ``further`` entities take the place of those of ``path``.
    """
    own, found = entities(path) | further, list[Path]()
    for folder in _levels(path) if entities(path) else []:
        index = _index(folder)
        listed = [one for subject in {own.get("sub", ""), ""} for one in index.get((ending, subject), [])]
        fitting = sorted((-len(named), name) for name, named in listed if named.items() <= own.items())
        found += [folder / name for _, name in fitting if (folder / name).is_file()]
    return found


def sidecar(path: Path, ending: str) -> Path | None:
    """The one table that counts, since tables are not merged."""
    return next(iter(inherited(path, ending)), None)


def of_same_run(path: Path, ending: str, **further: str) -> Path | None:
    """A table with a row for each time point, which no other run can share."""
    files = inherited(path, ending, **further) if run_name(path) else []
    return next(
        (
            file
            for file in files
            if run_name(file) == run_name(path) and further.items() <= entities(file).items()
        ),
        None,
    )


def descriptions(path: Path) -> list[Path]:
    """The JSON files that describe ``path``. Where two have a key, the earlier counts."""
    own, suffix = path.with_name(f"{stem(path)}.json"), stem(path).rpartition("_")[2]
    return list(dict.fromkeys([*[own] * own.is_file(), *inherited(path, f"{suffix}.json")]))


def _levels(path: Path) -> list[Path]:
    """Its folder, and those above it up to the one that holds the subjects."""
    folders = path.absolute().parents
    depth = next((i for i, folder in enumerate(folders[:3]) if folder.name.startswith("sub-")), -1)
    return [path.parent, *folders[1 : depth + 2]]


def _index(folder: Path) -> _Index:
    try:
        changed = folder.stat().st_mtime_ns
        listing = _listing if time.time_ns() - changed > _SETTLED_NS else _listing.__wrapped__
        return listing(folder.absolute(), changed)
    except OSError:
        return {}


@lru_cache(maxsize=64)
def _listing(folder: Path, changed: int) -> _Index:
    """By ending and subject, the names that consist of entities and an ending alone."""
    index: _Index = defaultdict(list)
    for name in os.listdir(folder):  # noqa: PTH208
        if name.endswith((".tsv", ".json")) and name.count("_") == len(named := entities(Path(name))):
            index[name.rpartition("_")[2], named.get("sub", "")].append((name, named))
    return index
