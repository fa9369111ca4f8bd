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
    selection: Path | None,
    trials: Path | None,
    examination: Path | None,
    summary: Path,
    scores: Path,
    claims: Path,
    provenance: Path,
    prediction_tables: list[Path],
    timing_tables: list[Path],
    chance: Path | None,
    connections: Path | None,
    networks: Path | None,
    finding: Path | None,
    *,
    config: dict[str, Any],
    experiments: list[ExperimentEntry],
    methods: dict[str, MethodInfo],
    classifiers: dict[str, ClassifierInfo],
    left_out: LeftOut,
    origins: Origins,
    analysis: str,
) -> None:
    """Write all the tables, or none. ``summary`` holds them too, for the report.

    ``predictions`` has the files of each of ``experiments`` in turn, and the lists of tables one for each.
    The paths that may be None belong to the experiment that is examined. ``analysis`` is the function, as
    ``module:name``, that adds the statistics and verdicts to the results.
    """
    divided: list[Splits] = [read_object(path, "splits") for path in splits]
    described: list[Overview] = [read_object(path, "overview") for path in overviews]
    examined = read_object(examination, "examination") if examination else None
    selected = read_object(selection, "selection") if selection else None
    tried = read_object(trials, "trials") if trials else None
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
        found[result.name] = (
            replace(
                result,
                examination=examined,
                selection=selected,
                adaptation=tried,
                notes=result.notes + examined.notes,
            )
            if examined and entry.info.is_examined
            else result
        )
        checksums[entry.info.dataset] = own[entry.representations[0]].study.checksum
    record = provenance_of(config, origins, checksums, left_out)
    results = Results(config, found, left_out.experiments, methods, classifiers, record, left_out.methods)
    results = resolve_name(analysis)(results)
    tables = {scores: score_table(results), claims: results.claim_table()}
    for experiment, rows, times in zip(found.values(), prediction_tables, timing_tables, strict=True):
        tables[rows] = _printed(experiment.predictions)
        tables[times] = _timings(experiment)
    texts = {provenance: json.dumps(record, indent=1, ensure_ascii=False) + "\n"}
    if examined and chance and connections and networks and finding:
        tables |= {chance: examined.chance_table(), connections: examined.connection_table()}
        tables[networks] = examined.network_table()
        (study,) = (one.study for one in results.summaries.values() if one.study)
        texts[finding] = study.finding.as_json()
    with all_or_none() as create:
        for path, table in tables.items():
            with create(path) as file:
                write_csv(table, file)
        for path, text in texts.items():
            with create(path) as file:
                file.write(text.encode())
        write_object(summary, "summary", results, compress=True)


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
