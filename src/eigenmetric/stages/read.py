"""A researcher's own files → samples."""

from pathlib import Path
from typing import Any

from eigenmetric.errors import InputError
from eigenmetric.intake.read import read
from eigenmetric.intake.settings import Reading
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
    write_object(job.output, "samples", samples)


def extracted(job: Job) -> dict[str, Any] | None:
    """The regions of each scan, if the data has scans."""
    parts = [read_object(path, "regions") for path in job.paths("regions")]
    return {name: regions for part in parts for name, regions in part.items()} or None
