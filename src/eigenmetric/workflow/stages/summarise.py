"""Predictions → statistics and verdicts, ``scores.csv``, ``claims.csv`` and each experiment's tables."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from eigenmetric.evaluation.candidates import ClassifierInfo, MethodInfo
from eigenmetric.evaluation.design.tasks import Splits
from eigenmetric.evaluation.predictions import Predictions
from eigenmetric.evaluation.results import ExperimentResult, Results
from eigenmetric.evaluation.scoring.scores import score_table
from eigenmetric.evaluation.scoring.tables import curve_table, difference_table
from eigenmetric.storage.atomic import all_or_none
from eigenmetric.storage.objects import read_object, write_object
from eigenmetric.storage.tables import write_csv
from eigenmetric.workflow.stages.collect import collect
from eigenmetric.workflow.stages.provenance import provenance_of
from eigenmetric.workflow.stages.records import Overview
from eigenmetric.workflow.stages.summary_settings import ExperimentEntry, LeftOut, Origins


def run(
    splits: list[Path],
    overviews: list[Path],
    predictions: list[Path],
    selections: list[Path],
    trials: list[Path],
    examinations: list[Path],
    summary: Path,
    scores: Path,
    claims: Path,
    provenance: Path,
    benchmark_table: Path | None,
    curve_tables: list[Path],
    prediction_tables: list[Path],
    timing_tables: list[Path],
    chance: list[Path],
    connections: list[Path],
    networks: list[Path],
    finding: list[Path],
    *,
    config: dict[str, Any],
    experiments: list[ExperimentEntry],
    methods: dict[str, MethodInfo],
    classifiers: dict[str, ClassifierInfo],
    left_out: LeftOut,
    is_benchmark: bool,
    origins: Origins,
    analysis: str,
) -> None:
    """Write all the tables, or none. ``summary`` holds what the report needs of them.

    Each list has the files of the ``experiments`` in turn, as far as they have any. ``analysis`` is the
    function, as ``module:name``, that adds the statistics and verdicts to the results.
    """
    divided: list[Splits] = [read_object(path, "splits") for path in splits]
    described: list[Overview] = [read_object(path, "overview") for path in overviews]
    kinds = {"examine": "examination", "refit": "selection", "adapt": "trials"}
    waiting = dict(zip(kinds, map(iter, (examinations, selections, trials)), strict=True))
    files, found, checksums = iter(predictions), {}, {}
    for entry in experiments:
        own = {
            one.representation: one
            for one in described
            if one.folder == entry.folder and one.representation in entry.representations
        }
        result = collect(
            entry,
            [stored for stored in divided if stored.experiment == entry.info.name],
            own,
            _predictions([next(files) for _ in range(entry.n_files)]),
        )
        examined, selected, tried = (
            read_object(next(waiting[stage]), kind) if stage in entry.stages else None
            for stage, kind in kinds.items()
        )
        notes = result.notes + (examined.notes if examined else [])
        found[result.name] = replace(
            result, examination=examined, selection=selected, adaptation=tried, notes=notes
        )
        checksums[entry.info.dataset] = own[entry.representations[0]].study.checksum
    record = provenance_of(config, origins, checksums, left_out)
    results = Results(config, found, left_out.experiments, methods, classifiers, record, left_out.methods)
    results = replace(results, failed_studies=left_out.studies, is_benchmark=is_benchmark)
    results = resolve_name(analysis)(results)
    tables = {scores: score_table(results), claims: results.claim_table()}
    for experiment, rows, times in zip(found.values(), prediction_tables, timing_tables, strict=True):
        tables[rows] = _printed(experiment.predictions)
        tables[times] = _timings(experiment)
    texts = {provenance: json.dumps(record, indent=1, ensure_ascii=False) + "\n"}
    studies = [(found[name].examination, one.study) for name, one in results.summaries.items() if one.study]
    for (examined, study), *paths in zip(studies, chance, connections, networks, finding, strict=True):
        assert examined is not None
        own_tables = examined.chance_table(), examined.connection_table(), examined.network_table()
        tables |= dict(zip(paths, own_tables, strict=False))
        texts[paths[-1]] = study.finding.as_json()
    with_curves = [name for name, one in found.items() if one.info.train_sizes]
    tables |= {path: curve_table(results, name) for name, path in zip(with_curves, curve_tables, strict=True)}
    if benchmark_table:
        tables[benchmark_table] = difference_table(results)
    with all_or_none() as create:
        for path, table in tables.items():
            with create(path) as file:
                write_csv(table, file)
        for path, text in texts.items():
            with create(path) as file:
                file.write(text.encode())
        write_object(summary, "summary", _for_report(results), compress=True)


def _for_report(results: Results) -> Results:
    """Of the single predictions it shows only those of a study's model, and of a similarity search."""
    experiments = {}
    for name, experiment in results.experiments.items():
        study = results.summaries[name].study if name in results.summaries else None
        shown = experiment.predictions if "nearest" in experiment.predictions else experiment.predictions[:0]
        experiments[name] = replace(
            experiment, predictions=experiment.predictions_of(study.model, None) if study else shown
        )
    return replace(results, experiments=experiments)


def _predictions(paths: list[Path]) -> Iterator[Predictions]:
    """One file at a time, since the decision scores of many classes are large."""
    for path in paths:
        yield from read_object(path, "predictions")


def _printed(predictions: pd.DataFrame) -> pd.DataFrame:
    """The decision scores come last, where a new column disturbs no reader of the others."""
    shown = [name for name in predictions if name != "nearest"]
    return predictions[sorted(shown, key=lambda name: name.startswith("score"))]


def _timings(experiment: ExperimentResult) -> pd.DataFrame:
    """Processor seconds of learning and of each classifier, summed over the folds of a split."""
    rows = []
    for fit in experiment.fits:
        steps = {"learn": fit.seconds} | {name: one["seconds"] for name, one in fit.classifiers.items()}
        rows += [(fit.task, fit.split, fit.method, fit.variant, *step) for step in steps.items()]
    keys = ["task", "split", "method", "variant", "step"]
    table = pd.DataFrame(rows, columns=[*keys, "cpu_seconds"])
    return table.groupby(keys, sort=False, as_index=False).sum().round(3)
