"""What adapting to a new subject, session or site is worth, by the number of its labels."""

from dataclasses import dataclass

from eigenmetric.arrays import Array
from eigenmetric.evaluation.estimate import Estimate


@dataclass(frozen=True)
class AdaptationTrials:
    """The same test samples, labelled after adapting with each number of labels."""

    ids: Array
    domains: Array
    predicted: dict[int, Array]
    """By the number of labels of each class. Empty if no domain could be tried."""
    n_refused: int = 0
    """The domains that adapting refused, as lacking classes."""


@dataclass(frozen=True)
class AdaptationCurve:
    """Balanced accuracies on the same samples."""

    unadapted: Estimate
    """Of the model that the study reports."""
    by_labels: dict[int, Estimate]
    n_domains: int
    n_samples: int
    n_refused: int
