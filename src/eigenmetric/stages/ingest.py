"""Raw files of a known data set → samples."""

from pathlib import Path

from eigenmetric.stages.job import Job, load_named
from eigenmetric.storage.objects import write_object


def run(job: Job) -> None:
    source = job.context.get("source")
    write_object(job.output, "samples", load_named(job.settings["reader"])(source and Path(source)))
