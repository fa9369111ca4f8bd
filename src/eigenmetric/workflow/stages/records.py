"""What one stage stores for the next, where no other package has a type for it."""

from dataclasses import dataclass, field
from typing import Any

from eigenmetric.arrays import Array
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.study import Study


@dataclass(frozen=True)
class Overview:
    """All that is small of a study in one representation."""

    folder: str
    """That of its data set, within the results."""
    representation: str
    study: Study
    """Without the samples."""
    descriptor: Descriptor
    examples: Study
    """A few raw samples."""
    example_matrices: Study
    has_own_descriptor: bool = False


@dataclass(frozen=True)
class MinedTriplets:
    """Of one split."""

    of_folds: list[Array]
    """Numbered within each training part."""
    seconds: float


@dataclass(frozen=True)
class FittedLearners:
    """The steps before a method's classifiers, fitted on one training part."""

    steps: list[Any]
    seconds: float
    warnings: list[str] = field(default_factory=list)
