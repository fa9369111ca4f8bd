"""The fitted parts of a decoder: each a representation, with the members that read it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.decoder.representation import Representation
from eigenmetric.estimators.ensemble.last_steps import class_targets
from eigenmetric.estimators.ensemble.members import Member, fit_members
from eigenmetric.estimators.ensemble.metrics import NOISE, MemberMetric


@dataclass(frozen=True)
class Part:
    representation: Representation
    members: list[Member]
    factors: Array
    """One for each of the representation's members. Only those with a factor are fitted."""

    def logits(self, features: Any) -> Array:
        used = self.factors[self.factors > 0]
        return np.tensordot(used, [member.scores(features) for member in self.members], 1)


def fitted_part(
    representation: Representation, factors: Array, features: Any, codes: Array, seed: int
) -> Part:
    specs = [spec for spec, factor in zip(representation.members, factors, strict=True) if factor > 0]
    members = fit_members(specs, features, class_targets(codes), seed, factors[factors > 0])
    return Part(representation, members, factors)


@dataclass(frozen=True)
class JoinedMetric:
    """A metric for the features of each part, side by side."""

    metrics: list[MemberMetric]
    scales: list[float]

    def embed(self, features: Sequence[Any]) -> Array:
        parts = zip(self.scales, self.metrics, features, strict=True)
        return np.hstack([scale * metric.embed(own) for scale, metric, own in parts]).astype(float)


def joined(metrics: list[MemberMetric], weights: Sequence[float], features: Sequence[Any]) -> JoinedMetric:
    """Under which each part has its weight's share of the variance of these ``features``."""
    variances = [metric.embed(own).var(axis=0).sum() for metric, own in zip(metrics, features, strict=True)]
    return JoinedMetric(metrics, np.sqrt(np.array(weights) / np.maximum(variances, NOISE)).tolist())
