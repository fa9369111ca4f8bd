"""Predictions → ``scores.csv``, ``claims.csv``, ``provenance.json``, and each experiment's tables."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from eigenmetric.evaluation.claims import claim_table
from eigenmetric.evaluation.results import Experiment
from eigenmetric.evaluation.scores import score_table
from eigenmetric.stages.collect import collect
from eigenmetric.stages.job import Job
from eigenmetric.stages.provenance import provenance
from eigenmetric.storage.atomic import atomic_file, write_text
from eigenmetric.storage.tables import csv_text

_ROWS = 100_000


def run(job: Job) -> None:
    results = collect(job, provenance(job.settings, job.context["code"]))
    for name, experiment in results.experiments.items():
        _write_long(
            experiment.predictions.drop(columns="nearest", errors="ignore"),
            job.path(f"{name}/predictions.csv"),
        )
        write_text(job.path(f"{name}/timings.csv"), csv_text(_timings(experiment)))
    write_text(job.path("scores.csv"), csv_text(score_table(results)))
    write_text(job.path("claims.csv"), csv_text(claim_table(results)))
    write_text(
        job.path("provenance.json"), json.dumps(results.provenance, indent=1, ensure_ascii=False) + "\n"
    )
    write_text(job.output, "")


def _write_long(table: pd.DataFrame, path: Path) -> None:
    """As ``csv_text`` would, but each distinct cell is formatted once."""
    columns = []
    for name in table:
        codes, values = pd.factorize(table[name])
        cells = [csv_text([[value, ""]]).removesuffix(",\n") for value in values.tolist()]
        columns.append(np.array(cells, object)[codes])
    with atomic_file(path) as file:
        file.write(csv_text([list(table)]).encode())
        for start in range(0, len(table), _ROWS):
            rows = zip(*(column[start : start + _ROWS] for column in columns), strict=True)
            file.write(("\n".join(map(",".join, rows)) + "\n").encode())


def _timings(experiment: Experiment) -> pd.DataFrame:
    """Processor seconds of learning and of each classifier, summed over the folds of a split."""
    rows = [
        (fit.task, fit.split, fit.method, fit.variant, step, seconds)
        for fit in experiment.fits
        for step, seconds in {
            "learn": fit.seconds,
            **{k: own["seconds"] for k, own in fit.classifiers.items()},
        }.items()
    ]
    keys = ["task", "split", "method", "variant", "step"]
    table = pd.DataFrame(rows, columns=[*keys, "cpu_seconds"])
    return table.groupby(keys, sort=False, as_index=False).sum().round(3)
