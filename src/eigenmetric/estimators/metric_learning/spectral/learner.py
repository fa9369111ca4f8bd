"""α-CML's map, learned under a smooth loss."""

from functools import partial
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, NonNegative
from eigenmetric.estimators.metric_learning.base import MatrixLearner
from eigenmetric.estimators.metric_learning.spectral.mapping import Coordinates, SpectralMap
from eigenmetric.estimators.metric_learning.spectral.shared_map import SharedMap
from eigenmetric.estimators.metric_learning.spectral.soft_solver import NO_NEIGHBORS, SoftSolution, solve
from eigenmetric.estimators.preprocessing.recentring import mean_whitener, recentre
from eigenmetric.estimators.tuning.folds import separating_groups
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import Spectra, unvectorize
from eigenmetric.geometry.validation import Form


class SpectralMetric(MatrixLearner):
    """Learn log X ↦ Wᵀ U diag(α∘e + b) Uᵀ W, so that a soft nearest neighbour has the right class.

    X = U diag(exp e) Uᵀ, with e largest first and measured from a level that the training data
    gives. Distances do not depend on the units of the input or on the order of the channels. A step costs
    O(n·d³ + n·n_neighbors·d²).

    Parameters
    ----------
    n_neighbors : the length of each sample's list of neighbours.
    penalty : the pull towards the unlearned metric. It weighs against the sum of the samples' losses.
    offsets : learn b. Otherwise b = 0.
    smoothness : the penalty on differences between neighbouring entries of α, and of b. 0 for none.
    congruence : learn W together with α. Otherwise W = I.
    recentre : first whiten every matrix by the training mean.
    across_groups : where ``groups`` are given, take a sample's neighbours from other groups only.
    max_iter : the most steps of L-BFGS.
    input, output : whether matrices come and go as SPD matrices or as their logarithms.

    Attributes
    ----------
    alpha_ : (d,) one power for each eigenvalue, largest first. All ones is no change.
    map_ : α, b and W, as ``alpha``, ``offsets`` and ``congruence``.
    whitener_ : (d, d) the inverse square root of the training mean, or None.
    objective_, n_iter_, stop_reason_ : the objective after each step, their number, and why they ended.
    """

    def __init__(
        self,
        n_neighbors: Annotated[int, Field(ge=2)] = 32,
        *,
        penalty: NonNegative = 1.0,
        offsets: bool = True,
        smoothness: NonNegative = 1.0,
        congruence: bool = True,
        recentre: bool = False,
        across_groups: bool = True,
        max_iter: Count = 9,
        input: Form = "spd",
        output: Form = "spd",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.penalty = penalty
        self.offsets = offsets
        self.smoothness = smoothness
        self.congruence = congruence
        self.recentre = recentre
        self.across_groups = across_groups
        self.max_iter = max_iter
        self.input = input
        self.output = output

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from (n, d, d) matrices, their labels and, if known, their subjects or sites."""
        spectra, codes, groups = self._training_data(X, y, groups)
        self.whitener_ = mean_whitener(spectra) if self.recentre else None
        self.map_, solution = self._learn(recentre(spectra, self.whitener_), codes, groups)
        if solution is None:
            self._nothing_to_learn(NO_NEIGHBORS)
        self.alpha_ = self.map_.alpha
        self.objective_ = solution.objective if solution else []
        self.n_iter_ = len(self.objective_)
        self.stop_reason_ = solution.stop_reason if solution else "nothing to learn"
        return self

    def _learn(
        self, spectra: Spectra, codes: Array, groups: Array | None
    ) -> tuple[SpectralMap, SoftSolution | None]:
        coordinates = Coordinates(spectra, self.offsets, self.smoothness, self.congruence)
        groups = separating_groups(codes, groups) if self.across_groups else None
        mine = partial(SharedMap(spectra, coordinates).mine, codes=codes, groups=groups, k=self.n_neighbors)
        solution = solve(mine, coordinates.size, self.penalty, self.max_iter) if np.ptp(codes) else None
        u = solution.coordinates if solution else np.zeros(coordinates.size)
        return coordinates.map(u).rescaled(spectra), solution

    def _map(self, spectra: Spectra) -> Array:
        logs = unvectorize(self.map_.embed(recentre(spectra, self.whitener_)))
        logs += self.map_.level * np.eye(spectra.d)
        return logs

    def fit_summary(self) -> dict[str, Any]:
        return {
            "alpha": self.alpha_.tolist(),
            "objective": self.objective_,
            "n_iter": self.n_iter_,
            "stop_reason": self.stop_reason_,
        }
