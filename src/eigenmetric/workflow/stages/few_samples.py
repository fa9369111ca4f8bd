"""What alignment is worth when only a few unlabelled samples of a new domain are known."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.evaluation.predictions import Answers
from eigenmetric.model.building import transform
from eigenmetric.model.classify import LearnedFold, classify_more
from eigenmetric.workflow.stages.inputs import SplitData

_SIZES = (2, 5, 10, 20, 50, 100)
_MOST_SCORED = 150
"""Of each domain."""


def with_few_samples(
    data: SplitData,
    train: Array,
    test: Array,
    chain: list[Any],
    place: int,
    fold: LearnedFold,
    classifiers: dict[str, Any],
    seed: int,
) -> dict[int, Answers]:
    """The answers, by the number of samples that are known. ``chain[place]`` aligns, and all else is fitted.

    Every size is scored on the same samples, and none of those takes part in the alignment.
    """
    domains = data.fit_params["domains"]
    usual = np.median(np.unique(domains, return_counts=True)[1])
    sizes = [size for size in _SIZES if 2 * size <= usual]
    most, random = max(sizes, default=1), np.random.default_rng(seed)
    drawn = [
        random.permutation(test[domains[test] == name])
        for name in np.setdiff1d(domains[test], domains[train])
    ]
    drawn = [rows for rows in drawn if len(rows) >= 2 * most]
    if not (drawn and sizes):
        return {}

    def before_alignment(rows: Array) -> Any:
        return transform(chain[:place], data.samples(rows), data.params(rows))

    scored = np.concatenate([rows[most : most + _MOST_SCORED] for rows in drawn])
    X, metadata, found = before_alignment(scored), data.params(scored), {}
    for size in sizes:
        known = np.concatenate([rows[:size] for rows in drawn])
        aligner = deepcopy(chain[place]).partial_fit(before_alignment(known), domains=domains[known])
        aligned = transform([aligner, *chain[place + 1 :]], X, metadata)
        predicted = classify_more(replace(fold, test=aligned, test_metadata=metadata), classifiers)
        found[size] = Answers(data.task.rows[scored], predicted)
    return found
