"""Learned metrics and test parts → a prediction for each test sample."""

import json
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.evaluation.retrieval import retrieval_scores
from eigenmetric.geometry.euclidean import squared_distances
from eigenmetric.stages.chains import apply_chain
from eigenmetric.stages.classify import View, classify
from eigenmetric.stages.job import Job
from eigenmetric.stages.tasks import Unit, take, units
from eigenmetric.storage.objects import read_object, write_object

_UNLEARNED = {"chain": [], "seconds": 0.0, "warnings": []}


def run(job: Job) -> None:
    """Write a record for each task, split and variant."""
    settings = job.settings
    models = read_object(job.paths("models")[0], "models") if job.paths("models") else {}
    distances = {
        name: read_object(path, "distances")
        for name, path in zip(settings["share"]["representations"], job.paths("distances"), strict=False)
    }
    records = []
    for unit in units(job):
        for variant in settings["variants"] if unit.folds else []:
            fits = models.get((*unit.name, variant), [_UNLEARNED] * len(unit.folds))
            record = _evaluate(unit, fits, distances.get(unit.task.representation), settings)
            names = {"task": unit.task.name, "split": unit.split, "method": settings["method"]}
            records.append(names | {"variant": variant} | record)
    write_object(job.output, "predictions", records)


def _evaluate(
    unit: Unit, fits: list[dict[str, Any]], distances: Array | None, settings: dict[str, Any]
) -> dict[str, Any]:
    columns: dict[str, list[Array]] = {}
    predicted: dict[str, list[Array]] = {}
    accounts = []
    steps = {name: settings["classifiers"][name] for name in settings["order"]}
    for (train, test), fit in zip(unit.folds, fits, strict=True):
        test = _thinned(test, settings["max_test_samples"])
        view = _view(unit, train, test, fit["chain"], distances, settings["metric"])
        predictions, classifiers = classify(view, steps, settings["seed"])
        found = {"rows": unit.task.rows[test]}
        if settings["retrieval"]:
            across = view.test if view.metric == "precomputed" else squared_distances(*view.points[::-1])
            top, average, nearest = retrieval_scores(across, unit.labels[test], view.labels)
            nearest = unit.task.rows[train][nearest]
            found |= {"precision_at_5": top, "average_precision": average, "nearest": nearest}
        for table, values in ((columns, found), (predicted, predictions)):
            for name, column in values.items():
                table.setdefault(name, []).append(column)
        accounts.append(_account(fit, classifiers))
    return {
        **{name: np.concatenate(parts) for name, parts in columns.items()},
        "predicted": {name: np.concatenate(parts) for name, parts in predicted.items()},
        "fits": json.dumps(accounts, default=lambda value: value.tolist()),
    }


def _thinned(test: Array, limit: int | None) -> Array:
    return test if limit is None or len(test) <= limit else test[np.arange(limit) * len(test) // limit]


def _view(
    unit: Unit, train: Array, test: Array, chain: list[Any], distances: Array | None, metric: str | None
) -> View:
    known = unit.labels[train], unit.groups_of(train)
    if distances is not None:
        rows = unit.task.rows
        within, across = (distances[np.ix_(rows[part], rows[train])] for part in (train, test))
        return View(within, across, *known, "precomputed")
    embeds = not chain or getattr(chain[-1], "_embeds", True)
    A, B = (apply_chain(chain if embeds else chain[:-1], take(unit.X, part)) for part in (train, test))
    if embeds:
        return View(A, B, *known, metric)
    return View(chain[-1].pairwise_distances(A), chain[-1].pairwise_distances(B, A), *known, "precomputed")


def _account(fit: dict[str, Any], classifiers: dict[str, Any]) -> dict[str, Any]:
    """The fields of ``evaluation.results.Fit`` that differ from fold to fold."""
    learners = {type(learner).__name__: learner for learner in fit["chain"]}
    warned = [text for account in classifiers.values() for text in account.pop("warnings")]
    return {
        "seconds": fit["seconds"],
        "steps": {name: learner._summary() for name, learner in learners.items()},
        "settings": {name: learner.get_params(deep=False) for name, learner in learners.items()},
        "classifiers": classifiers,
        "warnings": [*fit["warnings"], *warned],
    }
