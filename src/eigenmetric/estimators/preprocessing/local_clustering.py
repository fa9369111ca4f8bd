"""Local clustering coefficients of the graph that a connectivity matrix describes."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import PositiveShare, Seed, draw_seed
from eigenmetric.estimators.classifiers.svm import SVM
from eigenmetric.estimators.metric_learning.embedding import Embedding
from eigenmetric.estimators.tuning.grid import Grid, Settings, Several
from eigenmetric.estimators.tuning.search import SearchMixin, choose
from eigenmetric.geometry.parallel import map_blocks, matrices_per_block
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form


class LocalClustering(SearchMixin, Embedding):
    """Map a matrix to the weighted clustering coefficient (Onnela et al., 2005) of each of its d nodes.

    An edge weighs |X_ij| / √(X_ii X_jj): a correlation, or for an inverse covariance a partial one.

    Parameters
    ----------
    density : the share of the edges that is kept, strongest first. A tuple is searched by the accuracy of
        an SVM on inner folds.
    input : "log" where X holds matrix logarithms.
    random_state : seeds the inner folds.
    """

    def __init__(
        self,
        density: PositiveShare | Several[PositiveShare] = (0.1, 0.3, 1.0),
        *,
        input: Form = "spd",
        random_state: Seed = 0,
    ):
        self.density = density
        self.input = input
        self.random_state = random_state

    def _learn(self, samples: Spectra, codes: Array, groups: Array | None) -> None:
        if samples.d < 3:
            raise InputError(f"Clustering needs triangles, so matrices of size 3 or more, not {samples.d}.")

        def score(candidates: list[Settings]) -> list[float | None]:
            svm = SVM(gamma=(0.1, 1.0), C=(1.0, 10.0), random_state=draw_seed(self.random_state))
            return [
                svm.fit(clustering_coefficients(samples, **settings), codes, groups).best_score_
                for settings in candidates
            ]

        criterion = "an SVM's accuracy on up to five inner folds"
        self.search_ = choose(Grid({"density": self.density}), score, criterion).summary()

    def _embed(self, samples: Spectra) -> Array:
        return clustering_coefficients(samples, **self.best_params_)


def clustering_coefficients(spectra: Spectra, density: float) -> Array:
    """(n, d): over each pair of a node's neighbours, the mean of their triangle's geometric mean weight.

    Weights are relative to the graph's largest. A node with fewer than two neighbours has 0.
    """
    d = spectra.d
    upper = np.triu_indices(d, 1)
    n_edges = max(1, round(density * len(upper[0])))

    def coefficients(rows: slice) -> Array:
        X = spectra[rows].matrices()
        deviations = np.sqrt(np.diagonal(X, axis1=1, axis2=2))
        # Rounding gives back the exact zeros and ties that the decomposition blurred.
        weights = (np.abs(X) / deviations[:, :, None] / deviations[:, None, :]).round(10) * (1 - np.eye(d))
        edges = np.sort(weights[:, *upper], axis=1)[:, :, None, None]
        roots = np.cbrt(weights * (weights >= edges[:, -n_edges]) / np.maximum(edges[:, -1], 1e-10))
        degrees = np.count_nonzero(roots, axis=2)
        return (roots @ roots * roots).sum(axis=2) / np.maximum(degrees * (degrees - 1), 1)

    return np.concatenate(map_blocks(coefficients, len(spectra), matrices_per_block(d)))
