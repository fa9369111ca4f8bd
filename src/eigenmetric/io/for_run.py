"""The reader of a user's own files in a run."""

from pathlib import Path
from typing import Any

from eigenmetric.errors import InputError, raise_errors, suggest
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.read import Extracted, read
from eigenmetric.io.settings import Reading
from eigenmetric.study import Study


def read_for_run(
    data: Path,
    reading: dict[str, Any],
    descriptor: dict[str, Any] | None,
    train_groups: list[str],
    atlas: Path | None = None,
    extracted: Extracted | None = None,
) -> Study:
    """Recordings come with their ``descriptor``: each is described at once, so that only one is held."""
    features = None if descriptor is None else Descriptor(**descriptor)
    study = read(data, Reading(**reading, atlas=atlas), extracted, descriptor=features)
    if study.kind == "vector":
        raise InputError(
            f"{data} holds a vector for each sample, but the comparison needs matrices (n × d × d), time "
            "series, pictures, skeletons or scans. For vectors, use LMNN or CayleyKleinLMNN from Python."
        )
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
