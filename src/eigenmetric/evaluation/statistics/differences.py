"""The paired difference of two methods on a study, and its mean over several studies. Arrays in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtridf, stdtrit

from eigenmetric.arrays import Array
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.statistics.intervals import UPPER, student


@dataclass(frozen=True)
class Measured:
    """A mean with its variance, and the degrees of freedom of that."""

    value: float
    variance: float
    freedom: float

    @property
    def estimate(self) -> Estimate:
        return student(self.value, self.variance, self.freedom + 1)


def difference_in_study(
    values: Array, weights: Array, units: Sequence[Array], folds: Array, overlap: float, floor: float
) -> Measured:
    """The weighted mean of the rows' differences, with the largest variance that any clustering gives.

    The ``units`` show the luck of the test samples, and the ``folds`` also that of the training. Where
    folds share training samples, ``overlap`` is the correction of Nadeau and Bengio (2003). A single fold
    cannot show the luck of its training, so there the units get that correction. A few rows can agree by
    chance, so no variance is below ``floor``.
    """
    found = [(floor, max(len(values) - 1, 1))]
    n_folds = len(set(folds))
    unseen = overlap if n_folds == 1 else 0.0
    for clusters, shared in *((one, unseen) for one in units), (folds, n_folds * overlap):
        codes = pd.factorize(clusters)[0]
        if n_others := int(codes.max()):
            sums, sizes = np.bincount(codes, weights * values), np.bincount(codes, weights)
            without = (sums.sum() - sums) / (sizes.sum() - sizes)
            found.append((n_others * float(without.var()) * (1 + shared), n_others))
    variance, freedom = max(found)
    reach = max(stdtrit(n, UPPER) * np.sqrt(one) for one, n in found)
    # So few degrees of freedom are left that the interval is also the widest of all.
    freedom = min(freedom, stdtridf(UPPER, reach / np.sqrt(variance))) if variance else freedom
    return Measured(float(np.average(values, weights=weights)), variance, max(float(freedom), 1.0))


def over_studies(studies: Sequence[Measured], origins: Sequence[str]) -> Measured:
    """The plain mean, with the degrees of freedom of Welch and Satterthwaite.

    Studies of one origin share their samples, so their errors are taken to go together in full.
    """
    table = pd.DataFrame([vars(one) for one in studies]).assign(error=lambda rows: rows["variance"] ** 0.5)
    by_origin = table.groupby(np.array(origins))
    variances = (by_origin["error"].sum() / len(studies)) ** 2
    spread = (variances**2 / by_origin["freedom"].min()).sum()
    freedom = variances.sum() ** 2 / spread if spread else table["freedom"].min()
    return Measured(float(table["value"].mean()), float(variances.sum()), max(float(freedom), 1.0))


def holm(p_values: Sequence[float]) -> Array:
    """Corrected for their number, whatever they have in common (Holm, 1979)."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
