"""One fMRI scan → the time series of its regions."""

from pathlib import Path

from eigenmetric.intake.nifti import extract
from eigenmetric.intake.settings import Reading
from eigenmetric.intake.survey import Scan
from eigenmetric.stages.job import Job
from eigenmetric.storage.objects import write_object


def run(job: Job) -> None:
    files = job.context["files"]
    confounds = Path(files["confounds"]) if "confounds" in files else None
    scan = Scan(job.settings["id"], Path(files["scan"]), confounds)
    regions = extract(scan, Reading(**job.context["reading"]))
    write_object(job.output, "regions", {scan.id: regions})
