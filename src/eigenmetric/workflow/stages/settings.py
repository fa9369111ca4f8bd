"""The types of the settings that the planner hands to the stages. Light to import."""

from dataclasses import dataclass, field

from eigenmetric.model.step import Step

OWN_DESCRIPTOR = "eigenmetric.model.own_descriptor:described_by"
"""Named and not imported, so that other matrices do not depend on the code of the models."""


@dataclass(frozen=True)
class Batch:
    """The share of an experiment's splits that falls to one job."""

    representations: list[str]
    max_splits: int | None = None
    number: int = 0
    n_batches: int = 1
    most_training: int | None = None
    """A larger training part is cut to so many samples."""


@dataclass(frozen=True)
class VariantSteps:
    """One variant of a method, as ``evaluate`` scores it."""

    name: str
    classifiers: list[Step]
    learned_as: str
    """The variant under which ``learn`` stored its learners."""
    steps: list[Step] = field(default_factory=list)
    """The learners to fit on the spot: a user's, which cannot be stored, or those that follow alignment."""
    aligns_at: int | None = None
    """The place among those of the step that aligns. The variant is left out where that is not safe."""
    sets_classifiers: bool = False
    """Whether the config names or changes any classifier for it."""


@dataclass(frozen=True)
class MethodSteps:
    """One method, as ``refit`` may save it."""

    name: str
    steps: dict[str, list[Step]]
    """By variant. Empty if they cannot be stored."""
    classifiers: list[Step]
    metric: str | None
    savable: list[str]
    """The classifiers with which it keeps no training sample, or all if it may keep them."""
    input: str = "matrices"
    most_training: int | None = None
