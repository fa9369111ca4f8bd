"""ITML (Davis et al., ICML 2007) on matrix logarithms (Vemulapalli and Jacobs, 2015)."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy.linalg import solve_triangular

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, Seed, draw_seed
from eigenmetric.estimators.metric_learning.constraints import Constraints, draw_pairs
from eigenmetric.estimators.metric_learning.embedding import Embedding
from eigenmetric.estimators.tuning.grid import Positives, Settings, Several
from eigenmetric.estimators.tuning.search import SearchMixin, search_by_predictions
from eigenmetric.geometry.distances import embed
from eigenmetric.geometry.span import span_of
from eigenmetric.geometry.validation import Form
from eigenmetric.progress import progress

Percentile = Annotated[float, Field(ge=0, le=50)]

_BLOCK = 64


class LEITML(SearchMixin, Embedding):
    """Learn a Mahalanobis distance between matrix logarithms, treated as vectors (LE-ITML).

    The distance is learned from pairs of samples, by information-theoretic metric learning (ITML). Pairs from
    the same class should be nearer than one bound, and pairs from different classes farther apart than
    another. ``transform`` turns each d × d matrix into a vector of length d(d+1)/2. Euclidean distances
    between these vectors equal the learned distances.

    Starting from the identity, ITML changes the metric only within the span of the training samples. The
    problem is therefore solved in that span, which has fewer dimensions than there are samples.

    If ``eta`` or ``percentile`` is a tuple, ``fit`` tries each value, and keeps the best by cross-validated
    nearest-neighbour accuracy.

    Parameters
    ----------
    eta : float or tuple of float, default=(0.01, 0.1, 1.0, 10.0)
        How strictly the bounds are enforced (γ in ITML). Smaller values keep the metric closer to the
        log-Euclidean one.
    percentile : float or tuple of float, default=5.0
        The percentile of the pairs' squared distances that is used as the bound for same-class pairs. The
        bound for the other pairs is at 100 minus this percentile.
    n_partners : int, default=3
        Each sample is paired with this many random samples of its own class, and with the same number from
        other classes.
    n_sweeps : int, default=3
        The number of passes over the pairs.
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.
    random_state : int, RandomState instance or None, default=0
        The seed for drawing the pairs and the cross-validation folds. An int makes fits repeatable.

    Attributes
    ----------
    axes_ : ndarray of shape (rank, n_channels * (n_channels + 1) / 2)
        The directions that the map rescales. All other directions are unchanged.
    gains_ : ndarray of shape (rank,)
        The scale factor along each direction in ``axes_``.
    best_params_ : dict
        The value that the model uses for each searchable hyperparameter.
    best_score_ : float or None
        The cross-validated accuracy of ``best_params_``, or None if no search was run.
    search_ : dict
        A record of the hyperparameter search. The key "chosen" holds the chosen values, "validation_score"
        their score, and "search" a description of the search. "edges" lists the hyperparameters whose best
        value was the lowest or highest one tried.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    LEML : Learn from the same kind of pairs, with far fewer parameters.

    References
    ----------
    .. [1] R. Vemulapalli and D. W. Jacobs, "Riemannian metric learning for symmetric positive definite
       matrices", arXiv:1501.02393, 2015.
    .. [2] J. Davis, B. Kulis, P. Jain, S. Sra and I. Dhillon, "Information-theoretic metric learning", ICML,
       2007.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.pipeline import make_pipeline
    >>> from eigenmetric import KNN, LEITML, Covariances
    >>> series, y = np.random.default_rng(0).normal(size=(60, 4, 100)), np.arange(60) % 2
    >>> series[y == 1, 0] *= 2  # Class 1 has more power in the first channel.
    >>> X = Covariances().fit_transform(series)
    >>> model = make_pipeline(LEITML(), KNN()).fit(X[:40], y[:40])
    >>> model.score(X[40:], y[40:])
    1.0
    >>> model[0].transform(X).shape
    (60, 10)
    """

    def __init__(
        self,
        eta: Positives = (0.01, 0.1, 1.0, 10.0),
        percentile: Percentile | Several[Percentile] = 5.0,
        *,
        n_partners: Count = 3,
        n_sweeps: Count = 3,
        input: Form = "spd",
        random_state: Seed = 0,
    ):
        self.eta = eta
        self.percentile = percentile
        self.n_partners = n_partners
        self.n_sweeps = n_sweeps
        self.input = input
        self.random_state = random_state

    def _prepare(self, X: Any) -> Array:
        return embed(X, "log-euclidean", self.input)

    def _learn(self, samples: Array, codes: Array, groups: Array | None) -> None:
        span, seed = span_of(samples), draw_seed(self.random_state)
        if not len(span.axes):
            self._nothing_to_learn("all samples are equal.")

        def predict(train: Array, held_out: Array, candidates: list[Settings]) -> Iterator[Array]:
            # What a query has outside this span adds the same to all its distances.
            inner = span_of(span.coordinates[train])
            known, queries = inner.coordinates, inner.locate(span.coordinates[held_out])
            for metric in self._metrics(known, codes[train], candidates, seed):
                mapped = known @ metric
                yield codes[train][((mapped * known).sum(axis=1) - 2 * queries @ mapped.T).argmin(axis=1)]

        grid = {"eta": self.eta, "percentile": self.percentile}
        self.search_ = search_by_predictions(grid, predict, codes, groups, seed, "1-NN accuracy")
        (metric,) = self._metrics(span.coordinates, codes, [self.best_params_], seed)
        values, vectors = np.linalg.eigh(metric)
        self.axes_, self.gains_ = vectors.T @ span.axes, np.sqrt(np.maximum(values, 0.0))

    def _metrics(self, points: Array, codes: Array, candidates: list[Settings], seed: int) -> Iterator[Array]:
        pairs, signs, squared = draw_pairs(points, codes, self.n_partners, seed)
        for settings in candidates:
            tails = [settings["percentile"], 100 - settings["percentile"]]
            near, far = np.percentile(squared, tails) if len(pairs) else (1.0, 1.0)
            yield solve_itml(points, pairs, Constraints(signs, near, far, settings["eta"]), self.n_sweeps)

    def _embed(self, samples: Array) -> Array:
        return samples + (samples @ self.axes_.T * (self.gains_ - 1)) @ self.axes_

    def fit_summary(self) -> dict[str, Any]:
        return {**self.search_, "rank": len(self.axes_)}


def solve_itml(points: Array, pairs: Array, constraints: Constraints, n_sweeps: int) -> Array:
    """(r, r): Q after cyclic projections Q ← Q + β (Qv)(Qv)ᵀ, where v is the difference of a pair.

    A rank-one update moves all of Q through memory. So the projections of a block of pairs are followed
    on their small Gram matrix, and reach Q as one product.
    """
    Q = np.eye(points.shape[1])
    starts = list(range(0, len(pairs), _BLOCK)) * n_sweeps
    for start in progress(starts, "ITML"):
        V = np.subtract(*points[pairs[start : start + _BLOCK].T])
        VQ = V @ Q
        gram, betas = VQ @ V.T, np.zeros(len(V))
        for k, row in enumerate(gram):
            row += (betas[:k] * gram[:k, k]) @ gram[:k]
            betas[k] = constraints.project(start + k, float(row[k]))
        # Row k becomes Qv for the Q that pair k met.
        VQ = solve_triangular(-gram.T * betas, VQ, lower=True, unit_diagonal=True, check_finite=False)
        moved = betas != 0
        Q += (VQ[moved].T * betas[moved]) @ VQ[moved]
    return Q
