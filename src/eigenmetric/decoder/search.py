"""Try each representation on folds of the training data, and weigh those that predict the label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import log_softmax

from eigenmetric.arrays import Array
from eigenmetric.decoder.evoked import Evoked
from eigenmetric.decoder.lines import Lines
from eigenmetric.decoder.representation import Representation
from eigenmetric.decoder.rhythms import BANDS, LAGGED, SENSORIMOTOR, WholeCovariance
from eigenmetric.decoder.signals import Signals
from eigenmetric.estimators.ensemble.members import MemberSpec, scores_on_folds
from eigenmetric.estimators.ensemble.stacking import StackingWeights, softmax_fit, stack_classifiers
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.estimators.tuning.weights import balancing
from eigenmetric.progress import progress

REPRESENTATIONS: tuple[Representation, ...] = (
    WholeCovariance(),
    SENSORIMOTOR,
    LAGGED,
    *BANDS,
    Lines(),
    Evoked(),
)
_WORTH_A_TRY, _WORTH_KEEPING = 0.25, 0.35
"""Shares of the best gain: for a representation's first member, and for all of them together."""
_MOST_KEPT = 5
_PENALTY = 30.0
"""How strongly the weights are drawn to those that the gains suggest."""


@dataclass(frozen=True)
class Tried:
    """A representation with its training features, and how its members do on held-out samples."""

    representation: Representation
    features: Any
    scores: Array
    """(members so far, held-out samples, classes)"""
    blend: StackingWeights
    logits: Array
    evidence: float
    """By how much those raise the log-likelihood of all the held-out samples above chance."""

    @property
    def merit(self) -> float:
        return self.evidence + self.representation.head_start


def search(signals: Signals, codes: Array, folds: list[Fold]) -> list[tuple[float, Tried]]:
    """The representations to keep, each with the factor for its logits; the best first."""
    judge = _Judge(codes, folds)
    promising: list[Tried] = []
    for one in progress([one for one in REPRESENTATIONS if one.suits(signals)], "AutoDecoder"):
        promising.append(judge.with_members(*one.referenced(signals), one.members[:1]))
        promising = _best(promising, _WORTH_A_TRY)
    kept = _best([judge.completed(one) for one in promising], _WORTH_KEEPING)[:_MOST_KEPT]
    factors = judge.factors(kept)
    return [(float(factors[i]), kept[i]) for i in np.argsort(-factors, kind="stable") if factors[i]]


def _best(tried: list[Tried], share: float) -> list[Tried]:
    ranked = sorted(tried, key=lambda one: -round(one.merit, 6))
    return [one for one in ranked if one.merit >= share * ranked[0].merit]


class _Judge:
    """Without folds, the head starts decide."""

    def __init__(self, codes: Array, folds: list[Fold]) -> None:
        self._codes, self._folds = codes, folds
        self._held_out = np.concatenate([codes[:0], *(codes[rows] for _, rows in folds)])
        self._log_sizes = np.log(np.bincount(codes))

    def with_members(
        self, representation: Representation, features: Any, members: Sequence[MemberSpec], *earlier: Array
    ) -> Tried:
        if not self._folds:
            shares = np.full(len(representation.members), 1 / len(representation.members))
            blend, none = StackingWeights(shares, shares, 0.0), np.empty(0)
            return Tried(representation, features, none, blend, none, 0.0)
        scores = np.concatenate([*earlier, scores_on_folds(members, features, self._codes, self._folds)])
        blend = self._blend(scores)
        logits = np.tensordot(blend.factors, scores, 1) + blend.bias * self._log_sizes
        hits = log_softmax(logits, axis=1)[np.arange(len(logits)), self._held_out]
        evidence = max(float(balancing(self._held_out) @ (hits + np.log(logits.shape[1]))), 1e-3)
        return Tried(representation, features, scores, blend, logits, evidence)

    def completed(self, tried: Tried) -> Tried:
        one = tried.representation
        return self.with_members(one, tried.features, one.members[1:], tried.scores)

    def factors(self, kept: list[Tried]) -> Array:
        start = np.array([one.merit for one in kept]) ** 2
        start /= start.sum()
        if not self._folds:
            return start
        terms = np.stack([*(one.logits for one in kept), 0 * kept[0].logits])
        penalty = np.diag([*(_PENALTY / len(kept) / start), 1])
        return softmax_fit(terms, self._held_out, penalty, np.append(start, 0), 0.01)[:-1]

    def _blend(self, scores: Array) -> StackingWeights:
        """Many members are stacked. A few count alike, since weighing them would add more noise than gain."""
        if len(scores) > 3:
            stacked = stack_classifiers(scores, self._held_out, self._log_sizes)
            if stacked.factors.any():
                return stacked
        even = 1 / np.maximum(np.sqrt(scores.var(axis=2).mean(axis=1)), 1e-6)
        whole = stack_classifiers(np.tensordot(even, scores, 1)[None], self._held_out, self._log_sizes)
        return replace(whole, shares=np.ones(len(scores)), factors=even * np.maximum(whole.factors, 1e-3))
