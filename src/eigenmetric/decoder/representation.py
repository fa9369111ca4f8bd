"""What ``AutoDecoder`` asks of a way to represent epochs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol, Self

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.decoder.signals import Signals
from eigenmetric.estimators.ensemble.last_steps import discriminant
from eigenmetric.estimators.ensemble.members import Member, MemberSpec
from eigenmetric.estimators.ensemble.metrics import MemberMetric

LDA = partial(discriminant, whitening=None)
DAMPED_MEAN = partial(discriminant, whitening=3.0)
NEAREST_MEAN = partial(discriminant, whitening=0.0)


class Representation(Protocol):
    """Makes features without labels. Its members then learn from those and the labels."""

    @property
    def name(self) -> str: ...

    @property
    def members(self) -> Sequence[MemberSpec]:
        """The first tells, at little cost, whether the others are worth a try."""

    @property
    def plain(self) -> MemberMetric:
        """Gives vectors, without labels, in which an effect of this kind is a shift of the mean."""

    @property
    def head_start(self) -> float:
        """The log-likelihood that it is granted before any sample is seen. It counts where those are few."""

    def suits(self, signals: Signals) -> bool:
        """Whether epochs of this length and rate can hold it."""

    def referenced(self, signals: Signals) -> tuple[Self, Any]:
        """A copy that measures all epochs against the mean of these; and their features."""

    def features(self, signals: Signals) -> Any:
        """A record of arrays with a row for each epoch, which can be indexed by rows."""

    def found(self, members: Sequence[Member]) -> str:
        """What the fitted members rest on, in a few words."""


@dataclass(frozen=True)
class Features:
    """Each field is an array with a row for each epoch, or else a tuple that all share."""

    def __getitem__(self, rows: Array | slice) -> Self:
        arrays = {name: one[rows] for name, one in vars(self).items() if isinstance(one, np.ndarray)}
        return replace(self, **arrays)
