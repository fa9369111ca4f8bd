"""How much each training sample counts."""

from typing import Any, Literal

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Positive, numbers_of_samples
from eigenmetric.notes import listing

ClassWeight = Literal["balanced"] | dict[str | int | float | bool, Positive] | None


def balancing(codes: Array) -> Array:
    """Weights with a mean of 1, under which all classes count alike."""
    counts = np.bincount(codes)
    return len(codes) / np.count_nonzero(counts) / counts[codes]


def smoothed_labels(codes: Array, n_classes: int) -> Array:
    """(n, classes): one-hot labels, smoothed by 1 / (n + 2), since n samples cannot rule an error out."""
    n = len(codes)
    wanted = np.full((n, n_classes), 1 / (n + 2) / n_classes)
    wanted[np.arange(n), codes] += 1 - 1 / (n + 2)
    return wanted


def weights_of(classes: Array, codes: Array, class_weight: ClassWeight, sample_weight: Any = None) -> Array:
    """Each sample's own weight times that of its class. "balanced" gives every class the same total."""
    weights = np.ones(len(codes))
    if sample_weight is not None:
        weights = numbers_of_samples(sample_weight, len(codes), "sample_weight")
    if (weights < 0).any():
        raise InputError(f"sample_weight is negative at sample {weights.argmin()}. Give 0 or more.")
    totals = np.bincount(codes, weights)
    if not totals.all():
        raise InputError(
            f"sample_weight is zero for every sample of the class {classes[totals.argmin()]}. "
            "Give one of them some weight, or leave them out."
        )
    if class_weight == "balanced":
        return weights * (totals.mean() / totals)[codes]
    given = class_weight or {}
    if unknown := [repr(label) for label in given if label not in classes.tolist()]:
        raise InputError(
            f"class_weight names {listing(unknown)}, but y holds {listing(map(repr, classes.tolist()))}."
        )
    return weights * np.array([given.get(label, 1.0) for label in classes.tolist()])[codes]
