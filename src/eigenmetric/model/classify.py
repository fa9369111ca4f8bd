"""Fit several classifiers on one fold, with the work that they have in common done once."""

import time
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.calibration import as_columns, response_method
from eigenmetric.estimators.classifiers.base import DistanceClassifier
from eigenmetric.estimators.classifiers.knn import KNN, vote_shares
from eigenmetric.geometry.validation import Form, as_points
from eigenmetric.model.building import Metadata, call
from eigenmetric.model.cost import Cost, measured
from eigenmetric.model.external import External


@dataclass(frozen=True)
class LearnedFold:
    """A fold as its classifiers get it: after the learners, or as distances to the training samples."""

    train: Any
    test: Any
    form: Form
    labels: Array
    train_metadata: Metadata
    test_metadata: Metadata

    @cached_property
    def points(self) -> tuple[Array, Array]:
        """Vectors with the log-Euclidean distances, made once for all the classifiers that need no more."""
        return as_points(self.train, self.form), as_points(self.test, self.form)

    def samples_for(self, classifier: Any) -> tuple[Any, Any]:
        """The training and the test samples."""
        if isinstance(classifier, DistanceClassifier) and classifier.metric == "log-euclidean":
            return self.points
        return self.train, self.test


@dataclass(frozen=True)
class Answer:
    """What one classifier made of a fold."""

    predicted: Array
    scores: Array | None
    """(test samples, sorted training labels), higher for the likelier class. None if it gives none."""
    summary: dict[str, Any]
    cost: Cost
    fit_seconds: float
    """The part of that cost before it saw a test sample."""


def classify(fold: LearnedFold, classifiers: dict[str, Any]) -> dict[str, Answer]:
    """Each classifier's answer, as if it were fitted alone."""
    voters = [classifier for classifier in classifiers.values() if isinstance(classifier, KNN)]
    neighbours: dict[str, Array] = {}
    classes, answers = np.unique(fold.labels), {}
    for name, classifier in classifiers.items():
        train, test = fold.samples_for(classifier)
        scores: Array | None
        start, fit_seconds = time.process_time(), 0.0
        with measured() as cost:
            if classifier in voters:
                if classifier.metric not in neighbours:
                    neighbours[classifier.metric] = _neighbours(classifier, voters, train, test, fold.labels)
                scores = vote_shares(neighbours[classifier.metric][:, : classifier.n_neighbors], len(classes))
            else:
                call(classifier, "fit", train, fold.labels, metadata=fold.train_metadata)
                fit_seconds = time.process_time() - start
                scores = decision_scores(classifier, test, fold.test_metadata, len(classes))
            # Our classifiers predict their best score, so asking them would repeat the work.
            if scores is None or isinstance(classifier, External):
                predicted = call(classifier, "predict", test, metadata=fold.test_metadata)
            else:
                predicted = classes[scores.argmax(axis=1)]
        answers[name] = Answer(predicted, scores, classifier.fit_summary(), cost, fit_seconds)
    return answers


def classify_more(fold: LearnedFold, classifiers: dict[str, Any]) -> dict[str, Array]:
    """The labels of more test samples, from classifiers that ``classify`` has fitted on this fold."""
    predicted = {}
    for name, classifier in classifiers.items():
        train, test = fold.samples_for(classifier)
        if isinstance(classifier, KNN):
            classifier.fit(train, fold.labels)  # ``classify`` shares one search among these, and fits none
        predicted[name] = call(classifier, "predict", test, metadata=fold.test_metadata)
    return predicted


def _neighbours(voter: KNN, voters: list[KNN], train: Any, test: Any, labels: Array) -> Array:
    """The class codes of the nearest training samples: enough for every voter under this one's metric."""
    most = max(other.n_neighbors for other in voters if other.metric == voter.metric)
    search = KNN(most, metric=voter.metric, input=voter.input).fit(train, labels)
    return search.codes_[search.kneighbors(test)[1]]


def decision_scores(classifier: Any, X: Any, metadata: Metadata, n_classes: int) -> Array | None:
    """A column for each class, or None if it gives no scores."""
    if (method := response_method(classifier)) is None:
        return None
    scores = as_columns(call(classifier, method, X, metadata=metadata))
    if scores.shape[1:] != (n_classes,):
        raise InputError(
            f"{method} must give a score for each of the {n_classes} classes, but gave the shape "
            f"{scores.shape}."
        )
    return scores
