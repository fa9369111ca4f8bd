"""Probabilities from any classifier's scores, by one factor that is fitted on held-out samples.

One factor keeps the order of the classes, so the likeliest is still the one that is predicted.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from eigenmetric.arrays import Array
from eigenmetric.estimators.tuning.weights import balancing, smoothed_labels

_LEAST_SHARE = 0.01
"""Added to a classifier's own probabilities, over all classes: a vote of 0 is no proof."""


@dataclass(frozen=True)
class Calibration:
    scale: str
    """The kind of score: "shares" (probabilities or votes), "duels" (one-vs-one votes) or "plain"."""
    sharpness: float
    is_borrowed: bool = False
    """In files of format 1: it was fitted on each subject's own model, but serves one of all subjects."""

    def probabilities(self, scores: Array) -> Array:
        """(n, classes), for equally common classes."""
        return softmax(self.sharpness * _logits(scores, self.scale), axis=1)


def response_method(classifier: Any) -> str | None:
    """What gives its decision scores: by default its probabilities, or else its decision function."""
    last = classifier.steps[-1][1] if hasattr(classifier, "steps") else classifier
    methods = getattr(last, "response_methods", ("predict_proba", "decision_function"))
    return next((method for method in methods if hasattr(classifier, method)), None)


def as_columns(scores: Any) -> Array:
    """With a column for each class, where two have a single one."""
    scores = np.asarray(scores, dtype=float)
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores


def calibrate(scores: Array, codes: Array) -> Calibration:
    """Fit the factor by the log-loss, with all classes counting alike. An untrained class scores NaN."""
    scale = _scale(scores)
    logits = _logits(scores, scale)
    spread = float((logits - logits.mean(axis=1, keepdims=True)).std()) or 1.0
    wanted = smoothed_labels(codes, scores.shape[1]) * balancing(codes)[:, None]

    def loss(exponent: float) -> float:
        return -float(np.vdot(wanted, log_softmax(np.exp(exponent) / spread * logits, axis=1)))

    best: Any = minimize_scalar(loss, bounds=(-6, 6), method="bounded")
    return Calibration(scale, float(np.exp(best.x) / spread))


def _scale(scores: Array) -> str:
    k, sums = np.isfinite(scores).sum(axis=1), np.nansum(scores, axis=1)
    if np.nanmin(scores) >= 0 and np.allclose(sums, 1, atol=1e-4):
        return "shares"
    votes = np.round(scores)
    counted = (np.nansum(votes, axis=1) == k * (k - 1) / 2).all() and np.nanmax(
        np.abs(scores - votes)
    ) < 1 / 3
    return "duels" if counted and scores.shape[1] > 2 else "plain"


def _logits(scores: Array, scale: str) -> Array:
    lowest = np.where(np.isfinite(scores), scores, np.inf).min(axis=1, keepdims=True)
    scores = np.where(np.isfinite(scores), scores, lowest)
    if scale == "shares":
        return np.log(scores + _LEAST_SHARE / scores.shape[1])
    if scale == "plain":
        return scores
    # One-vs-one votes say little of how sure a label is. Their summed margin m is kept as m / 3(|m| + 1).
    rest = 3 * (scores - np.round(scores))
    margins = rest / np.maximum(1 - np.abs(rest), 1e-9)
    margins[np.arange(len(scores)), scores.argmax(axis=1)] = margins.max(axis=1) + 1e-3
    return margins
