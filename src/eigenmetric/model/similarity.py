"""Distances between samples as a fitted pipeline sees them, whatever its last step is."""

from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.classifiers.base import DistanceClassifier
from eigenmetric.estimators.protocols import Embeds, HasMainMetric
from eigenmetric.geometry.distances import canonical_metric, pairwise_distances
from eigenmetric.geometry.euclidean import nearest
from eigenmetric.geometry.ranking import smallest
from eigenmetric.geometry.validation import as_points
from eigenmetric.model.building import Metadata, form_after, transform

_FLAT = "log-euclidean"
_QUERIES_AT_ONCE = 256


def learned_points(model: Any, X: Any, metadata: Metadata) -> Array:
    """(n, p): the samples as vectors, after all that the pipeline has learned of a metric."""
    *learners, last = (step for _, step in model.steps)
    given = transform(learners, X, metadata)
    return last.embed(given) if isinstance(last, Embeds) else as_points(given, form_after(learners))


def nearest_samples(
    model: Any, queries: Any, of_queries: Metadata, training: Any, of_training: Metadata, k: int
) -> tuple[Array, Array]:
    """The indices of the ``k`` nearest training samples, and their distances, the nearest first."""
    *learners, last = (step for _, step in model.steps)
    metric = _metric_of(last)
    if metric == _FLAT:
        found = nearest(
            learned_points(model, queries, of_queries), learned_points(model, training, of_training), k
        )
        return found[0], np.sqrt(found[1])
    given = transform(learners, queries, of_queries)
    if metric == "precomputed":
        return smallest(given, k)
    kept, form = transform(learners, training, of_training), form_after(learners)
    blocks = [
        smallest(pairwise_distances(given[start : start + _QUERIES_AT_ONCE], kept, metric, input=form), k)  # type: ignore[arg-type]
        for start in range(0, len(given), _QUERIES_AT_ONCE)
    ]
    indices, distances = map(np.concatenate, zip(*blocks, strict=True))
    return indices, distances


def distance_name(model: Any) -> str:
    """What ``nearest_samples`` measures, for a sentence."""
    *learners, last = (step for _, step in model.steps)
    metric = _metric_of(last)
    name = {_FLAT: "the log-Euclidean distance", "precomputed": "the distance"}.get(
        metric, f"the {metric} distance"
    )
    if isinstance(last, HasMainMetric):
        name = f"the metric with the most weight in {type(last).__name__} ({last.main_metric})"
    return f"{name}, after {' and '.join(type(step).__name__ for step in learners)}" if learners else name


def _metric_of(last: Any) -> str:
    return canonical_metric(last.metric) if isinstance(last, DistanceClassifier) else _FLAT
