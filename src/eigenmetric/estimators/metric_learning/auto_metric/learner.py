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
    """Choose a metric by how well the nearest neighbour does on folds of the training data.

    A candidate has three steps, each of which may be left out: whitening by the training mean; a power of
    the matrix or ``SpectralMetric``'s map; and a discriminant, which mixes the result with its projection
    on the directions between the classes. The folds hold out whole ``groups`` where those are given. The
    log-Euclidean metric stays unless a candidate beats both it and chance.

    Distances do not depend on the units of the input or on the order of the channels.

    Parameters
    ----------
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.
    output : {"spd", "log"}, default="spd"
        Whether ``transform`` gives SPD matrices or their logarithms. Logarithms suit any condition number.
    random_state : int, RandomState instance or None, default=0
        Seeds the inner folds. An int gives the same result at every fit.

    Attributes
    ----------
    chosen_ : str
        The name of the metric. Under "log-euclidean", ``transform`` changes nothing.
    reason_ : str
        A sentence that says why it was chosen.
    best_params_ : dict
        That name, under the key "metric".
    best_score_ : float or None
        Its entry in ``scores_``, or None where nothing could be held out.
    scores_ : dict of str to float
        The balanced accuracy in validation of the log-Euclidean metric, and of each map with its best
        discriminant. The winner's is optimistic, since it was picked on the same folds.
    search_ : str
        A sentence that says how they were scored.
    alpha_ : ndarray of shape (n_channels,) or None
        The powers of the spectral map, if that was chosen.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    SpectralMetric : One of its candidates.
    AutoClassifier : The first choice where labels are wanted, and not a distance.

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
        """Its balanced accuracy on the inner folds, or None where nothing could be held out."""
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
