"""What a run compares: a method, in one of its variants, with a classifier. Light to import."""

from dataclasses import dataclass
from typing import Any, NamedTuple

UNVARIED = "default"
"""The variant that is the method as it stands."""
ALIGNED = "aligned"
"""The variant that first brings each domain to a common reference."""
PERTURBED = "perturbed-"
"""With a number after it: a variant that learns from samples whose last digits were changed at random."""
NEAREST = "knn1"
"""The classifier by which a metric is judged where no other is named."""


def perturbation_of(variant: str) -> int:
    """The number of a perturbed variant, from 1. Any other has 0."""
    number = variant.removeprefix(PERTURBED)
    return int(number) if number != variant and number.isdecimal() else 0


class Candidate(NamedTuple):
    """One way to predict."""

    method: str
    classifier: str = NEAREST
    variant: str = UNVARIED


@dataclass(frozen=True)
class MethodInfo:
    """What the report must know of a method."""

    title: str
    learns_metric: bool = True
    is_external: bool = False
    """Whether the user's config defines it."""
    cites: tuple[str, ...] = ()
    takes_raw: bool = False
    """Whether it gets series or pictures, in place of matrices."""


@dataclass(frozen=True)
class ClassifierInfo:
    title: str
    n_neighbors: int | None = None
    """How many vote, if it classifies by nearest neighbours."""


@dataclass(frozen=True)
class VariantInfo:
    """A method with some settings changed."""

    method: str
    name: str
    changes: dict[str, Any]
    is_swept: bool
    classifiers: list[str]
    """Those whose settings it changes."""
