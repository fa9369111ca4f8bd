"""Algorithm 1 of the α-CML paper: minimise P3 (Eq. 9) over L = ααᵀ with ‖α‖ = 1, and the margin r ≥ 0.

    f(L, r) = −r + λ Σ_p max(0, r − ⟨L, ΔM_p⟩),    ΔM_p = M(anchor, negative) − M(anchor, positive)

Every candidate of a step lies in the plane of α and the direction v, so three numbers for each triplet
(αᵀΔMα, αᵀΔMv and vᵀΔMv) give its margin anywhere on the line search.
"""

from dataclasses import dataclass, field
from math import ceil
from typing import Literal

import numpy as np
from scipy.linalg.lapack import dsyevr

from eigenmetric.arrays import Array
from eigenmetric.geometry.pairs import PairForms, StoredPairForms, distinct_pairs
from eigenmetric.geometry.parallel import map_blocks
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.progress import progress

LineSearch = Literal["after", "before"]
Loss = Literal["sum", "mean"]

STEP_SIZES = 0.5 ** np.arange(12)
"""The values of β in Eq. 10 that the line search tries."""

_SHARED_FITS = 4
_SHARED_ENTRIES = 40_000_000
"""Forms are stored for this many fits or more, if they take no more than this many numbers."""


@dataclass(frozen=True)
class Settings:
    """As in ``AlphaCML``."""

    penalty: float
    loss: Loss
    line_search: LineSearch
    max_iter: int
    tol: float


@dataclass
class Solution:
    """α of unit length, r, the objective at the start and after each step, and why the steps ended."""

    alpha: Array
    margin: float = 0.0
    objective: list[float] = field(default_factory=list)
    stop_reason: str = ""


def solve(spectra: Spectra, triplets: list[Array], starts: list[Array], settings: Settings) -> list[Solution]:
    """Run Algorithm 1 on each non-empty set of triplets (m, 3), from its own α of unit length.

    Many sets over few samples share their forms and step together. Each takes the steps it takes alone.
    """
    if len(triplets) >= _SHARED_FITS and sum(map(len, triplets)) <= _SHARED_ENTRIES // 8:
        pairs, places = _index(triplets, len(spectra))
        if len(pairs) * spectra.d * (spectra.d + 1) // 2 <= _SHARED_ENTRIES:
            forms = StoredPairForms(spectra, pairs)
            blocks = map_blocks(
                lambda rows: _descend(forms, places[rows], starts[rows], settings), len(triplets), 32
            )
            return [solution for block in blocks for solution in block]
    solutions = []
    for one, start in zip(triplets, starts, strict=True):
        used, local = np.unique(one, return_inverse=True)
        pairs, places = _index([local.reshape(one.shape)], len(used))
        # Copying pays only when it leaves many matrices out of every step.
        if len(used) < 0.8 * len(spectra):
            solutions += _descend(PairForms(spectra[used], pairs), places, [start], settings)
        else:
            solutions += _descend(PairForms(spectra, used[pairs]), places, [start], settings)
    return solutions


def _index(triplets: list[Array], n: int) -> tuple[Array, list[Array]]:
    """The distinct pairs, and for each set (2, m): the places of its positive and negative pairs."""
    joined = np.concatenate(triplets).T
    pairs, places = distinct_pairs(joined[0], joined[1:], n)
    return pairs, np.split(places, np.cumsum([len(one) for one in triplets[:-1]], dtype=int), axis=1)


def _descend(
    forms: PairForms, places: list[Array], starts: list[Array], settings: Settings
) -> list[Solution]:
    squared = forms.evaluate(np.array(starts), np.array(starts))[:, 0]
    descents = [_Descent(forms, *own, settings) for own in zip(places, starts, squared, strict=True)]
    for _ in progress(range(settings.max_iter), "Algorithm 1"):
        active = [descent for descent in descents if not descent.state.stop_reason]
        if not active:
            break
        directions = np.array([descent.direction() for descent in active])
        products = forms.evaluate(np.array([descent.state.alpha for descent in active]), directions)
        for descent, direction, own in zip(active, directions, products, strict=True):
            descent.step(direction, own)
    for descent in descents:
        descent.state.stop_reason = descent.state.stop_reason or "reached max_iter"
    return [descent.state for descent in descents]


class _Descent:
    """One run of Algorithm 1. The numbers in the comments are those of its lines."""

    def __init__(
        self, forms: PairForms, places: Array, start: Array, squared: Array, settings: Settings
    ) -> None:
        self.forms, self.settings = forms, settings
        self.near, self.far = places
        m, d = len(self.near), len(start)
        self.penalty = settings.penalty / (m if settings.loss == "mean" else 1)
        # The slope of f in r is λ·(violated triplets) − 1, so the best r is this order statistic.
        self.rank = min(ceil((1 - 1e-12) / self.penalty), m) - 1
        self.gradient, self.in_gradient = np.zeros((d, d)), np.zeros(m, dtype=bool)
        used = np.zeros(len(forms.pairs), dtype=bool)
        used[places] = True
        self.basis = _identifiable(forms.spectra.tied, np.unique(forms.pairs[used]))
        self.state = Solution(start)
        self._settle(squared[self.far] - squared[self.near])

    def direction(self) -> Array:
        """Line 4. The sum of the violated ΔM is updated from the triplets that changed (section 3.4)."""
        changed = np.flatnonzero(self.violated != self.in_gradient)
        signs = np.where(self.violated[changed], 1.0, -1.0)
        n_pairs = len(self.forms.pairs)
        weights = np.bincount(self.far[changed], signs, n_pairs) - np.bincount(
            self.near[changed], signs, n_pairs
        )
        places = np.flatnonzero(weights)
        self.gradient += self.forms.total(places, weights[places].astype(float))
        self.in_gradient = self.violated
        if self.basis is None:
            return _leading(self.gradient)
        return self.basis @ _leading(self.basis.T @ self.gradient @ self.basis)

    def step(self, v: Array, products: Array) -> None:
        """Lines 5 to 7, given αᵀMα, αᵀMv and vᵀMv (3, P) of all pairs."""
        state, beta = self.state, STEP_SIZES
        terms = products.take(self.far, axis=1) - products.take(self.near, axis=1)
        a, b = _project(float(state.alpha @ v))
        projected = np.array([a * a, 2 * a * b, b * b]).T
        mixed = projected if self.settings.line_search == "after" else np.array([1 - beta, 0 * beta, beta]).T
        # Staying put is measured along with the steps, so that both round alike.
        hinge = _hinge(np.vstack([[1.0, 0.0, 0.0], mixed]), terms, state.margin)
        best = int(hinge[1:].argmin())
        if hinge[1 + best] >= (1 - 1e-10) * hinge[0]:
            state.stop_reason = "no step lowers the objective"
            return
        alpha = a[best] * state.alpha + b[best] * v
        state.alpha = alpha / np.linalg.norm(alpha)
        self._settle(projected[best] @ terms)
        before, after = state.objective[-2:]
        if not state.stop_reason and abs(before - after) <= self.settings.tol * abs(before):
            state.stop_reason = "converged"

    def _settle(self, margins: Array) -> None:
        """Lines 2 and 7: the best r for these margins."""
        lowest = margins.min() if self.rank == 0 else np.partition(margins, self.rank)[self.rank]
        r = self.state.margin = max(float(lowest), 0.0)
        self.violated = margins < r
        self.state.objective.append(self.penalty * float(np.maximum(r - margins, 0.0).sum()) - r)
        if not self.violated.any():
            self.state.stop_reason = "all triplets satisfied"


def _identifiable(tied: Array, samples: Array) -> Array | None:
    """An orthonormal basis of the α that are constant on ranks tied in all ``samples``, if there are any.

    What is left moves no distance, so a step along it would meet every margin by shrinking the rest to 0.
    """
    common = tied[samples].all(axis=0)
    if not common.any():
        return None
    block = np.cumsum(~common) - 1
    return (block[:, None] == np.arange(block[-1] + 1)) / np.sqrt(np.bincount(block))


def _leading(S: Array) -> Array:
    return dsyevr(S, range="I", il=len(S), iu=len(S))[1][:, 0]


def _project(cosine: float) -> tuple[Array, Array]:
    """Line 6: a and b for each β, where aα + bv is the unit leading eigenvector of (1 − β)ααᵀ + βvvᵀ."""
    sine = np.sqrt(max(1 - cosine * cosine, 0.0))
    if sine < 1e-7:
        return np.ones_like(STEP_SIZES), np.zeros_like(STEP_SIZES)
    # In the plane, a mixture of two projectors points along the mean of their doubled angles.
    angle = 0.5 * np.arctan2(2 * STEP_SIZES * sine * cosine, 1 - 2 * STEP_SIZES * sine * sine)
    b = np.sin(angle) / sine
    return np.cos(angle) - b * cosine, b


def _hinge(coefficients: Array, terms: Array, r: float) -> Array:
    """Σ max(0, r − margin) for each row of margins ``coefficients @ terms``, in blocks that fit the cache."""
    total = np.zeros(len(coefficients))
    for start in range(0, terms.shape[1], 4096):
        shortfall = coefficients @ terms[:, start : start + 4096]
        np.subtract(r, shortfall, out=shortfall)
        total += np.maximum(shortfall, 0.0, out=shortfall).sum(axis=1)
    return total
