"""Label a batch better by letting each sample be predicted from the others, round after round."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import inv
from scipy.special import softmax

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.exact_kernel import RidgeProblem
from eigenmetric.estimators.ensemble.fourier_ridge import Draw, fourier_ridge
from eigenmetric.estimators.ensemble.last_steps import LastStep, LinearScorer
from eigenmetric.estimators.ensemble.members import Member
from eigenmetric.estimators.ensemble.metrics import NOISE, MemberMetric, WeightedAxes
from eigenmetric.estimators.ensemble.ridge import solve_ridge
from eigenmetric.estimators.ensemble.views import Views
from eigenmetric.geometry.spectra import unvectorize

_ROUNDS, _RENEWED_EVERY, _BALANCING_STEPS = 9, 3, 15
_AXES_POWER, _AXES_FLOOR = 0.2, 1e-3
MetricLearner = Callable[[Any, Array], MemberMetric]
"""Takes the views of a batch, and each sample's probability of each class."""


@dataclass(frozen=True)
class _Ridge:
    """One of the regressions that predict a sample from the others."""

    on_axes: bool
    is_linear: bool
    penalty: float
    factor: float


_RIDGES = (_Ridge(True, False, 0.05, 3.5), _Ridge(True, True, 0.5, 1.5), _Ridge(False, True, 0.1, 2.0))


@dataclass(frozen=True)
class SelfTrained:
    """logits = the logits at the start + Σ factor · member's scores + offsets"""

    members: list[Member]
    factors: list[float]
    offsets: Array
    held_out: Array
    """(n, classes): those logits for the batch, each without the sample's own say."""


def balancing_offsets(logits: Array, shares: Array) -> Array:
    """(classes,): what to add to the logits so that the classes get these shares of the probability."""
    offsets = np.zeros(len(shares))
    for _ in range(_BALANCING_STEPS):
        offsets += np.log(shares / (softmax(logits + offsets, axis=1).mean(axis=0) + 1e-12))
    return offsets


def self_train(
    views: Any,
    plain: MemberMetric,
    learn: MetricLearner,
    logits: Array,
    codes: Array,
    shares: Array,
    seed: int,
    say: float = np.inf,
) -> SelfTrained:
    """``codes`` has the class of each sample with a label, and else −1. The batch has these ``shares``.

    What it adds to the ``logits`` is at most ``say`` times as large as they are.
    """
    known, held_out = codes >= 0, logits

    def beliefs(logits: Array) -> Array:
        found = softmax(logits + balancing_offsets(logits, shares), axis=1)
        found[known] = np.eye(len(shares))[codes[known]]
        return found

    def targets(logits: Array) -> Array:
        return (beliefs(logits) / shares - 1) / len(shares)

    unlearned = plain.embed(views)
    fixed = sum(_leave_one_out(unlearned, one) for one in _RIDGES if not one.on_axes)
    for number in range(_ROUNDS):
        if number % _RENEWED_EVERY == 0:
            axes = learn(views, beliefs(held_out))
            points = axes.embed(views)
            hat = fixed + sum(_leave_one_out(points, one) for one in _RIDGES if one.on_axes)
        values = targets(held_out)
        held_out = logits + hat @ values
    members = [
        Member(
            axes if one.on_axes else plain, _fitted(points if one.on_axes else unlearned, values, one, seed)
        )
        for one in _RIDGES
    ]
    start, added = (max(np.sqrt(one.var(axis=1).mean()), NOISE) for one in (logits, held_out - logits))
    scale = float(min(1, say * start / added))
    held_out = logits + scale * (held_out - logits)
    offsets = balancing_offsets(held_out, shares) - np.log(shares)
    return SelfTrained(members, [scale * one.factor for one in _RIDGES], offsets, held_out + offsets)


def discriminant_axes(views: Views, beliefs: Array) -> WeightedAxes:
    """Those of ``AutoClassifier``, from class means that are weighted by the beliefs."""
    means = beliefs.T @ views.tangent / np.maximum(beliefs.sum(axis=0), NOISE)[:, None]
    contrasts = unvectorize(means - means.mean(axis=0))
    values, vectors = np.linalg.eigh((contrasts @ contrasts).sum(axis=0))
    values = np.maximum(values, max(_AXES_FLOOR * values[-1], NOISE))
    return WeightedAxes(vectors * (values / values[-1]) ** _AXES_POWER)


def _gram(points: Array) -> tuple[Array, float]:
    """Of the centred points, at a mean diagonal of 1; and that scale."""
    centred = points - points.mean(axis=0)
    gram = centred @ centred.T
    scale = max(float(gram.diagonal().mean()), NOISE)
    return gram / scale, scale


def _leave_one_out(points: Array, ridge: _Ridge) -> Array:
    """(n, n): what each sample's target adds to the prediction of each other, times the ridge's factor."""
    kernel = _gram(points)[0]
    if not ridge.is_linear:
        lengths = kernel.diagonal()
        kernel = np.exp(-np.sqrt(np.maximum((lengths[:, None] + lengths) / 2 - kernel, 0)))
    inverse = inv(kernel + ridge.penalty * np.eye(len(kernel)), check_finite=False)
    return ridge.factor * (np.eye(len(kernel)) - inverse / inverse.diagonal()[:, None])


def _fitted(points: Array, values: Array, ridge: _Ridge, seed: int) -> LastStep:
    """The same regression on all the samples, in a form that keeps none."""
    centre, (gram, scale) = points.mean(axis=0), _gram(points)
    if ridge.is_linear:
        slopes = (points - centre).T @ solve_ridge(gram, ridge.penalty, values) / scale
        return LinearScorer(centre, slopes, np.zeros(values.shape[1]))
    problem = RidgeProblem(
        centre, points - centre, values, np.ones(len(points)), 0.5 / scale, 0.5, ridge.penalty
    )
    return fourier_ridge(problem, Draw(seed))
