"""Covariance discriminative learning (Wang, Guo, Davis and Dai, CVPR 2012).

Its kernel tr(log X log Y) is the inner product of log-vectors, so both kernel methods are solved as
linear ones on the principal coordinates of the training samples, whose scatter matrix is diagonal.
"""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Count, Natural, Positive
from eigenmetric.estimators.metric_learning.embedding import Embedding
from eigenmetric.estimators.tuning.grid import Settings, Several
from eigenmetric.estimators.tuning.search import nearest_codes, search_by_predictions
from eigenmetric.geometry.distances import embed
from eigenmetric.geometry.span import span_of
from eigenmetric.geometry.validation import Form


class CDL(Embedding):
    """Kernel LDA or kernel PLS with the log-Euclidean kernel. A tuple is searched on inner folds.

    Parameters
    ----------
    variant : "lda" gives at most one vector entry fewer than there are classes, for nearest neighbours.
        "pls" gives a score for each of ``classes_``, and the largest is the prediction.
    ridge : for "lda", what is added to the total scatter, as a multiple of its mean eigenvalue.
    n_components : for "pls", the number of latent directions, or the rank of the data if that is lower.
    input : "log" where X holds matrix logarithms.
    random_state : seeds the inner folds.

    Attributes
    ----------
    components_, intercept_ : the map is z → components_ @ z + intercept_, for the log-vector z.
    search_ : the chosen settings, and how they were chosen.
    """

    def __init__(
        self,
        variant: Literal["lda", "pls"] = "lda",
        *,
        ridge: Positive | Several[Positive] = (1e-4, 0.01, 0.1, 1.0, 10.0, 100.0, 1e3, 1e4),
        n_components: Count | Several[Count] = (2, 4, 8, 16, 32, 64, 128, 256),
        input: Form = "spd",
        random_state: Natural = 0,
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
        score = "1-NN accuracy" if lda else "accuracy"
        self.search_ = search_by_predictions(grid, predict, codes, groups, self.random_state, score)
        if not lda:
            # Each inner fold has a lower rank than the whole, so the count is cut only here.
            self.search_["chosen"] = {"n_components": min(*self.search_["chosen"].values(), len(span.axes))}
        (W,) = solve(span.coordinates, one_hot, [self.search_["chosen"]])
        self.components_ = W.T @ span.axes
        self.intercept_ = (0.0 if lda else one_hot.mean(axis=0)) - self.components_ @ span.centre

    def _embed(self, samples: Array) -> Array:
        return samples @ self.components_.T + self.intercept_

    def fit_summary(self) -> dict[str, Any]:
        return dict(self.search_)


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
