"""Covariance discriminative learning (Wang, Guo, Davis and Dai, CVPR 2012).

Its kernel tr(log X log Y) is the inner product of log-vectors, so both kernel methods are solved as
linear ones on the principal coordinates of the training samples, whose scatter matrix is diagonal.
"""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Seed, draw_seed
from eigenmetric.estimators.metric_learning.embedding import Embedding
from eigenmetric.estimators.tuning.grid import Counts, Positives, Settings
from eigenmetric.estimators.tuning.search import SearchMixin, nearest_codes, search_by_predictions
from eigenmetric.geometry.distances import embed
from eigenmetric.geometry.span import span_of
from eigenmetric.geometry.validation import Form


class CDL(SearchMixin, Embedding):
    """Reduce SPD matrices to short vectors that separate the classes (covariance discriminative learning).

    The method is kernel linear discriminant analysis (LDA) or kernel partial least squares (PLS), with the
    kernel tr(log X log Y).

    If ``ridge`` or ``n_components`` is a tuple, ``fit`` tries each value, and keeps the best by
    cross-validated accuracy.

    Parameters
    ----------
    variant : {"lda", "pls"}, default="lda"
        With "lda", ``transform`` returns vectors of at most n_classes − 1 entries, to pass to a
        nearest-neighbour classifier. With "pls", it returns a score for each class in ``classes_``, and the
        class with the largest score is the prediction.
    ridge : float or tuple of float, default=(1e-4, 0.01, 0.1, 1.0, 10.0, 100.0, 1e3, 1e4)
        The regularisation of "lda". This multiple of the total scatter matrix's mean eigenvalue is added to
        the diagonal of that matrix.
    n_components : int or tuple of int, default=(2, 4, 8, 16, 32, 64, 128, 256)
        The number of latent directions of "pls". It is capped at the rank of the data.
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.
    random_state : int, RandomState instance or None, default=0
        The seed for the cross-validation folds. An int makes fits repeatable.

    Attributes
    ----------
    components_ : ndarray of shape (n_features_new, n_channels * (n_channels + 1) / 2)
        The linear part of the map. A matrix X becomes ``components_ @ z + intercept_``, where z is log X
        written as a vector.
    intercept_ : ndarray of shape (n_features_new,)
        The constant term of the map.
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
    RSRML : Reduce the matrices to smaller matrices.

    References
    ----------
    .. [1] R. Wang, H. Guo, L. S. Davis and Q. Dai, "Covariance discriminative learning: a natural and
       efficient approach to image set classification", CVPR, 2012.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.pipeline import make_pipeline
    >>> from eigenmetric import CDL, KNN, Covariances
    >>> series, y = np.random.default_rng(0).normal(size=(60, 4, 100)), np.arange(60) % 2
    >>> series[y == 1, 0] *= 2  # Class 1 has more power in the first channel.
    >>> X = Covariances().fit_transform(series)
    >>> model = make_pipeline(CDL(), KNN()).fit(X[:40], y[:40])
    >>> model.score(X[40:], y[40:])
    1.0
    >>> model[0].transform(X).shape
    (60, 1)
    """

    def __init__(
        self,
        variant: Literal["lda", "pls"] = "lda",
        *,
        ridge: Positives = (1e-4, 0.01, 0.1, 1.0, 10.0, 100.0, 1e3, 1e4),
        n_components: Counts = (2, 4, 8, 16, 32, 64, 128, 256),
        input: Form = "spd",
        random_state: Seed = 0,
    ):
        self.variant = variant
        self.ridge = ridge
        self.n_components = n_components
        self.input = input
        self.random_state = random_state

    def _prepare(self, X: Any) -> Array:
        return embed(X, "log-euclidean", self.input)

    def _learn(self, samples: Array, codes: Array, groups: Array | None) -> None:
        span, lda = span_of(samples), self.variant == "lda"
        if not len(span.axes):
            raise InputError("All samples of X are equal, so CDL has no direction to find. Check the data.")
        one_hot = np.eye(len(self.classes_))[codes]
        solve = _discriminants if lda else _partial_least_squares

        def predict(train: Array, held_out: Array, candidates: list[Settings]) -> Iterator[Array]:
            inner = span_of(span.coordinates[train])
            known, queries = inner.coordinates, inner.locate(span.coordinates[held_out])
            for W in solve(known, one_hot[train], candidates):
                if lda:
                    yield nearest_codes(queries @ W, known @ W, codes[train])
                else:
                    yield (queries @ W + one_hot[train].mean(axis=0)).argmax(axis=1)

        grid = {"ridge": self.ridge} if lda else {"n_components": self.n_components}
        seed, score = draw_seed(self.random_state), "1-NN accuracy" if lda else "accuracy"
        self.search_ = search_by_predictions(grid, predict, codes, groups, seed, score)
        if not lda:
            # Each inner fold has a lower rank than the whole, so the count is cut only here.
            self.search_["chosen"] = {"n_components": min(*self.search_["chosen"].values(), len(span.axes))}
        (W,) = solve(span.coordinates, one_hot, [self.best_params_])
        self.components_ = W.T @ span.axes
        self.intercept_ = (0.0 if lda else one_hot.mean(axis=0)) - self.components_ @ span.centre

    def _embed(self, samples: Array) -> Array:
        return samples @ self.components_.T + self.intercept_


def _discriminants(points: Array, one_hot: Array, candidates: list[Settings]) -> Iterator[Array]:
    """The leading solutions of S_between w = λ (S_total + ridge) w, of unit length under the right side."""
    scatter, sizes = np.square(points).sum(axis=0), one_hot.sum(axis=0)
    between = points.T @ one_hot[:, sizes > 0] / np.sqrt(sizes[sizes > 0])
    for settings in candidates:
        gains = (scatter + settings["ridge"] * scatter.sum() / max(len(scatter), 1))[:, None] ** -0.5
        yield gains * np.linalg.svd(gains * between, full_matrices=False)[0][:, : between.shape[1] - 1]


def _partial_least_squares(points: Array, one_hot: Array, candidates: list[Settings]) -> Iterator[Array]:
    """(r, classes): PLS2 coefficients. Only the cross-products are deflated (Dayal and MacGregor, 1997)."""
    scatter, cross = np.square(points).sum(axis=0), points.T @ one_hot
    most = min(max(settings["n_components"] for settings in candidates), len(scatter))
    directions, effects = np.zeros((most, len(scatter))), np.zeros((most, one_hot.shape[1]))
    negligible = 1e-10 * np.linalg.norm(cross)
    for k in range(most):
        weights = cross @ np.linalg.eigh(cross.T @ cross)[1][:, -1]
        if np.linalg.norm(weights) <= negligible:
            break
        # Each direction's scores are orthogonal to those before it, and of unit length.
        weights -= directions[:k] @ (scatter * weights) @ directions[:k]
        directions[k] = weights / np.sqrt(weights @ (scatter * weights))
        effects[k] = directions[k] @ cross
        cross -= np.outer(scatter * directions[k], effects[k])
    for settings in candidates:
        yield directions[: settings["n_components"]].T @ effects[: settings["n_components"]]
