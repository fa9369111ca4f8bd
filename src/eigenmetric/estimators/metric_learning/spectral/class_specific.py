"""A set of powers for each class: the future work that the α-CML paper names."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, NonNegative
from eigenmetric.estimators.classifiers.base import BaseClassifier
from eigenmetric.estimators.metric_learning.spectral.mapping import Coordinates, SpectralMap
from eigenmetric.estimators.metric_learning.spectral.soft_neighbors import Neighbors, Pairs, find_neighbors
from eigenmetric.estimators.metric_learning.spectral.soft_solver import (
    Distances,
    SoftNeighborEstimator,
    solve,
)
from eigenmetric.estimators.tuning.folds import usable_groups
from eigenmetric.geometry.euclidean import squared_distances
from eigenmetric.geometry.parallel import map_blocks, serial_blas
from eigenmetric.geometry.ranking import smallest
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form


class ClassSpecificAlpha(BaseClassifier, SoftNeighborEstimator):
    """Classify SPD matrices by their neighbours, with separate eigenvalue powers for each class.

    Each class c has its own powers α_c and offsets b_c, which transform a matrix as in ``SpectralMetric``.
    The distance from X to a training sample Y uses the powers and offsets of Y's class:

    d(X, Y) = ‖log X(α_c, b_c) − log Y(α_c, b_c)‖

    The prediction is a soft nearest-neighbour vote, in which nearer neighbours count for more. All the
    classes are trained together with one loss, so their distances are comparable. Prediction transforms each
    new sample once for each class.

    Parameters
    ----------
    n_neighbors : int, default=32
        The number of neighbours used, both in training and in prediction.
    specificity : float, default=0.3
        Each class's powers are a shared set of powers plus a deviation. This parameter sets how freely the
        deviations can change, relative to the shared powers. 0 gives all classes the same powers.
    penalty : float, default=1.0
        The regularisation strength, relative to the loss summed over the samples. Larger values keep the
        metric closer to the log-Euclidean one.
    offsets : bool, default=True
        Whether to learn the offsets b. Otherwise b = 0.
    smoothness : float, default=1.0
        The penalty on differences between adjacent entries of α, and between adjacent entries of b. 0 turns
        this penalty off.
    across_groups : bool, default=True
        Whether training takes a sample's neighbours only from other groups, such as other subjects. This
        applies if you pass ``groups`` to ``fit``, and most samples belong to a class that occurs in several
        groups.
    max_iter : int, default=9
        The maximum number of steps of the L-BFGS solver.
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.

    Attributes
    ----------
    alpha_ : ndarray of shape (n_classes, n_channels)
        The powers. The rows follow ``classes_``, and each row starts with the largest eigenvalue's power.
    objective_ : list of float
        The objective after each step.
    n_iter_ : int
        The number of steps taken.
    stop_reason_ : str
        Why the solver stopped.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    SpectralMetric : Learn one map for all classes.

    References
    ----------
    .. [1] L. Zhou, L. Wang, J. Zhang, Y. Shi and Y. Gao, "Revisiting metric learning for SPD matrix based
       visual representation", CVPR, 2017.
    .. [2] J. Goldberger, S. Roweis, G. Hinton and R. Salakhutdinov, "Neighbourhood components analysis",
       NIPS, 2004.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import ClassSpecificAlpha, Covariances
    >>> series, y = np.random.default_rng(0).normal(size=(60, 4, 100)), np.arange(60) % 2
    >>> series[y == 1, 0] *= 2  # Class 1 has more power in the first channel.
    >>> X = Covariances().fit_transform(series)
    >>> model = ClassSpecificAlpha().fit(X[:40], y[:40])
    >>> model.score(X[40:], y[40:])
    1.0
    >>> model.alpha_.shape
    (2, 4)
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

    def _learn(self, spectra: Spectra, codes: Array, groups: Array | None) -> None:
        groups = usable_groups(codes, groups) if self.across_groups else None
        coordinates = Coordinates(spectra, self.offsets, self.smoothness, congruence=False)
        problem = ClassMaps(spectra, codes, coordinates, self.specificity)
        mine = partial(problem.mine, groups=groups, k=self.n_neighbors)
        solution = solve(mine, problem.size, self.penalty, self.max_iter)
        self.maps_ = problem.maps(solution.coordinates if solution else np.zeros(problem.size))
        self.points_, self.codes_ = problem.own_points(self.maps_), codes
        self.sharpness_ = solution.sharpness if solution else None
        self.alpha_ = np.array([mapping.alpha for mapping in self.maps_])
        self._record(solution)

    @serial_blas()
    def predict_proba(self, X: Any) -> Array:
        """Estimate the probability of each class from a distance-weighted vote of the neighbours.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            One column for each class, in the order of ``classes_``.
        """
        spectra = self._queries(X)
        k = 1 if self.sharpness_ is None else min(self.n_neighbors, len(self.codes_))

        def vote(_: slice, squared: Array) -> Array:
            index, nearest = smallest(squared, k)
            picks = np.exp((self.sharpness_ or 0.0) * (nearest[:, :1] - nearest))
            votes = np.zeros((len(index), len(self.classes_)))
            np.add.at(votes, (np.arange(len(index))[:, None], self.codes_[index]), picks)
            return votes / votes.sum(axis=1, keepdims=True)

        return np.vstack(_scan(spectra, self.maps_, self.points_, self.codes_, vote))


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
                by_points = pairs.gradient(maps[code].embed(spectra), weights)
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
