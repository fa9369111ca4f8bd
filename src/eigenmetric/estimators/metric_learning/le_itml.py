"""ITML (Davis et al., ICML 2007) on matrix logarithms (Vemulapalli and Jacobs, 2015)."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy.linalg import solve_triangular

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, Natural, Positive
from eigenmetric.estimators.metric_learning.constraints import Constraints, draw_pairs
from eigenmetric.estimators.metric_learning.embedding import Embedding
from eigenmetric.estimators.tuning.grid import Settings, Several
from eigenmetric.estimators.tuning.search import search_by_predictions
from eigenmetric.geometry.distances import embed
from eigenmetric.geometry.span import span_of
from eigenmetric.geometry.validation import Form
from eigenmetric.progress import progress

Percentile = Annotated[float, Field(ge=0, le=50)]

_BLOCK = 64


class LEITML(Embedding):
    """Learn a Mahalanobis metric on log-vectors from pairs that should be near and pairs that should be far.

    ITML that starts at the identity changes the metric only within the span of the training samples, so it
    is solved there, in fewer than n dimensions. ``transform`` gives (n, d(d+1)/2) vectors whose Euclidean
    distances are the learned ones. A tuple for ``eta`` or ``percentile`` is searched by 1-NN accuracy on
    inner folds.

    Parameters
    ----------
    eta : the weight of the constraints against staying near the log-Euclidean metric (ITML's γ).
    percentile : the bounds are this percentile of the pairs' squared distances, and 100 minus it.
    n_partners : each sample is paired with this many of its own class, and as many of others.
    n_sweeps : how often each pair is projected onto.
    input : "log" where X holds matrix logarithms.
    random_state : seeds the pairs and the inner folds.

    Attributes
    ----------
    axes_, gains_ : the map stretches each of the (r, p) axes by its gain, and keeps all other directions.
    search_ : the chosen settings, and how they were chosen.
    """

    def __init__(
        self,
        eta: Positive | Several[Positive] = (0.01, 0.1, 1.0, 10.0),
        percentile: Percentile | Several[Percentile] = 5.0,
        *,
        n_partners: Count = 3,
        n_sweeps: Count = 3,
        input: Form = "spd",
        random_state: Natural = 0,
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
        span = span_of(samples)
        if not len(span.axes):
            self._nothing_to_learn("all samples are equal.")

        def predict(train: Array, held_out: Array, candidates: list[Settings]) -> Iterator[Array]:
            # What a query has outside this span adds the same to all its distances.
            inner = span_of(span.coordinates[train])
            known, queries = inner.coordinates, inner.locate(span.coordinates[held_out])
            for metric in self._metrics(known, codes[train], candidates):
                mapped = known @ metric
                yield codes[train][((mapped * known).sum(axis=1) - 2 * queries @ mapped.T).argmin(axis=1)]

        grid = {"eta": self.eta, "percentile": self.percentile}
        self.search_ = search_by_predictions(grid, predict, codes, groups, self.random_state, "1-NN accuracy")
        (metric,) = self._metrics(span.coordinates, codes, [self.search_["chosen"]])
        values, vectors = np.linalg.eigh(metric)
        self.axes_, self.gains_ = vectors.T @ span.axes, np.sqrt(np.maximum(values, 0.0))

    def _metrics(self, points: Array, codes: Array, candidates: list[Settings]) -> Iterator[Array]:
        pairs, signs, squared = draw_pairs(points, codes, self.n_partners, self.random_state)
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
