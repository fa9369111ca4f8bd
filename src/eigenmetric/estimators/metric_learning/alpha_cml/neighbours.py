"""The paper's d powers, learned under the soft-neighbour loss in place of P3."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.metric_learning.alpha_cml.max_margin import Solution
from eigenmetric.estimators.metric_learning.spectral.mapping import Coordinates
from eigenmetric.estimators.metric_learning.spectral.shared_map import SharedMap
from eigenmetric.estimators.metric_learning.spectral.soft_neighbors import Neighbors, find_neighbors
from eigenmetric.estimators.metric_learning.spectral.soft_solver import Distances, solve
from eigenmetric.geometry.lockstep import Ask, in_lockstep
from eigenmetric.geometry.pairs import StoredPairForms
from eigenmetric.geometry.parallel import map_blocks
from eigenmetric.geometry.spectra import Spectra

_LISTED = 64
"""How many neighbours a sample picks from. Further ones have next to no probability."""
_PENALTY = 1.0
"""The pull towards equal powers, against the summed losses. It only keeps the minimum finite."""
_FEWEST_FOLDS, _MOST_SAMPLES, _MOST_ENTRIES = 16, 256, 40_000_000
"""So many folds of so few samples share the forms of all pairs, if those take no more numbers than that."""


def solve_neighbours(
    spectra: Spectra, log_scales: list[float], codes: Array, folds: list[Array], max_iter: int
) -> list[Solution | None]:
    """L-BFGS from equal powers, on each fold. None where no sample has both kinds of neighbour."""
    n, d = len(spectra), spectra.d
    fits = n <= _MOST_SAMPLES and n * n * d * d / 4 <= _MOST_ENTRIES
    if fits and len(folds) >= _FEWEST_FOLDS and len(set(log_scales)) == 1:
        shared = _SharedFolds(spectra, log_scales[0], codes, max_iter)
        return [
            one
            for block in map_blocks(lambda rows: shared.solve(folds[rows]), len(folds), 64)
            for one in block
        ]
    solutions = []
    for fold, log_scale in zip(folds, log_scales, strict=True):
        part = spectra[fold]
        coordinates = _coordinates(part, log_scale)
        mine = partial(SharedMap(part, coordinates).mine, codes=codes[fold], groups=None, k=_LISTED)
        solutions.append(_solve(mine, coordinates, max_iter))
    return solutions


def _coordinates(spectra: Spectra, log_scale: float) -> Coordinates:
    return Coordinates(spectra, offsets=False, smoothness=0.0, congruence=False, level=-log_scale)


def _solve(
    mine: Callable[[Array], tuple[Neighbors, Distances]], coordinates: Coordinates, max_iter: int
) -> Solution | None:
    found = solve(mine, coordinates.size, _PENALTY, max_iter)
    if found is None:
        return None
    powers = [np.ones(coordinates.size), *(coordinates.map(u).alpha for u in found.path)]
    path = [alpha / np.linalg.norm(alpha) for alpha in powers]
    return Solution(path[-1], objective=found.objective, stop_reason=found.stop_reason, path=path[1:])


class _SharedFolds:
    """A squared distance is αᵀMα, and M is the same in every fold. Each fold reads only its own pairs."""

    def __init__(self, spectra: Spectra, log_scale: float, codes: Array, max_iter: int) -> None:
        self._codes, self._max_iter, self._coordinates = codes, max_iter, _coordinates(spectra, log_scale)
        scaled = replace(spectra, log_values=spectra.log_values + log_scale)
        first, second = np.triu_indices(len(spectra))
        self._forms = StoredPairForms(scaled, np.column_stack([first, second]))
        self._places = np.empty((len(spectra), len(spectra)), dtype=int)
        self._places[first, second] = self._places[second, first] = np.arange(len(first))
        # Below this share of α's squared length, a pair's distance is rounding.
        sizes = np.square(scaled.log_values).max(axis=1)
        self._noise = 1e-12 * (sizes[first] + sizes[second])

    def solve(self, folds: list[Array]) -> list[Solution | None]:
        return in_lockstep([partial(self._solve, fold) for fold in folds], self._answer)

    def _answer(self, questions: list[tuple[str, Array]]) -> list[Array]:
        """A question names a method of the forms, and gives one row of its argument."""
        answers = {}
        for name in {name for name, _ in questions}:
            rows = np.array([row for asked, row in questions if asked == name])
            answers[name] = iter(getattr(self._forms, name)(rows))
        return [next(answers[name]) for name, _ in questions]

    def _solve(self, fold: Array, ask: Ask) -> Solution | None:
        places, d = self._places[np.ix_(fold, fold)], self._coordinates.size

        def of_all_pairs(alpha: Array) -> Array:
            squared = ask(("squared", alpha))
            return np.where(squared > self._noise * (alpha @ alpha), squared, 0.0)

        def distances(listed: Array, u: Array) -> tuple[Array, Callable[[Array], Array]]:
            alpha = self._coordinates.map(u).alpha

            def pull_back(by_squared: Array) -> Array:
                total = ask(("totals", np.bincount(listed.ravel(), by_squared.ravel(), len(self._noise))))
                return self._coordinates.pull_back(2 * total @ alpha, np.zeros(d), np.zeros(0))

            return of_all_pairs(alpha)[listed], pull_back

        def mine(u: Array) -> tuple[Neighbors, Distances]:
            squared = of_all_pairs(self._coordinates.map(u).alpha)[places]
            found = find_neighbors(
                lambda block: [block(slice(0, len(fold)), squared)], self._codes[fold], None, _LISTED
            )
            return found, partial(distances, np.take_along_axis(places, found.index, axis=1))

        return _solve(mine, self._coordinates, self._max_iter)
