"""From the members' scores on held-out samples to their weights in an ensemble."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize, nnls

from eigenmetric.arrays import Array
from eigenmetric.estimators.tuning.weights import balancing, smoothed_labels

_PENALTY = 50.0
"""How strongly the members' shares are drawn towards one another, against the sum of the samples' losses."""
_LEAST_SHARPNESS = 0.02
"""A member that fails in validation keeps this much, so that its classes still have an order."""


@dataclass(frozen=True)
class StackingWeights:
    """logits = Σ factor · scores + bias · log(class size)"""

    shares: Array
    """The weight of each member, once its scores are calibrated."""
    factors: Array
    bias: float


def stack_classifiers(scores: Array, codes: Array, log_sizes: Array) -> StackingWeights:
    """Minimise the log-loss, in which all classes count alike. ``scores`` is (members, samples, classes).

    Each member is first calibrated alone, so that equal shares count alike. The term in ``log_sizes``
    undoes the bias of members towards the large classes, which shows on held-out samples alone.
    """
    n_members, n, n_classes = scores.shape
    scores = scores - scores.mean(axis=2, keepdims=True)
    spreads = np.maximum(scores.std(axis=(1, 2)), 1e-6)
    scores /= spreads[:, None, None]
    sizes = np.broadcast_to(log_sizes - log_sizes.mean(), (1, n, n_classes))

    alone, slight_penalty = np.empty((n_members, 2)), np.diag([0.01, 0.1])
    for member, of_member in enumerate(scores):
        terms = np.concatenate([of_member[None], sizes])
        alone[member] = softmax_fit(terms, codes, slight_penalty, np.array([1.0, 0.0]), _LEAST_SHARPNESS)
        of_member[:] = np.tensordot(alone[member], terms, 1)

    penalty = np.eye(n_members + 1) * 0.1
    penalty[:-1, :-1] += _PENALTY * (np.eye(n_members) - 1 / n_members)
    start = np.append(np.full(n_members, 1 / n_members), 0.0)
    together = softmax_fit(np.concatenate([scores, sizes]), codes, penalty, start, 0.0)
    shares = together[:-1]
    return StackingWeights(shares, shares * alone[:, 0] / spreads, float(shares @ alone[:, 1] + together[-1]))


def stack_regressors(predictions: Array, targets: Array) -> Array:
    """The shares, none below 0, with the least squared error. Both arrays are less the training mean."""
    n_members = len(predictions)
    error = np.sqrt(np.mean((predictions - targets) ** 2, axis=1).min())
    penalty = error * np.vstack([np.sqrt(_PENALTY) * (np.eye(n_members) - 1 / n_members), np.ones(n_members)])
    wanted = np.concatenate([targets, np.zeros(n_members), [error]])
    return nnls(np.vstack([predictions.T, penalty]), wanted)[0]


def softmax_fit(terms: Array, codes: Array, penalty: Array, start: Array, least: float) -> Array:
    """The a with the best softmax(Σ a · terms), drawn to ``start``. All but its last are ≥ ``least``."""
    n, n_classes = terms.shape[1:]
    weights = balancing(codes)[:, None]
    wanted = smoothed_labels(codes, n_classes)
    flat = terms.reshape(len(terms), -1)
    of_truth = flat @ (weights * wanted).ravel()

    def loss(a: Array) -> tuple[float, Array]:
        logits = (a @ flat).reshape(n, n_classes)
        top = logits.max(axis=1, keepdims=True)
        odds = np.exp(logits - top)
        total = odds.sum(axis=1, keepdims=True)
        drawn = penalty @ (a - start)
        value = np.vdot(weights, top + np.log(total)) - a @ of_truth + (a - start) @ drawn / 2
        return value / n, (flat @ (odds * (weights / total)).ravel() - of_truth + drawn) / n

    bounds = [*[(least, None)] * (len(start) - 1), (None, None)]
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-8).x
