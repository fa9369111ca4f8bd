"""P3 minimised by L-BFGS: where the paper's objective leads when its solver does not stall."""

from functools import partial
from typing import Self

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from eigenmetric.arrays import Array
from eigenmetric.estimators.metric_learning.alpha_cml.learner import AlphaCML
from eigenmetric.estimators.metric_learning.alpha_cml.max_margin import Solution
from eigenmetric.estimators.metric_learning.spectral.mapping import SpectralMap
from eigenmetric.estimators.metric_learning.spectral.soft_neighbors import Pairs
from eigenmetric.geometry.spectra import Spectra


class DirectP3(AlphaCML):
    """An experiment, and no method to use: it lowers accuracy.

    With ``stop="accuracy"`` it measures every step, as ``AlphaCML`` does, but still keeps the last.
    """

    def _run_algorithm_1(
        self, models: list[Self], spectra: Spectra, codes: Array, folds: list[Array], triplets: list[Array]
    ) -> None:
        for model, fold, mined in zip(models, folds, triplets, strict=True):
            if len(mined):
                model._adopt(_minimise(spectra[fold], model.log_scale_, mined, self.max_iter))
            else:
                model._stay_unlearned("no triplets", "there are no triplets.")

    def _keep_best_step(self, spectra: Spectra, codes: Array, groups: Array | None, triplets: Array) -> None:
        super()._keep_best_step(spectra, codes, groups, triplets)
        self.alpha_ = self._path[-1]


def _minimise(spectra: Spectra, log_scale: float, triplets: Array, max_iter: int) -> Solution:
    pairs, start = Pairs(triplets[:, :1], triplets[:, 1:], len(spectra)), np.ones(spectra.d)
    hinge = partial(hinge_loss, spectra=spectra, log_scale=log_scale, pairs=pairs)
    solution = Solution(start, objective=[hinge(start)[0]])

    def relative(powers: Array) -> tuple[float, Array]:
        value, gradient = hinge(powers)
        return value / solution.objective[0], gradient / solution.objective[0]

    def record(intermediate_result: OptimizeResult) -> None:
        solution.path.append(intermediate_result.x / np.linalg.norm(intermediate_result.x))
        solution.objective.append(float(intermediate_result.fun) * solution.objective[0])

    found = minimize(
        relative, start, jac=True, method="L-BFGS-B", callback=record, options={"maxiter": max_iter}
    )
    solution.stop_reason = "reached max_iter" if found.status == 1 else "no step lowers the objective"
    return solution


def hinge_loss(powers: Array, spectra: Spectra, log_scale: float, pairs: Pairs) -> tuple[float, Array]:
    """P3 at r = 0 and λ = 1, for ``powers`` brought to unit length; and its gradient."""
    mapping = SpectralMap(-log_scale, powers, np.zeros(len(powers)), None)
    points = mapping.embed(spectra)
    near, far = pairs.squared(points).T
    violated = near > far
    loss, size = float((near - far)[violated].sum()), powers @ powers
    weights = pairs.edge_weights(np.outer(violated, [1.0, -1.0]))
    by_powers = mapping.pull_back(spectra, pairs.gradient(points, weights))[0]
    return loss / size, (by_powers - 2 * loss / size * powers) / size
