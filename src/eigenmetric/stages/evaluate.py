"""Learned metrics and test parts → a prediction for each test sample, with its decision scores."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.evaluation.retrieval import retrieval_scores
from eigenmetric.geometry.euclidean import squared_distances
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.methods.classify import Answer, LearnedFold, classify
from eigenmetric.methods.cost import measured
from eigenmetric.methods.distances import LearnedDistances
from eigenmetric.methods.model import (
    Step,
    ends_in_classifier,
    fit_learners,
    form_after,
    make_classifier,
    make_steps,
    transform,
    unwrapped,
)
from eigenmetric.stages.few_samples import with_few_samples
from eigenmetric.stages.tasks import SELECTION, Unit, units
from eigenmetric.storage.objects import read_object, write_object


@serial_blas()
def run(
    matrices: list[Path],
    splits: list[Path],
    models: Path | None,
    distances: list[Path],
    code: list[Path],
    predictions: Path,
    *,
    experiment: str,
    method: str,
    share: dict[str, Any],
    variants: list[dict[str, Any]],
    metric: str | None,
    max_test_samples: int | None,
    retrieval: bool,
    seed: int,
) -> None:
    """Write a record for each task, split and variant.

    A variant has its ``name``, its ``classifiers``, and the name ``learned_as`` of its learners in
    ``models``. A user's learners cannot be stored, so theirs has the ``steps`` to fit here, from ``code``.
    ``sets_classifiers`` tells whether the config names or changes any classifier for it. An aligned variant
    has ``steps`` too, and the place ``aligns_at`` of the one that aligns. It is left out where that is not
    safe.
    """
    stored = read_object(models, "models") if models else {}
    shared = {
        representation: read_object(path, "distances")
        for representation, path in zip(share["representations"], distances, strict=False)
    }
    scorer = _Scorer(method, metric, max_test_samples, retrieval, seed, code)
    records = []
    for unit in units(matrices, splits, share):
        if not unit.folds:
            continue
        for variant in variants:
            if variant["aligns_at"] is not None and not unit.task.alignment.is_safe:
                continue
            fits = stored.get((*unit.name, variant["learned_as"]))
            names = {"experiment": experiment, "task": unit.task.name, "split": unit.split, "seed": seed}
            names |= {"method": method, "variant": variant["name"], "classes": np.unique(unit.targets)}
            records.append(names | scorer.split(unit, variant, fits, shared.get(unit.task.representation)))
    write_object(predictions, "predictions", records, compress=True)


@dataclass(frozen=True)
class _Scorer:
    """The settings that hold for all the splits of a job."""

    method: str
    metric: str | None
    max_test_samples: int | None
    retrieval: bool
    seed: int
    code: list[Path]

    def split(
        self, unit: Unit, variant: dict[str, Any], fits: list[dict[str, Any]] | None, distances: Array | None
    ) -> dict[str, Any]:
        """The columns of all the folds of a split end to end, and the account of each fit."""
        folds, accounts = [], []
        for number, (train, test) in enumerate(unit.folds):
            fit = fits[number] if fits else _fit_here(unit, train, variant["steps"], self.seed, self.code)
            chain, test = fit["chain"], _thinned(test, self.max_test_samples)
            fold = _learned(unit, train, test, chain, distances)
            classifiers = self._classifiers(variant, fit, distances is not None)
            answers = classify(fold, classifiers)
            columns = _columns(unit, train, test, answers)
            if (place := variant["aligns_at"]) is not None and unit.split != SELECTION:
                columns["few_samples"] = with_few_samples(
                    unit, train, test, chain, place, fold, classifiers, self.seed
                )
            if self.retrieval and fit.get("classifier") is None:
                columns |= _retrieval(
                    unit, train, test, fold, distances is not None or _gives_distances(chain)
                )
            folds.append(columns)
            accounts.append(_account(fit, answers))
        return _joined(folds) | {"fits": json.dumps(accounts, default=lambda value: value.tolist())}

    def _classifiers(
        self, variant: dict[str, Any], fit: dict[str, Any], on_distances: bool
    ) -> dict[str, Any]:
        """A user's method that ends in a classifier has that one, under the method's name."""
        if fit.get("classifier") is not None:
            if variant["sets_classifiers"]:
                raise InputError(
                    f"{self.method} ends in a classifier, so none of ours follows it. Drop its "
                    "`classifiers`, and any key such as svm__C. To change a step, write Class__setting."
                )
            return {self.method: fit["classifier"]}
        metric = "precomputed" if on_distances else self.metric
        return {
            step["name"]: make_classifier(step, fit["chain"], metric, self.seed)
            for step in variant["classifiers"]
        }


def _fit_here(unit: Unit, train: Array, steps: list[Step], seed: int, code: list[Path]) -> dict[str, Any]:
    chain = make_steps(steps, seed, code)
    classifier = chain.pop() if ends_in_classifier(chain) else None
    with measured() as cost:
        fit_learners(chain, unit.samples(train), unit.targets[train], unit.metadata_of(train))
    return {"chain": chain, "classifier": classifier, "seconds": cost.seconds, "warnings": cost.warnings}


def _thinned(test: Array, limit: int | None) -> Array:
    return test if limit is None or len(test) <= limit else test[np.arange(limit) * len(test) // limit]


def _learned(unit: Unit, train: Array, test: Array, chain: list[Any], distances: Array | None) -> LearnedFold:
    if distances is None:
        A, B = (transform(chain, unit.samples(part), unit.metadata_of(part)) for part in (train, test))
    else:
        rows = unit.task.rows
        A, B = (distances[np.ix_(rows[part], rows[train])] for part in (train, test))
    form = form_after(chain)
    return LearnedFold(A, B, form, unit.targets[train], unit.metadata_of(train), unit.metadata_of(test))


def _gives_distances(chain: list[Any]) -> bool:
    return bool(chain) and isinstance(chain[-1], LearnedDistances)


def _columns(unit: Unit, train: Array, test: Array, answers: dict[str, Answer]) -> dict[str, Any]:
    """The scores get a column for each class of the task: NaN for one that the training part lacks."""
    trained = np.isin(np.unique(unit.targets), unit.targets[train])
    scores = {}
    for name, answer in answers.items():
        if answer.scores is not None:
            scores[name] = np.full((len(test), len(trained)), np.nan)
            scores[name][:, trained] = answer.scores
    predicted = {name: answer.predicted for name, answer in answers.items()}
    return {"rows": unit.task.rows[test], "predicted": predicted, "scores": scores}


def _retrieval(
    unit: Unit, train: Array, test: Array, fold: LearnedFold, as_distances: bool
) -> dict[str, Any]:
    across = fold.test if as_distances else squared_distances(fold.points[1], fold.points[0])
    top, average, nearest = retrieval_scores(across, unit.targets[test], fold.labels)
    return {"precision_at_5": top, "average_precision": average, "nearest": unit.task.rows[train][nearest]}


def _joined(folds: list[dict[str, Any]]) -> dict[str, Any]:
    """The arrays of several folds end to end, at any depth."""
    parts = {name: [fold[name] for fold in folds] for name in folds[0]}
    return {
        name: _joined(values) if isinstance(values[0], dict) else np.concatenate(values)
        for name, values in parts.items()
    }


def _account(fit: dict[str, Any], answers: dict[str, Answer]) -> dict[str, Any]:
    """The fields of ``evaluation.results.Fit`` that differ from fold to fold."""
    learners = {type(unwrapped(step)).__name__: step for step in fit["chain"]}
    classifiers = {name: dict(answer.account) for name, answer in answers.items()}
    warned = [text for account in classifiers.values() for text in account.pop("warnings")]
    return {
        "seconds": fit["seconds"],
        "steps": {name: step._summary() for name, step in learners.items()},
        "classifiers": classifiers,
        "warnings": [*fit["warnings"], *warned],
    }
