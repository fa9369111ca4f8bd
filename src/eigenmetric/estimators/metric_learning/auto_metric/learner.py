"""A metric that needs no settings: candidates are validated on the training data, and the best is kept."""

from typing import Any, Self

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Natural
from eigenmetric.estimators.metric_learning.auto_metric.candidates import (
    UNLEARNED,
    MetricCandidate,
    choose,
    try_candidates,
)
from eigenmetric.estimators.metric_learning.auto_metric.discriminant import Scatter
from eigenmetric.estimators.metric_learning.auto_metric.power import PowerMap, power_map
from eigenmetric.estimators.metric_learning.auto_metric.validation import Validation, validation_rows
from eigenmetric.estimators.metric_learning.base import MatrixLearner
from eigenmetric.estimators.metric_learning.spectral.learner import SpectralMetric
from eigenmetric.estimators.metric_learning.spectral.mapping import SpectralMap
from eigenmetric.estimators.preprocessing.recentring import mean_whitener, recentre
from eigenmetric.estimators.tuning.folds import separating_groups
from eigenmetric.geometry.parallel import map_blocks, serial_blas
from eigenmetric.geometry.spectra import Spectra, unvectorize
from eigenmetric.geometry.validation import Form


class AutoMetric(MatrixLearner):
    """Choose a metric by how well the nearest neighbour does on folds of the training data.

    A candidate has three steps, each of which may be left out: whitening by the training mean; a power of
    the matrix or ``SpectralMetric``'s map; and a discriminant, which blends the result with its projection
    on the directions between the classes. The folds hold out whole ``groups`` where those are given. The
    log-Euclidean metric stays unless a candidate beats both it and chance.

    Distances do not depend on the units of the input or on the order of the channels.

    Parameters
    ----------
    input, output : whether matrices come and go as SPD matrices or as their logarithms.
    random_state : seeds the folds.

    Attributes
    ----------
    chosen_ : the name of the metric. Under "log-euclidean", ``transform`` changes nothing.
    reason_ : a sentence that says why.
    scores_ : by name, the balanced accuracy in validation of the log-Euclidean metric, and of each map
        with its best discriminant. The winner's is optimistic, since it was picked on the same folds.
    search_ : a sentence that says how they were scored.
    alpha_ : (d,) the powers of the spectral map, or None where that was not chosen.
    """

    def __init__(self, *, input: Form = "spd", output: Form = "spd", random_state: Natural = 0) -> None:
        self.input = input
        self.output = output
        self.random_state = random_state

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from (n, d, d) matrices, their labels and, if known, their subjects or sites."""
        spectra, codes, groups = self._training_data(X, y, groups)
        whitener = mean_whitener(spectra)
        rows = validation_rows(codes, self.random_state)
        held_apart = None if groups is None else separating_groups(codes[rows], groups[rows])
        validation = Validation(codes[rows], held_apart, self.random_state)
        self.scores_: dict[str, float] = {}
        if validation.n_classes < 2:
            chosen = MetricCandidate(False, 0.0)
            self.reason_ = "Fewer than two classes have a sample to spare for validation."
            self._nothing_to_learn(self.reason_.lower())
        else:
            credits = try_candidates(spectra[rows], codes[rows], held_apart, whitener, validation)
            chosen, self.scores_, self.reason_ = choose(credits, validation)
        self.chosen_ = chosen.name
        self.search_ = (
            "Candidates are scored by the nearest neighbour, on folds of the training data"
            f"{'' if held_apart is None else ' that hold out whole groups'}."
        )
        self.whitener_ = whitener if chosen.recentred else None
        self._learn(chosen, recentre(spectra, self.whitener_), codes, groups)
        return self

    def _learn(self, chosen: MetricCandidate, spectra: Spectra, codes: Array, groups: Array | None) -> None:
        self.map_: PowerMap | SpectralMap | None = None
        self.alpha_ = self.centre_ = self.scale_ = self.discriminant_ = None
        if chosen.name == UNLEARNED:
            return
        if chosen.bend is None:
            self.map_ = SpectralMetric()._learn(spectra, codes, groups)[0]
            self.alpha_ = self.map_.alpha
        else:
            self.map_ = power_map(spectra, chosen.bend)
        points = self.map_.embed(spectra)
        self.centre_ = points.mean(axis=0)
        points -= self.centre_
        # Near the identity float64 holds the output, and other Riemannian metrics agree with ours.
        self.scale_ = max(float(np.linalg.norm(points) / np.sqrt(len(points))), 1.0)
        self.discriminant_ = Scatter(points, codes).discriminant(chosen.whitening, chosen.rest)

    def _map(self, spectra: Spectra) -> Array:
        mapping, discriminant, logs = self.map_, self.discriminant_, np.empty(spectra.shape)
        if mapping is None or discriminant is None:
            return spectra.compose(spectra.log_values)

        def fill(rows: slice) -> None:
            points = mapping.embed(recentre(spectra[rows], self.whitener_))
            logs[rows] = unvectorize(discriminant.apply((points - self.centre_) / self.scale_))

        map_blocks(fill, len(spectra), 128)
        return logs

    def fit_summary(self) -> dict[str, Any]:
        facts = {"chosen": self.chosen_, "reason": self.reason_, "search": self.search_}
        alpha = {} if self.alpha_ is None else {"alpha": self.alpha_.tolist()}
        return {**facts, "scores": self.scores_, **alpha}
