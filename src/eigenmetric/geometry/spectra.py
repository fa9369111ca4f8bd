"""Eigendecompositions of stacks of matrices, and the log-vectors made from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import isqrt
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.eigen import eigh_descending
from eigenmetric.geometry.parallel import map_blocks, matrices_per_block

TIE_TOLERANCE = 1e-6
"""Neighbouring log-eigenvalues nearer than this count as one repeated eigenvalue."""


@dataclass(frozen=True)
class Spectra:
    """n matrices X = U diag(exp e) Uᵀ, each decomposed once. Estimators take this in place of X."""

    log_values: Array
    """(n, d): e, largest first."""
    vectors: Array
    """(n, d, d): U, an eigenvector in each column."""
    tied: Array
    """(n, d): whether an eigenvalue repeats the one before it."""

    def __len__(self) -> int:
        return len(self.log_values)

    def __getitem__(self, rows: Any) -> "Spectra":
        return Spectra(self.log_values[rows], self.vectors[rows], self.tied[rows])

    @property
    def shape(self) -> tuple[int, ...]:
        return self.vectors.shape

    @property
    def d(self) -> int:
        return self.vectors.shape[-1]

    def compose(self, values: Array) -> Array:
        """(n, d, d): U diag(values) Uᵀ for ``values`` of shape (n, d)."""
        return self._compose(values, (self.d, self.d), symmetrize)

    def embed(self, values: Array) -> Array:
        """(n, d(d+1)/2): ``vectorize(compose(values))``, without holding the matrices."""
        return self._compose(values, (self.d * (self.d + 1) // 2,), vectorize)

    def matrices(self) -> Array:
        """(n, d, d): X itself."""
        return self.compose(np.exp(self.log_values))

    def average_ties(self, values: Array) -> Array:
        """(n, d): ``values``, of shape (d,) or (n, d), averaged over each sample's tied eigenvalues.

        The eigenvectors of a repeated eigenvalue are arbitrary, so a function of an eigenvalue's rank
        is defined only once it is constant on each tied block. The map is its own adjoint.
        """
        values = np.broadcast_to(values, self.log_values.shape)
        if not self.tied.any():
            return values
        block = np.cumsum(~self.tied.ravel()) - 1
        return (np.bincount(block, values.ravel()) / np.bincount(block))[block].reshape(values.shape)

    def _compose(self, values: Array, shape: tuple[int, ...], finish: Callable[[Array], Array]) -> Array:
        out = np.empty((len(self), *shape))

        def fill(rows: slice) -> None:
            U = self.vectors[rows]
            # BLAS multiplies small matrices fastest where the second one is not transposed.
            out[rows] = finish(U @ np.multiply(U.mT, values[rows, :, None], order="C"))

        map_blocks(fill, len(self), matrices_per_block(self.d))
        return out


def concatenate(parts: list[Spectra]) -> Spectra:
    """Their matrices, one part after another."""
    return Spectra(
        np.concatenate([part.log_values for part in parts]),
        np.concatenate([part.vectors for part in parts]),
        np.concatenate([part.tied for part in parts]),
    )


def symmetrize(S: Array) -> Array:
    """The symmetric part of each matrix."""
    return (S + S.mT) * 0.5


def from_eigenvalues(values: Array, vectors: Array) -> Spectra:
    """The spectra of SPD matrices. Eigenvalues that differ by the solver's rounding alone are tied too."""
    log_values = np.log(values)
    tied = _near(log_values, TIE_TOLERANCE) | _near(values, 8 * np.finfo(float).eps * values[:, :1])
    return Spectra(log_values, vectors, tied)


def from_logarithms(logs: Array) -> Spectra:
    """The spectra of the matrices whose logarithms are ``logs``."""
    log_values, vectors = eigh_descending(logs)
    return Spectra(log_values, vectors, _near(log_values, TIE_TOLERANCE))


def _near(values: Array, tolerance: float | Array) -> Array:
    near = np.zeros(values.shape, bool)
    near[:, 1:] = values[:, :-1] - values[:, 1:] <= tolerance
    return near


@cache
def _triangle(d: int) -> tuple[Array, Array, Array]:
    """Flat positions of the upper triangle, their weights, and each entry's place in that triangle."""
    rows, columns = np.triu_indices(d)
    place = np.empty((d, d), dtype=np.intp)
    place[rows, columns] = place[columns, rows] = np.arange(len(rows))
    return rows * d + columns, np.where(rows == columns, 1.0, np.sqrt(2.0)), place


def vectorize(S: Array) -> Array:
    """(..., d(d+1)/2): upper triangles, off-diagonal entries times √2, which keeps inner products."""
    d = S.shape[-1]
    positions, weights, _ = _triangle(d)
    z = S.reshape(*S.shape[:-2], d * d).take(positions, axis=-1)
    z *= weights
    return z


def unvectorize(z: Array) -> Array:
    """(..., d, d): the inverse, and the adjoint, of ``vectorize``."""
    _, weights, place = _triangle((isqrt(8 * z.shape[-1] + 1) - 1) // 2)
    return (z / weights.astype(z.dtype, copy=False)).take(place, axis=-1)
