"""A power of the matrix in place of its logarithm."""

from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.spectra import Spectra


@dataclass(frozen=True)
class PowerMap:
    """λ ↦ (λᵖ − 1) / p in place of log λ, for λ relative to the training data's geometric mean.

    This is the power-Euclidean metric, and p = 0 the log-Euclidean one. It is a function of the eigenvalue
    and not of its rank, so it is continuous at ties. Outside the training range it goes on linearly in
    log λ, which keeps an outlier finite.
    """

    level: float
    power: float
    low: float
    high: float

    def embed(self, spectra: Spectra) -> Array:
        """(n, d(d+1)/2): the vectors of the mapped matrices."""
        e = spectra.log_values - self.level
        if self.power:
            inside = np.clip(e, self.low, self.high)
            e = np.expm1(self.power * inside) / self.power + np.exp(self.power * inside) * (e - inside)
        return spectra.embed(e)


def power_map(spectra: Spectra, bend: float) -> PowerMap:
    """The map whose slope grows by the factor exp(``bend``) over one standard deviation of log λ."""
    level = float(spectra.log_values.mean())
    e = spectra.log_values - level
    spread = float(e.std())
    power = bend / spread if spread > 1e-6 else 0.0
    return PowerMap(level, power, max(float(e.min()), -5 * spread), min(float(e.max()), 5 * spread))
