"""All that the workflow asks of an estimator besides scikit-learn's interface.

Every ``Estimator`` has ``fit_summary``. The rest is optional, and the workflow tests for it by name. A
classifier may also name, in ``response_methods``, the methods that give its decision scores.
"""

from collections.abc import Sequence
from typing import Any, Protocol, Self, runtime_checkable

from eigenmetric.arrays import Array


@runtime_checkable
class SummarisesFit(Protocol):
    """An estimator that tells the report how its fit went."""

    def fit_summary(self) -> dict[str, Any]:
        """Values that JSON can hold, under those of these keys that apply.

        - Of a search: ``chosen``, the settings that won, or a name; ``search``, a sentence that says how;
          ``validation_score``; ``edges``, the settings that won at an end of their range; ``scores`` and
          ``weights``, by the name of each candidate or member.
        - Of a decoder: ``main``, the representation with the most weight.
        - Of a solver: ``objective`` at each step, ``n_iter`` and ``stop_reason``.
        - ``reason``: a sentence that says why this was chosen, or why nothing was learned.
        - Of learned powers: ``alpha``; and from α-CML ``log_scale``, ``n_triplets``, and the ``accuracy`` and
          ``triplet_loss`` of each step.
        - Of a projection: ``n_components`` and ``rank``.
        """


@runtime_checkable
class FitsFolds(Protocol):
    """A learner that fits many training parts of the same samples faster together than one by one."""

    def fit_folds(
        self, X: Any, y: Any, groups: Any, trains: Sequence[Array], triplets: Sequence[Array] | None
    ) -> list[Self]:
        """A fitted copy for each of ``trains``. ``triplets`` are those of each, if they are mined already."""


@runtime_checkable
class Embeds(Protocol):
    """A classifier or regressor with a learned metric of its own, by which neighbours are found."""

    def embed(self, X: Any) -> Array:
        """(n, p): vectors whose Euclidean distances are that metric."""


@runtime_checkable
class HasMainMetric(Embeds, Protocol):
    """One that has learned several metrics."""

    @property
    def main_metric(self) -> str:
        """The name of the one that ``embed`` gives."""


@runtime_checkable
class MayGiveDistances(Protocol):
    """A metric learner that, under some settings, has distances to give but no ``transform``."""

    @property
    def gives_vectors(self) -> bool:
        """Whether ``transform`` works. If not, the next step gets ``pairwise_distances``."""

    def pairwise_distances(self, X: Any, Y: Any = None) -> Array:
        """(n, m): the learned distances."""
