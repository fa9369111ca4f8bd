"""What some estimators offer besides scikit-learn's interface, and the workflow makes use of."""

from collections.abc import Sequence
from typing import Any, Protocol, Self, runtime_checkable

from eigenmetric.arrays import Array


@runtime_checkable
class FitsFolds(Protocol):
    """A learner that fits many training parts of the same samples faster together than one by one."""

    def fit_folds(
        self, X: Any, y: Any, groups: Any, trains: Sequence[Array], triplets: Sequence[Array] | None
    ) -> list[Self]:
        """A fitted copy for each of ``trains``. ``triplets`` are those of each, if they are mined already."""


@runtime_checkable
class Embeds(Protocol):
    """A last step that has learned a metric of its own."""

    def embed(self, X: Any) -> Array:
        """(n, p): vectors whose Euclidean distances are that metric."""
