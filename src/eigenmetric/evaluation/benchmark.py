"""Methods compared across the studies of a run, as ``summarise`` stores that for the report."""

from dataclasses import dataclass

from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.estimate import Estimate


@dataclass(frozen=True)
class StudyScore:
    """One method on one study."""

    mean: float
    deviation: float
    """The standard deviation over the splits. NaN for a single one."""
    fit_seconds: float
    """The mean processor time of a fit."""
    partial: bool


@dataclass(frozen=True)
class Difference:
    """By how much ``first`` beats ``second``: as a fraction; for numbers, of the error of guessing."""

    first: Candidate
    second: Candidate
    by_study: dict[str, Estimate]
    combined: Estimate
    p_adjusted: float


@dataclass(frozen=True)
class Benchmark:
    """Of the studies with one kind of target, and the methods in one variant."""

    has_classes: bool
    variant: str
    scores: dict[str, dict[Candidate, StudyScore]]
    """By study."""
    methods: list[Candidate]
    """The best first."""
    mean_ranks: dict[Candidate, float]
    """Of those that ran on every study."""
    differences: list[Difference]
    """For each two methods that share a study, the earlier of ``methods`` first."""
    within: dict[str, list[str]]
    """By study, the confounds within whose levels it is scored."""
    inflated: list[str]
    """The studies that are left out, since a method could score on them without any effect."""
