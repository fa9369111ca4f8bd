"""L-BFGS on the soft-neighbour loss, with the lists of neighbours renewed as the metric moves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Estimator
from eigenmetric.estimators.metric_learning.spectral.soft_neighbors import (
    Neighbors,
    natural_sharpness,
    soft_neighbor_loss,
)
from eigenmetric.progress import progress

Distances = Callable[[Array], tuple[Array, Callable[[Array], Array]]]
"""From coordinates to the (n, k) squared distances, and a function that pulls a derivative by those back."""

NO_NEIGHBORS = "no sample has both a neighbour of its own class and one of another, at a distance above 0."

_STOPS = {0: "converged", 1: "reached max_iter", 2: "the line search found no lower loss"}


@dataclass(frozen=True)
class SoftSolution:
    """Where the solver stopped and why. ``objective`` has one entry a step; it can rise at new lists."""

    coordinates: Array
    path: list[Array]
    """The coordinates after each step."""
    sharpness: float
    """β / mean d²: what turns a squared distance into a logit."""
    objective: list[float]
    stop_reason: str


class SoftNeighborEstimator(Estimator):
    """An estimator that is fitted by ``solve``, and keeps a record of how that went."""

    def _record(self, solution: SoftSolution | None) -> None:
        if solution is None:
            self._nothing_to_learn(NO_NEIGHBORS)
        self.objective_ = solution.objective if solution else []
        self.n_iter_ = len(self.objective_)
        self.stop_reason_ = solution.stop_reason if solution else "nothing to learn"

    def fit_summary(self) -> dict[str, Any]:
        return {"objective": self.objective_, "n_iter": self.n_iter_, "stop_reason": self.stop_reason_}


def objective(
    x: Array, distances: Distances, neighbors: Neighbors, sharpness: float, pull: float
) -> tuple[float, Array]:
    """Loss + pull · ‖x‖² / 2 and its gradient. ``x`` is the coordinates, then log(β / ``sharpness``)."""
    squared, pull_back = distances(x[:-1])
    loss, by_squared, by_sharpness = soft_neighbor_loss(
        squared, neighbors, sharpness * np.exp(min(x[-1], 30))
    )
    return loss + pull * float(x @ x) / 2, np.append(pull_back(by_squared), by_sharpness) + pull * x


def solve(
    mine: Callable[[Array], tuple[Neighbors, Distances]], size: int, penalty: float, max_iter: int
) -> SoftSolution | None:
    """Start from ``size`` coordinates of 0. ``mine`` makes lists at given coordinates. None: no usable list.

    The lists are made at the start, and again after a third of the steps, by when most of the move is done.
    """
    x, sharpness = np.zeros(size + 1), 0.0
    history: list[float] = []
    path: list[Array] = []

    def record(intermediate_result: OptimizeResult) -> None:
        history.append(float(intermediate_result.fun))
        path.append(intermediate_result.x[:-1].copy())
        next(ticks, None)

    ticks = iter(progress(range(max_iter), "Soft neighbours"))
    for until in sorted({max(max_iter // 3, 1), max_iter}):
        neighbors, distances = mine(x[:-1])
        if not sharpness:
            squared = distances(x[:-1])[0]
            if not neighbors.weights.any() or squared[neighbors.valid].max() < 1e-20:
                return None
            sharpness = natural_sharpness(squared, neighbors)
        result = minimize(
            objective,
            x,
            args=(distances, neighbors, sharpness, penalty / np.count_nonzero(neighbors.weights)),
            jac=True,
            method="L-BFGS-B",
            callback=record,
            # The gradient test would take the largest entry, which depends on the basis of the channels.
            options={"maxiter": until - len(history), "ftol": 1e-5, "gtol": 0.0, "maxcor": 20},
        )
        x = result.x
    scale = distances(x[:-1])[0][neighbors.valid].mean()
    return SoftSolution(
        x[:-1], path, float(sharpness * np.exp(x[-1]) / scale), history, _STOPS[result.status]
    )
