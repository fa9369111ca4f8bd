"""Learned metrics and test parts → a prediction for each test sample, with its decision scores."""

import json
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.evaluation.design.splits import named_random
from eigenmetric.evaluation.design.tasks import SELECTION
from eigenmetric.evaluation.design.train_sizes import classes_of, cut_to, largest_size
from eigenmetric.evaluation.predictions import Answers, Fit, Predictions, joined
from eigenmetric.evaluation.scoring.retrieval import retrieval_scores
from eigenmetric.features.epochs import RawSamples
from eigenmetric.geometry.euclidean import squared_distances
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.model.building import (
    ends_in_classifier,
    fit_learners,
    form_after,
    make_classifier,
    make_steps,
    transform,
    unwrapped,
)
from eigenmetric.model.classify import Answer, LearnedFold, classify
from eigenmetric.model.cost import measured
from eigenmetric.model.distances import LearnedDistances
from eigenmetric.storage.objects import read_object, write_object
from eigenmetric.workflow.stages.few_samples import with_few_samples
from eigenmetric.workflow.stages.inputs import SplitData, splits_of_batch
from eigenmetric.workflow.stages.records import FittedLearners
from eigenmetric.workflow.stages.settings import Batch, VariantSteps


@serial_blas()
def run(
    matrices: list[Path],
    raw: Path | None,
    splits: list[Path],
    models: Path | None,
    distances: list[Path],
    code: list[Path],
    predictions: Path,
    *,
    experiment: str,
    method: str,
    batch: Batch,
    variants: list[VariantSteps],
    metric: str | None,
    max_test_samples: int | None,
    retrieval: bool,
    seed: int,
    train_size: int | None,
    is_limit_asked: bool,
    needs_epochs: bool,
    is_optional: bool,
) -> None:
    """Write the predictions of each task, split and variant. ``code`` has the files of a user's method."""
    samples: RawSamples | None = read_object(raw, "raw samples") if raw else None
    if samples and samples.obstacle and (needs_epochs or samples.values is None):
        if not is_optional:
            raise InputError(f"{method} cannot run, since {samples.obstacle}")
        write_object(predictions, "predictions", [])
        return
    learned = read_object(models, "models") if models else {}
    shared = {
        representation: read_object(path, "distances")
        for representation, path in zip(batch.representations, distances, strict=False)
    }
    evaluator, found = _Evaluator(method, metric, max_test_samples, retrieval, seed, code), []
    for data in splits_of_batch(matrices, splits, batch, samples):
        if (
            data.training_limit
            and not is_limit_asked
            and ends_in_classifier(make_steps(variants[0].steps, seed, code, data.facts))
        ):
            # The limit is for our classifiers, and none of them follows such a method.
            data = replace(data, most_training=None)
        if train_size and not (data := _with_less_training(data, train_size, seed)).folds:
            continue
        for variant in variants:
            if data.folds and (variant.aligns_at is None or data.task.alignment.is_safe):
                fitted = learned.get((*data.name, variant.learned_as))
                one = evaluator.predict(data, variant, fitted, shared.get(data.representation))
                found.append(replace(one, train_size=train_size, training_limit=data.training_limit))
                print(experiment, *data.name, variant.name, flush=True)
    write_object(predictions, "predictions", found, compress=True)


@dataclass(frozen=True)
class _Evaluator:
    """The settings that hold for all the splits of a job."""

    method: str
    metric: str | None
    max_test_samples: int | None
    retrieval: bool
    seed: int
    code: list[Path]

    def predict(
        self,
        data: SplitData,
        variant: VariantSteps,
        fitted: list[FittedLearners] | None,
        distances: Array | None,
    ) -> Predictions:
        """All the folds of a split."""
        parts, fits, nearest, with_few = [], [], [], defaultdict(list)
        for number, (train, whole_test) in enumerate(data.folds):
            learners, last = (fitted[number], None) if fitted else self._fit_here(data, train, variant)
            chain, test = learners.steps, _thinned(whole_test, self.max_test_samples)
            fold = _learned(data, train, test, chain, distances)
            classifiers = self._classifiers(data, variant, chain, last, distances is not None)
            answers = classify(fold, classifiers)
            part = _of_fold(data, train, test, answers)
            if variant.aligns_at is not None and data.split != SELECTION:
                few = with_few_samples(
                    data, train, test, chain, variant.aligns_at, fold, classifiers, self.seed
                )
                for size, one in few.items():
                    with_few[size].append(one)
            if self.retrieval and last is None:
                as_distances = distances is not None or _gives_distances(chain)
                across = fold.test if as_distances else squared_distances(fold.points[1], fold.points[0])
                top, average, places = retrieval_scores(across, data.labels[test], fold.labels)
                part = replace(part, extra={"precision_at_5": top, "average_precision": average})
                nearest.append(data.task.rows[train][places])
            parts.append(part)
            fits.append(_fit(data, self.method, variant.name, learners, answers))
        return Predictions(
            *data.name,
            self.seed,
            self.method,
            variant.name,
            np.unique(data.labels),
            joined(parts),
            fits,
            np.concatenate(nearest) if nearest else None,
            {size: joined(of_size) for size, of_size in with_few.items()},
        )

    def _fit_here(self, data: SplitData, train: Array, variant: VariantSteps) -> tuple[FittedLearners, Any]:
        """The learners, and the classifier in which a user's method may end. That one is not yet fitted."""
        chain = make_steps(variant.steps, self.seed, self.code, data.facts)
        last = chain.pop() if ends_in_classifier(chain) else None
        with measured() as cost:
            fit_learners(chain, data.samples(train), data.labels[train], data.params(train))
        return FittedLearners(chain, cost.seconds, cost.warnings), last

    def _classifiers(
        self, data: SplitData, variant: VariantSteps, chain: list[Any], last: Any, on_distances: bool
    ) -> dict[str, Any]:
        """A user's method that ends in a classifier has that one, under the method's name."""
        if last is None:
            metric = "precomputed" if on_distances else self.metric
            return {
                step.name: make_classifier(step, chain, metric, self.seed, data.facts)
                for step in variant.classifiers
            }
        if variant.sets_classifiers:
            raise InputError(
                f"{self.method} ends in a classifier, so none of ours follows it. Drop its "
                "`classifiers`, and any key such as svm__C. To change a step, write Class__setting."
            )
        return {self.method: last}


def _with_less_training(data: SplitData, size: int, seed: int) -> SplitData:
    """It has no folds unless all of the task's can give so many, so a point never rests on some subjects."""
    splits = {name: folds for name, folds in data.task.splits.items() if name != SELECTION}
    every = [fold for folds in splits.values() for fold in folds]
    is_possible = data.split in splits and size <= largest_size(data.labels, every)
    is_possible &= size * len(set(classes_of(data.labels))) <= (data.most_training or np.inf)
    random = named_random(seed, "train_sizes", data.split)
    folds = cut_to(size, data.labels, data.whole_folds, random) if is_possible else []
    return replace(data, task=replace(data.task, splits={data.split: folds}))


def _thinned(test: Array, limit: int | None) -> Array:
    return test if limit is None or len(test) <= limit else test[np.arange(limit) * len(test) // limit]


def _learned(
    data: SplitData, train: Array, test: Array, chain: list[Any], distances: Array | None
) -> LearnedFold:
    if distances is None:
        A, B = (transform(chain, data.samples(part), data.params(part)) for part in (train, test))
    else:
        rows = data.task.rows
        A, B = (distances[np.ix_(rows[part], rows[train])] for part in (train, test))
    form = form_after(chain)
    return LearnedFold(A, B, form, data.labels[train], data.params(train), data.params(test))


def _gives_distances(chain: list[Any]) -> bool:
    return bool(chain) and isinstance(chain[-1], LearnedDistances)


def _of_fold(data: SplitData, train: Array, test: Array, answers: dict[str, Answer]) -> Answers:
    """The scores get a column for each class of the task: NaN for one that the training part lacks."""
    trained = np.isin(np.unique(data.labels), data.labels[train])
    scores = {}
    for name, answer in answers.items():
        if answer.scores is not None:
            scores[name] = np.full((len(test), len(trained)), np.nan)
            scores[name][:, trained] = answer.scores
    predicted = {name: answer.predicted for name, answer in answers.items()}
    return Answers(data.task.rows[test], predicted, scores)


def _fit(
    data: SplitData, method: str, variant: str, learners: FittedLearners, answers: dict[str, Answer]
) -> Fit:
    steps = {type(unwrapped(step)).__name__: step.fit_summary() for step in learners.steps}
    classifiers = {
        name: answer.summary | {"seconds": answer.cost.seconds, "fit_seconds": answer.fit_seconds}
        for name, answer in answers.items()
    }
    warned = [*learners.warnings, *(text for answer in answers.values() for text in answer.cost.warnings)]
    # As plain lists and numbers, whatever the estimators gave.
    steps, classifiers = json.loads(json.dumps([steps, classifiers], default=lambda value: value.tolist()))
    return Fit(*data.name, method, variant, learners.seconds, steps, classifiers, warned)
