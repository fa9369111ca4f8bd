"""The map log X ↦ Wᵀ U diag(α∘(e − level) + b) Uᵀ W, and its gradient.

``level`` comes from the log-eigenvalues of the training data, which takes out the units.
"""

from dataclasses import dataclass

import numpy as np
from scipy.fft import idct

from eigenmetric.arrays import Array
from eigenmetric.geometry.parallel import map_blocks, matrices_per_block
from eigenmetric.geometry.spectra import Spectra, unvectorize, vectorize

_POWER_PRIOR = 1.0
_OFFSET_PRIOR = 0.5
_CONGRUENCE_PRIOR = 2.0
"""What one unit of the coordinates does to α, to b (in standard deviations of e) and to √d · W."""


@dataclass(frozen=True)
class SpectralMap:
    """α and b, each (d,), and W, which is (d, d) or None for the identity."""

    level: float
    alpha: Array
    offsets: Array
    congruence: Array | None

    def values(self, spectra: Spectra) -> Array:
        """(n, d): the new log-eigenvalues, less ``level``."""
        return spectra.average_ties(self.alpha * (spectra.log_values - self.level) + self.offsets)

    def embed(self, spectra: Spectra) -> Array:
        """(n, d(d+1)/2): the log-vectors of the mapped matrices, less ``level``."""
        values = self.values(spectra)
        points = np.empty((len(spectra), spectra.d * (spectra.d + 1) // 2))

        def fill(rows: slice) -> None:
            V = self._axes(spectra.vectors[rows])
            points[rows] = vectorize((V * values[rows, None, :]) @ V.mT)

        map_blocks(fill, len(spectra), matrices_per_block(spectra.d))
        return points

    def pull_back(self, spectra: Spectra, by_points: Array) -> tuple[Array, Array, Array]:
        """Derivatives by α, b and W, from the derivative by the points of ``embed``."""
        values = self.values(spectra)
        by_values = np.empty(values.shape)
        size = matrices_per_block(spectra.d)

        def run(span: slice) -> Array:
            by_congruence = np.zeros((spectra.d, spectra.d))
            for start in range(span.start, span.stop, size):
                rows = slice(start, min(start + size, span.stop))
                U = spectra.vectors[rows]
                V = self._axes(U)
                GV = unvectorize(by_points[rows]) @ V
                by_values[rows] = np.einsum("nij,nij->nj", V, GV)
                if self.congruence is not None:
                    GV *= 2 * values[rows, None, :]
                    by_congruence += (U @ GV.mT).sum(axis=0)
            return by_congruence

        by_congruence = np.sum(map_blocks(run, len(spectra), 8 * size), axis=0)
        by_values = spectra.average_ties(by_values)
        by_alpha = (by_values * (spectra.log_values - self.level)).sum(axis=0)
        return by_alpha, by_values.sum(axis=0), by_congruence

    def rescaled(self, spectra: Spectra) -> "SpectralMap":
        """The same metric, scaled so that the worst condition number is about that of ``spectra``."""
        before, after = (np.ptp(e, axis=1).max() for e in (spectra.log_values, self.values(spectra)))
        factor = before / after if min(before, after) > 1e-6 else 1.0
        W = self.congruence
        W = None if W is None else W / np.linalg.norm(W, 2)
        return SpectralMap(self.level, factor * self.alpha, factor * self.offsets, W)

    def _axes(self, U: Array) -> Array:
        return U if self.congruence is None else self.congruence.T @ U


class Coordinates:
    """Coordinates u of the maps, in which 0 changes nothing and ‖u‖² is the penalty.

    α − 1 and the offsets are sums of cosines over the rank, the k-th damped by 1 / √(1 + smoothness · k²).
    That penalises differences between neighbours, and also conditions the problem: the eigenvectors of
    near-ties are unstable, so the loss is far steeper along rough directions than along smooth ones.

    A power cannot weigh an eigenvector whose log-eigenvalue lies at the level. So without offsets the level
    is the mean smallest log-eigenvalue, and with them, where it moves no distance, the mean of all.
    """

    def __init__(
        self, spectra: Spectra, offsets: bool, smoothness: float, congruence: bool, level: float | None = None
    ) -> None:
        d, e = spectra.d, spectra.log_values
        self._level = float((e if offsets else e[:, -1]).mean()) if level is None else level
        damping = 1 / np.sqrt(1 + smoothness * np.arange(d) ** 2)
        cosines = idct(np.diag(damping), axis=0, norm="ortho") * np.sqrt(d / (damping @ damping))
        self._powers = _POWER_PRIOR * cosines
        self._offsets = _OFFSET_PRIOR * e.std() * cosines[:, : d if offsets else 0]
        # With offsets α acts on e − ē, so that it does not also move the mean spectrum ē.
        self._pivot = e.mean(axis=0) - self._level if offsets else np.zeros(d)
        self._step = _CONGRUENCE_PRIOR / np.sqrt(d) if congruence else 0.0
        self._cuts = [d, d + self._offsets.shape[1]]
        self.size = self._cuts[1] + (d * d if congruence else 0)

    def map(self, u: Array) -> SpectralMap:
        """The map at the coordinates ``u``."""
        powers, offsets, mixing = np.split(u, self._cuts)
        change, d = self._powers @ powers, len(powers)
        W = np.eye(d) + self._step * mixing.reshape(d, d) if self._step else None
        return SpectralMap(self._level, 1 + change, self._offsets @ offsets - change * self._pivot, W)

    def pull_back(self, by_alpha: Array, by_offsets: Array, by_congruence: Array) -> Array:
        """The derivative by u."""
        parts = [(by_alpha - self._pivot * by_offsets) @ self._powers, by_offsets @ self._offsets]
        return np.concatenate([*parts, self._step * by_congruence.ravel()] if self._step else parts)
