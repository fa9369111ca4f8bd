"""The problem that the soft-neighbour solver works on: one map for all the samples."""

from collections.abc import Callable
from functools import partial

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.metric_learning.spectral.mapping import Coordinates
from eigenmetric.estimators.metric_learning.spectral.soft_neighbors import Neighbors, Pairs, find_neighbors
from eigenmetric.estimators.metric_learning.spectral.soft_solver import Distances
from eigenmetric.geometry.euclidean import map_distance_blocks
from eigenmetric.geometry.spectra import Spectra


class SharedMap:
    """The distances between neighbours, as a function of the coordinates of a map."""

    def __init__(self, spectra: Spectra, coordinates: Coordinates) -> None:
        self._spectra, self._coordinates = spectra, coordinates
        self._latest: dict[bytes, Array] = {}

    def mine(self, u: Array, codes: Array, groups: Array | None, k: int) -> tuple[Neighbors, Distances]:
        """Lists of neighbours at ``u``, and their distances as a function of the coordinates."""
        points = self._points(u)
        neighbors = find_neighbors(partial(map_distance_blocks, A=points, B=points), codes, groups, k)
        pairs = Pairs(np.arange(len(codes))[:, None], neighbors.index, len(codes))
        return neighbors, partial(self._distances, pairs)

    def _points(self, u: Array) -> Array:
        # Mining and the solver ask for the same coordinates in turn.
        if u.tobytes() not in self._latest:
            self._latest.clear()
            self._latest[u.tobytes()] = self._coordinates.map(u).embed(self._spectra)
        return self._latest[u.tobytes()]

    def _distances(self, pairs: Pairs, u: Array) -> tuple[Array, Callable[[Array], Array]]:
        mapping, points = self._coordinates.map(u), self._points(u)

        def pull_back(by_squared: Array) -> Array:
            by_points = pairs.gradient(points, pairs.edge_weights(by_squared))
            return self._coordinates.pull_back(*mapping.pull_back(self._spectra, by_points))

        return pairs.squared(points), pull_back
