"""Predictions → ``report.html``, with its tables and figures as files."""

import json

from eigenmetric.evaluation.reference import summary_line
from eigenmetric.report.page import write_report
from eigenmetric.stages.collect import collect
from eigenmetric.stages.job import Job
from eigenmetric.storage.atomic import write_text


def run(job: Job) -> None:
    """The keyed output holds the line that the terminal shows at the end."""
    results = collect(job, json.loads(job.path("provenance.json").read_text("utf-8")))
    write_report(results, job.path("."))
    write_text(job.output, summary_line(results) or "")
