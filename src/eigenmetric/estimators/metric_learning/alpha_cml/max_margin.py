"""Algorithm 1 of the α-CML paper: minimise P3 (Eq. 9) over L = ααᵀ with ‖α‖ = 1, and the margin r ≥ 0.

    f(L, r) = −r + λ Σ_p max(0, r − ⟨L, ΔM_p⟩),    ΔM_p = M(anchor, negative) − M(anchor, positive)

Every candidate of a step lies in the plane of α and the direction v, so three numbers for each triplet
(αᵀΔMα, αᵀΔMv and vᵀΔMv) give its margin anywhere on the line search.
"""

from dataclasses import dataclass, field
from math import ceil, sqrt
from typing import Literal

import numpy as np
from scipy.linalg.lapack import dsyevr

from eigenmetric.arrays import Array
from eigenmetric.geometry.kernels.triplet_hinges import changed_pairs, hinge_sums, project
from eigenmetric.geometry.pairs import PairForms, StoredPairForms, distinct_pairs
from eigenmetric.geometry.parallel import map_blocks
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.swept_forms import SweptForms
from eigenmetric.progress import progress

LineSearch = Literal["after", "before"]
Loss = Literal["sum", "mean"]

STEP_SIZES = 0.5 ** np.arange(12)
"""The values of β in Eq. 10 that the line search tries."""

# β = 0 comes first: staying put is measured along with the steps, so that both round alike.
_BETAS = np.r_[0.0, STEP_SIZES]
_UNPROJECTED = np.stack([1 - _BETAS, 0 * _BETAS, _BETAS], axis=1)

_SHARED_FITS = 4
_SHARED_ENTRIES = 40_000_000
"""Forms are stored for this many fits or more, if they take no more than this many numbers."""


@dataclass(frozen=True)
class SolverSettings:
    """The settings of ``AlphaCML`` that Algorithm 1 takes."""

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
    path: list[Array] = field(default_factory=list)
    """α after each step."""


def solve(
    spectra: Spectra, codes: Array, triplets: list[Array], starts: list[Array], settings: SolverSettings
) -> list[Solution]:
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
        used = np.flatnonzero(np.bincount(one.ravel()))
        # The samples of a class have much the same partners, so in this order those stay in the cache.
        used = used[np.argsort(codes[used], kind="stable")]
        local = np.zeros(len(spectra), dtype=np.int32)
        local[used] = np.arange(len(used))
        pairs, places = _index([local[one]], len(used))
        solutions += _descend(SweptForms(spectra, used, pairs), places, [start], settings)
    return solutions


def _index(triplets: list[Array], n: int) -> tuple[Array, list[Array]]:
    """The distinct pairs, and for each set (2, m): the places of its positive and negative pairs."""
    joined = np.concatenate(triplets).T
    pairs, places = distinct_pairs(joined[0], joined[1:], n)
    return pairs, np.split(places, np.cumsum([len(one) for one in triplets[:-1]], dtype=int), axis=1)


def _descend(
    forms: PairForms, places: list[Array], starts: list[Array], settings: SolverSettings
) -> list[Solution]:
    squared = forms.evaluate(np.array(starts), np.array(starts))[:, 0]
    descents = [_Descent(forms, *of_fit, settings) for of_fit in zip(places, starts, squared, strict=True)]
    for _ in progress(range(settings.max_iter), "Algorithm 1"):
        active = [descent for descent in descents if not descent.state.stop_reason]
        if not active:
            break
        directions = np.array([descent.direction() for descent in active])
        products = forms.evaluate(np.array([descent.state.alpha for descent in active]), directions)
        for descent, direction, product in zip(active, directions, products, strict=True):
            descent.step(direction, product)
    for descent in descents:
        descent.state.stop_reason = descent.state.stop_reason or "reached max_iter"
    return [descent.state for descent in descents]


class _Descent:
    """One run of Algorithm 1. The numbers in the comments are those of its lines."""

    def __init__(
        self, forms: PairForms, places: Array, start: Array, squared: Array, settings: SolverSettings
    ) -> None:
        self.forms, self.settings = forms, settings
        self.near, self.far = map(np.ascontiguousarray, places)
        m, d = len(self.near), len(start)
        self.penalty = settings.penalty / (m if settings.loss == "mean" else 1)
        # The slope of f in r is λ·(violated triplets) − 1, so the best r is this order statistic.
        self.rank = min(ceil((1 - 1e-12) / self.penalty), m) - 1
        self.gradient, self.in_gradient = np.zeros((d, d)), np.zeros(m, dtype=bool)
        used = np.zeros(len(forms.pairs), dtype=bool)
        used[places] = True
        self.basis = _identifiable(forms.spectra.tied, np.flatnonzero(np.bincount(forms.pairs[used].ravel())))
        self.state = Solution(start)
        self._settle(squared[self.far] - squared[self.near])

    def direction(self) -> Array:
        """Line 4. The sum of the violated ΔM is updated from the triplets that changed (section 3.4)."""
        weights = np.zeros(len(self.forms.pairs))
        places = changed_pairs(self.violated, self.in_gradient, self.near, self.far, weights)
        self.gradient += self.forms.total(places, weights[places])
        self.in_gradient = self.violated
        if self.basis is None:
            return _leading(self.gradient)
        return self.basis @ _leading(self.basis.T @ self.gradient @ self.basis)

    def step(self, v: Array, products: Array) -> None:
        """Lines 5 to 7, given αᵀMα, αᵀMv and vᵀMv (3, P) of all pairs."""
        state, terms = self.state, np.empty((3, len(self.near)))
        projection = project(float(state.alpha @ v), _BETAS)
        mixtures = projection if self.settings.line_search == "after" else _UNPROJECTED
        hinge = hinge_sums(products, self.near, self.far, mixtures, state.margin, terms)
        best = int(hinge.argmin())
        if hinge[best] >= (1 - 1e-10) * hinge[0]:
            state.stop_reason = "no step lowers the objective"
            return
        alpha = projection[best, 3] * state.alpha + projection[best, 4] * v
        state.alpha = alpha / sqrt(alpha @ alpha)
        state.path.append(state.alpha)
        self._settle(projection[best, :3] @ terms)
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
