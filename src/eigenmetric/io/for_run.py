"""The reader of a user's own files in a run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from eigenmetric.errors import raise_errors, suggest
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.builder import Kept
from eigenmetric.io.read import read
from eigenmetric.io.regions import Regions
from eigenmetric.io.settings import Reading
from eigenmetric.io.source import open_source
from eigenmetric.study import Study


def read_for_run(
    data: Path,
    reading: dict[str, Any],
    descriptor: dict[str, Any] | None,
    train_groups: list[str],
    keeps: Kept,
    atlas: Path | None = None,
    extracted: Mapping[str, Regions] = {},
) -> Study:
    """Recordings come with their ``descriptor``: each is described at once, so that only one is held.

    ``extracted`` has the regions of each scan, by its id.
    """
    source = open_source(data, Reading(**reading, atlas=atlas))
    by_path = {file.path: extracted[sample] for sample, file in source.scans.items()}
    features = None if descriptor is None else Descriptor(**descriptor)
    study = read(source, features, read_scan=lambda file, reading, atlas: by_path[file.path], keeps=keeps)
    raise_errors(_unknown_groups(train_groups, study), str(data))
    return study


def _unknown_groups(names: list[str], study: Study) -> list[str]:
    # Without groups, the tiles of a picture can still form one, under the picture's id.
    known = set((study.ids if study.groups is None else study.groups).tolist())
    return [
        f"{name!r} in comparison.protocol.train_groups is not a group. "
        + ("Give each sample its group." if study.groups is None else suggest(name, known))
        for name in dict.fromkeys(names)
        if name not in known
    ]
