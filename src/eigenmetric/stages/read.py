"""A researcher's own files → samples."""

from pathlib import Path
from typing import Any

from eigenmetric.errors import InputError, raise_faults, suggest
from eigenmetric.intake.read import read
from eigenmetric.intake.settings import Reading
from eigenmetric.samples import Samples
from eigenmetric.stages.job import Job
from eigenmetric.storage.objects import read_object, write_object


def run(job: Job) -> None:
    source = Path(job.context["source"])
    samples = read(source, Reading(**job.context["reading"]), extracted(job))
    if samples.kind == "vector":
        raise InputError(
            f"{source} holds a vector for each sample, but the comparison needs matrices (n × d × d), time "
            "series, pictures, skeletons or scans. For vectors, use LMNN or CayleyKleinLMNN from Python."
        )
    raise_faults(_unknown_groups(job.settings.get("train_groups", []), samples), str(source))
    write_object(job.output, "samples", samples)


def extracted(job: Job) -> dict[str, Any] | None:
    """The regions of each scan, if the data has scans."""
    parts = [read_object(path, "regions") for path in job.paths("regions")]
    return {name: regions for part in parts for name, regions in part.items()} or None


def _unknown_groups(names: list[str], samples: Samples) -> list[str]:
    # Without groups, the tiles of a picture can still form one, under the picture's id.
    known = set((samples.ids if samples.groups is None else samples.groups).tolist())
    return [
        f"{name!r} in comparison.protocol.train_groups is not a group. "
        + ("Give each sample its group." if samples.groups is None else suggest(name, known))
        for name in dict.fromkeys(names)
        if name not in known
    ]
