"""A set of powers for each class: the future work that the α-CML paper names."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field
from sklearn.base import ClassifierMixin

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, Estimator, NonNegative
from eigenmetric.estimators.metric_learning.spectral.mapping import Coordinates, SpectralMap
from eigenmetric.estimators.metric_learning.spectral.soft_neighbors import Neighbors, Pairs, find_neighbors
from eigenmetric.estimators.metric_learning.spectral.soft_solver import NO_NEIGHBORS, Distances, solve
from eigenmetric.estimators.tuning.folds import separating_groups
from eigenmetric.geometry.euclidean import squared_distances
from eigenmetric.geometry.parallel import map_blocks, serial_blas
from eigenmetric.geometry.ranking import smallest
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form, as_spectra


class ClassSpecificAlpha(ClassifierMixin, Estimator):
    """Classify by soft nearest neighbours, measuring the distance to a sample with the powers of its class.

    For a training sample Y of class c, d(X, Y) = ‖log X(α_c, b_c) − log Y(α_c, b_c)‖, with the map of
    ``SpectralMetric``. All classes are learned together under one soft-neighbour loss, which makes their
    distances comparable. A prediction maps the query once for each class.

    Parameters
    ----------
    n_neighbors : how many neighbours have a say, in the loss and in a prediction.
    specificity : how far a class may stray from the shared powers, relative to how far those may move.
        0 gives all classes the same.
    penalty, offsets, smoothness, across_groups, max_iter, input : as for ``SpectralMetric``.

    Attributes
    ----------
    alpha_ : (classes, d) the powers, in the order of ``classes_``, largest eigenvalue first.
    objective_, n_iter_, stop_reason_ : the objective after each step, their number, and why they ended.
    """

    def __init__(
        self,
        n_neighbors: Annotated[int, Field(ge=2)] = 32,
        *,
        specificity: NonNegative = 0.3,
        penalty: NonNegative = 1.0,
        offsets: bool = True,
        smoothness: NonNegative = 1.0,
        across_groups: bool = True,
        max_iter: Count = 9,
        input: Form = "spd",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.specificity = specificity
        self.penalty = penalty
        self.offsets = offsets
        self.smoothness = smoothness
        self.across_groups = across_groups
        self.max_iter = max_iter
        self.input = input

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from (n, d, d) matrices, their labels and, if known, their subjects or sites."""
        self._check_settings()
        spectra = as_spectra(X, self.input)
        codes, groups = self._start_fit(spectra, len(spectra), y, groups)
        groups = separating_groups(codes, groups) if self.across_groups else None
        coordinates = Coordinates(spectra, self.offsets, self.smoothness, congruence=False)
        problem = ClassMaps(spectra, codes, coordinates, self.specificity)
        mine = partial(problem.mine, groups=groups, k=self.n_neighbors)
        solution = solve(mine, problem.size, self.penalty, self.max_iter)
        if solution is None:
            self._nothing_to_learn(NO_NEIGHBORS)
        self.maps_ = problem.maps(solution.coordinates if solution else np.zeros(problem.size))
        self.points_, self.codes_ = problem.own_points(self.maps_), codes
        self.sharpness_ = solution.sharpness if solution else None
        self.alpha_ = np.array([mapping.alpha for mapping in self.maps_])
        self.objective_ = solution.objective if solution else []
        self.n_iter_ = len(self.objective_)
        self.stop_reason_ = solution.stop_reason if solution else "nothing to learn"
        return self

    @serial_blas()
    def predict_proba(self, X: Any) -> Array:
        """(n, classes): the probability that the soft nearest neighbour is of each class."""
        self._check_fitted_on(X)
        k = 1 if self.sharpness_ is None else min(self.n_neighbors, len(self.codes_))

        def vote(_: slice, squared: Array) -> Array:
            index, nearest = smallest(squared, k)
            picks = np.exp((self.sharpness_ or 0.0) * (nearest[:, :1] - nearest))
            votes = np.zeros((len(index), len(self.classes_)))
            np.add.at(votes, (np.arange(len(index))[:, None], self.codes_[index]), picks)
            return votes / votes.sum(axis=1, keepdims=True)

        return np.vstack(_scan(as_spectra(X, self.input), self.maps_, self.points_, self.codes_, vote))

    def predict(self, X: Any) -> Array:
        """The most probable class; of equals, the first in ``classes_``."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def fit_summary(self) -> dict[str, Any]:
        return {"objective": self.objective_, "n_iter": self.n_iter_, "stop_reason": self.stop_reason_}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags


class ClassMaps:
    """The problem to solve. Its coordinates are the shared ones, then each class's departure from them."""

    def __init__(self, spectra: Spectra, codes: Array, coordinates: Coordinates, specificity: float) -> None:
        self._spectra, self._codes = spectra, codes
        self._coordinates, self._specificity = coordinates, specificity
        self.size = (int(codes.max()) + 2) * coordinates.size

    def maps(self, u: Array) -> list[SpectralMap]:
        """The map of each class."""
        shared, *departures = u.reshape(-1, self._coordinates.size)
        return [self._coordinates.map(shared + self._specificity * departure) for departure in departures]

    def own_points(self, maps: list[SpectralMap]) -> Array:
        """The log-vector of each training sample under the map of its class."""
        d = self._spectra.d
        points = np.empty((len(self._codes), d * (d + 1) // 2))
        for code, mapping in enumerate(maps):
            points[self._codes == code] = mapping.embed(self._spectra[self._codes == code])
        return points

    def mine(self, u: Array, groups: Array | None, k: int) -> tuple[Neighbors, Distances]:
        """Lists of neighbours at ``u``, and their distances as a function of the coordinates."""
        maps = self.maps(u)
        scan = partial(_scan, self._spectra, maps, self.own_points(maps), self._codes)
        neighbors = find_neighbors(scan, self._codes, groups, k)
        # A class's map is needed only for its members and for the samples that list one of them.
        parts = []
        for code in np.unique(self._codes[neighbors.index]):
            entries = np.nonzero(self._codes[neighbors.index] == code)
            rows, ends = np.unique(np.r_[entries[0], neighbors.index[entries]], return_inverse=True)
            first, second = np.split(ends, 2)
            parts.append((code, entries, rows, Pairs(first, second, len(rows))))
        return neighbors, partial(self._distances, parts, neighbors.index.shape)

    def _distances(
        self, parts: list[tuple[int, Any, Array, Pairs]], shape: tuple[int, ...], u: Array
    ) -> tuple[Array, Callable[[Array], Array]]:
        maps, squared = self.maps(u), np.empty(shape)
        for code, entries, rows, pairs in parts:
            squared[entries] = pairs.squared(maps[code].embed(self._spectra[rows]))

        def pull_back(by_squared: Array) -> Array:
            by_class = np.zeros((len(maps), self._coordinates.size))
            for code, entries, rows, pairs in parts:
                # Mapped again, since holding every class's points would multiply the memory.
                spectra, weights = self._spectra[rows], pairs.edge_weights(by_squared[entries])
                by_points = partial(pairs.gradient, maps[code].embed(spectra), weights)
                by_class[code] = self._coordinates.pull_back(*maps[code].pull_back(spectra, by_points))
            return np.r_[by_class.sum(axis=0), self._specificity * by_class.ravel()]

        return squared, pull_back


def _scan(
    queries: Spectra,
    maps: list[SpectralMap],
    points: Array,
    codes: Array,
    function: Callable[[slice, Array], Any],
) -> list[Any]:
    """``function(rows, squared distances)`` for blocks of queries, each column under its class's map."""

    def block(rows: slice) -> Any:
        squared = np.empty((rows.stop - rows.start, len(codes)))
        for code, mapping in enumerate(maps):
            members = codes == code
            squared[:, members] = squared_distances(mapping.embed(queries[rows]), points[members])
        return function(rows, squared)

    return map_blocks(block, len(queries), 128)
