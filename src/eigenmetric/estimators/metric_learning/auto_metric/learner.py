"""A metric that needs no settings: candidates are validated on the training data, and the best is kept."""

from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Seed, draw_seed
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
from eigenmetric.estimators.tuning.folds import usable_groups
from eigenmetric.geometry.parallel import map_blocks
from eigenmetric.geometry.spectra import Spectra, unvectorize
from eigenmetric.geometry.validation import Form

_ENTRIES_AT_ONCE = 4_000_000


class AutoMetric(MatrixLearner):
    """Learn a distance between SPD matrices, choosing the method by cross-validation.

    ``fit`` compares candidate metrics by their nearest-neighbour accuracy on the training data. It keeps the
    plain log-Euclidean metric unless a candidate beats both that metric and chance. A candidate has up to
    three steps:

    - Whiten each matrix by the training mean.
    - Raise the matrix to a power, or apply the map of ``SpectralMetric``.
    - Apply a discriminant. This mixes the result with its projection onto the directions between the class
      means.

    If you pass ``groups`` (such as subjects) to ``fit``, the cross-validation holds out whole groups,
    provided that most samples belong to a class that occurs in several groups. The learned distances do not
    depend on the units of the input or on the order of the channels.

    Parameters
    ----------
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.
    output : {"spd", "log"}, default="spd"
        Whether ``transform`` returns SPD matrices or their logarithms. Logarithms work even if the matrices
        are too ill-conditioned for float64.
    random_state : int, RandomState instance or None, default=0
        The seed for the cross-validation folds. An int makes fits repeatable.

    Attributes
    ----------
    chosen_ : str
        The name of the chosen metric. If it is "log-euclidean", ``transform`` changes nothing.
    reason_ : str
        A sentence that says why this metric was chosen.
    best_params_ : dict
        The name of the chosen metric, under the key "metric".
    best_score_ : float or None
        The chosen metric's entry in ``scores_``, or None if there were too few samples to cross-validate.
    scores_ : dict of str to float
        The cross-validated balanced accuracy of the log-Euclidean metric, and of each map (the first two
        steps) with its best discriminant. The winner's score is optimistic, because the winner was chosen on
        the same folds.
    search_ : str
        A sentence that says how the candidates were scored.
    alpha_ : ndarray of shape (n_channels,) or None
        The powers that ``SpectralMetric`` learned, or None if the chosen metric does not use its map.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    SpectralMetric : One of the candidates.
    AutoClassifier : The first choice if you need predicted labels rather than a distance.

    References
    ----------
    .. [1] V. Arsigny, P. Fillard, X. Pennec and N. Ayache, "Geometric means in a novel vector space structure
       on symmetric positive-definite matrices", SIAM Journal on Matrix Analysis and Applications 29(1),
       328–347, 2007.
    .. [2] I. Dryden, A. Koloydenko and D. Zhou, "Non-Euclidean statistics for covariance matrices, with
       applications to diffusion tensor imaging", Annals of Applied Statistics 3(3), 1102–1123, 2009.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.pipeline import make_pipeline
    >>> from eigenmetric import KNN, AutoMetric, Covariances
    >>> series, y = np.random.default_rng(0).normal(size=(60, 4, 100)), np.arange(60) % 2
    >>> series[y == 1, 0] *= 2  # Class 1 has more power in the first channel.
    >>> X = Covariances().fit_transform(series)
    >>> model = make_pipeline(AutoMetric(), KNN()).fit(X[:40], y[:40])
    >>> model.score(X[40:], y[40:])
    1.0
    >>> model[0].chosen_  # No candidate can gain on that.
    'log-euclidean'
    """

    def __init__(self, *, input: Form = "spd", output: Form = "spd", random_state: Seed = 0) -> None:
        self.input = input
        self.output = output
        self.random_state = random_state

    @property
    def best_params_(self) -> dict[str, str]:
        """The name of the chosen metric, under the key "metric"."""
        return {"metric": self.chosen_}

    @property
    def best_score_(self) -> float | None:
        """The chosen metric's cross-validated balanced accuracy, or None if there were too few samples."""
        return self.scores_.get(self.chosen_)

    def _learn(self, spectra: Spectra, codes: Array, groups: Array | None) -> None:
        whitener, seed = mean_whitener(spectra), draw_seed(self.random_state)
        rows = validation_rows(codes, seed)
        fold_groups = None if groups is None else usable_groups(codes[rows], groups[rows])
        validation = Validation(codes[rows], fold_groups, seed)
        self.scores_: dict[str, float] = {}
        if validation.n_classes < 2:
            chosen = MetricCandidate(False, 0.0)
            self.reason_ = "Fewer than two classes have a sample to spare for validation."
            self._nothing_to_learn(self.reason_.lower())
        else:
            soft_hits = try_candidates(
                spectra if len(rows) == len(spectra) else spectra[rows],
                codes[rows],
                fold_groups,
                whitener,
                validation,
            )
            chosen, self.scores_, self.reason_ = choose(soft_hits, validation)
        self.chosen_ = chosen.name
        self.search_ = (
            "Candidates are scored by the nearest neighbour, on folds of the training data"
            f"{'' if fold_groups is None else ' that hold out whole groups'}."
        )
        self.whitener_ = whitener if chosen.recentred else None
        self._refit(chosen, recentre(spectra, self.whitener_), codes, groups)

    def _refit(self, chosen: MetricCandidate, spectra: Spectra, codes: Array, groups: Array | None) -> None:
        self.map_: PowerMap | SpectralMap | None = None
        self.alpha_ = self.centre_ = self.scale_ = self.discriminant_ = None
        if chosen.name == UNLEARNED:
            return
        if chosen.bend is None:
            self.map_ = SpectralMetric()._learn_map(spectra, codes, groups)[0]
            self.alpha_ = self.map_.alpha
        else:
            self.map_ = power_map(spectra, chosen.bend)
        points = self.map_.embed(spectra)
        del spectra  # If they were recentred, that frees more memory than the points take.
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

        map_blocks(fill, len(spectra), int(np.clip(_ENTRIES_AT_ONCE // spectra.d**2, 8, 128)))
        return logs

    def fit_summary(self) -> dict[str, Any]:
        facts = {"chosen": self.chosen_, "reason": self.reason_, "search": self.search_}
        alpha = {} if self.alpha_ is None else {"alpha": self.alpha_.tolist()}
        return {**facts, "scores": self.scores_, **alpha}
