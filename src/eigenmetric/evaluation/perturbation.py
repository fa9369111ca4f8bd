"""Samples that differ from the given ones only by rounding. A stable learner learns the same from both."""

from copy import deepcopy
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.spectra import Spectra, symmetrize
from eigenmetric.geometry.validation import as_spectra

SIZE = 1e-15
"""The relative change of an entry: a few units of its last digit."""


def perturbed(X: Any, rows: Array, random: np.random.Generator) -> Any:
    """Spectra or vectors, with those ``rows`` changed at random."""
    changed = deepcopy(X)
    if not isinstance(X, Spectra):
        for row in rows:
            changed[row] *= 1 + SIZE * random.normal(size=changed[row].shape)
        return changed
    matrices = X[rows].matrices()
    matrices *= 1 + SIZE * np.sqrt(2) * symmetrize(random.normal(size=matrices.shape))
    for field, values in vars(as_spectra(matrices, name="The perturbed matrices")).items():
        getattr(changed, field)[rows] = values
    return changed
