"""Classification by sparse coding under the Stein kernel (Harandi et al., ECCV 2012)."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, Seed, draw_seed
from eigenmetric.estimators.classifiers.base import BaseClassifier
from eigenmetric.estimators.tuning.grid import Positives, Settings
from eigenmetric.estimators.tuning.search import SearchMixin, search_by_predictions
from eigenmetric.geometry.distances import pairwise_distances
from eigenmetric.geometry.kernels.lasso import sparse_codes
from eigenmetric.geometry.parallel import map_blocks, serial_blas
from eigenmetric.geometry.ranking import smallest
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form

_SCALE_SAMPLES = 128


class SparseCoding(SearchMixin, BaseClassifier):
    """Write a matrix as a sparse sum of training samples, and take the class whose part comes closest.

    With the kernel exp(−gamma · S / mean training S), for the Stein divergence S, the code c minimises
    cᵀKc − 2cᵀk + penalty · ‖c‖₁. Of equally close classes, the one with the nearest sample wins. A tuple
    is searched by accuracy on inner folds.

    Parameters
    ----------
    gamma, penalty : the kernel's inverse width and the weight of sparsity.
    n_atoms : a matrix is coded by this many of its nearest training samples.
    input : "log" where X holds matrix logarithms.
    random_state : seeds the inner folds.
    """

    def __init__(
        self,
        gamma: Positives = (0.3, 1.0, 3.0),
        penalty: Positives = (0.001, 0.01, 0.1),
        *,
        n_atoms: Count = 50,
        input: Form = "spd",
        random_state: Seed = 0,
    ):
        self.gamma = gamma
        self.penalty = penalty
        self.n_atoms = n_atoms
        self.input = input
        self.random_state = random_state

    def _learn(self, spectra: Spectra, codes: Array, groups: Array | None) -> None:
        self.samples_, self.codes_, seed = spectra, codes, draw_seed(self.random_state)
        some = np.random.default_rng(seed).permutation(len(self.codes_))[:_SCALE_SAMPLES]
        squared = pairwise_distances(self.samples_[some], metric="stein") ** 2
        self.scale_ = float(squared.sum() / (squared.size - len(squared))) or 1.0

        def predict(train: Array, held_out: Array, candidates: list[Settings]) -> Iterator[Array]:
            return self._label(self.samples_[held_out], self.samples_[train], self.codes_[train], candidates)

        grid = {"gamma": self.gamma, "penalty": self.penalty}
        self.search_ = search_by_predictions(grid, predict, codes, groups, seed)

    @serial_blas()
    def predict(self, X: Any) -> Array:
        (codes,) = self._label(self._queries(X), self.samples_, self.codes_, [self.best_params_])
        return self.classes_[codes]

    def _label(
        self, queries: Spectra, known: Spectra, codes: Array, candidates: list[Settings]
    ) -> Iterator[Array]:
        atoms, distances = smallest(
            pairwise_distances(queries, known, "stein"), min(self.n_atoms, len(known))
        )
        used, places = np.unique(atoms, return_inverse=True)
        among = pairwise_distances(known[used], metric="stein")

        def label(rows: slice) -> Array:
            local, classes = among[places[rows, :, None], places[rows, None, :]], codes[atoms[rows]]
            same, labels = classes[:, :, None] == classes[:, None, :], {}
            for gamma in {settings["gamma"] for settings in candidates}:
                K, k = (np.exp(-gamma / self.scale_ * part**2) for part in (local, distances[rows]))
                # At a general width the Stein kernel can be indefinite, and the objective unbounded.
                K += 2 * np.maximum(-np.linalg.eigvalsh(K)[:, :1, None], 0.0) * np.eye(k.shape[1])
                for penalty in {settings["penalty"] for settings in candidates}:
                    c = sparse_codes(K, k, float(penalty))
                    shares = c * (((K * same) @ c[:, :, None])[:, :, 0] - 2 * k)
                    residuals = (same * shares[:, None, :]).sum(axis=2)
                    labels[gamma, penalty] = classes[np.arange(len(c)), residuals.argmin(axis=1)]
            return np.stack([labels[settings["gamma"], settings["penalty"]] for settings in candidates])

        yield from np.hstack(map_blocks(label, len(queries), max(1, 200_000 // atoms.shape[1] ** 2)))
