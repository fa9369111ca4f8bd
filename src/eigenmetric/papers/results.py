"""The results of a run with public experiments: the papers' claims judged, and what explains the verdicts."""

from dataclasses import dataclass
from math import nan
from typing import Literal

import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.results import CLAIM_COLUMNS, Results
from eigenmetric.evaluation.scoreboard import Score
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.papers.published import MAIN_GAINS, Claim
from eigenmetric.papers.reference_run import ReferenceMatch

NOTHING = Estimate(nan)
Answer = Literal["yes", "yes where tested", "in part", "no", "inconclusive", "not tested"]
VariantGains = dict[tuple[str, str | None], dict[str, Score]]
"""By experiment and task, then by variant."""


@dataclass(frozen=True)
class ClaimResult:
    """A claim, what was measured in the claim's own units, and the verdict."""

    claim: Claim
    measured: Estimate
    verdict: str
    note: str
    basis: Score | None = None
    """The score or gain behind ``measured``."""
    obstacle: str = ""
    """Why it is not testable."""
    paired_t: Estimate = NOTHING
    """The mean of the basis over its pairs or splits, with the paper's plain t-test."""
    repaired: Estimate = NOTHING
    """For a figure of α-CML, the same figure for our repair of it."""

    @property
    def is_reached(self) -> bool:
        """Whether ours matches or passes the published figure."""
        return self.verdict == "reproduced" or self.measured.value > self.claim.published


@dataclass(frozen=True)
class Course:
    """One fit of α-CML, at its start and after each step."""

    split: str
    p3: Array
    """In per cent of its value at the start."""
    gain: Array
    """Of leave-one-out 1-NN on the training data since the start, in points."""


@dataclass(frozen=True)
class Recipe:
    """One way to describe the skeletons, with 1-NN accuracy in per cent and the gain of α-CML in points."""

    descriptor: Descriptor
    baseline: float
    gain: Estimate
    has_papers_baseline: bool
    has_papers_gain: bool


@dataclass(frozen=True)
class Concentration:
    """How much of the mean gain of α-CML with 1-NN comes from a few pairs, in points."""

    median: float
    largest: list[str]
    """The few pairs that gain most. Empty if there are too few pairs to set any apart."""
    mean_without_largest: float


@dataclass(frozen=True)
class PairResults:
    """The hardest pairs of textures, in per cent and points. All go by method."""

    gains: dict[str, Array]
    """(pair, k), over no learning."""
    accuracies: dict[str, tuple[Array, Array]]
    """On each pair: with 1-NN, and with the best k."""
    means: dict[str, tuple[Estimate, Estimate]]
    """Of those over the pairs. ``DIFFERENCE`` has α-CML less LEML."""
    concentration: Concentration | None


DIFFERENCE = "difference"


@dataclass(frozen=True, kw_only=True)
class PaperResults(Results):
    public: list[str]
    """The experiments of ``paper`` and ``full`` that have predictions, in the order of the report."""
    claims: dict[str, ClaimResult]
    """By id. Empty in a run that asks for none of the papers' own experiments."""
    answer: Answer
    """Whether the main gains reproduce."""
    match: ReferenceMatch | None
    typical_gains: dict[tuple[str, str | None], dict[Candidate, Estimate]]
    """By experiment and task: the gain of 1-NN over no learning, in points, as a verdict would take it."""
    variant_gains: dict[tuple[str, str], VariantGains]
    """By method and classifier: the gain of each variant over no learning, or over its flat twin."""
    courses: dict[Candidate, list[Course]]
    """On all Brodatz classes, for the solvers that measure each of their steps."""
    harmful_fall: float | None
    """By how many per cent P3 was lowered, if that shows the objective to be why the gain fails."""
    recipes: dict[str, dict[str, Recipe]]
    """By experiment and task."""
    pairs: PairResults | None

    @property
    def main_claims(self) -> list[ClaimResult]:
        return [self.claims[name] for name in MAIN_GAINS if name in self.claims]

    def claims_of(self, source: str) -> list[ClaimResult]:
        """Those of one table or figure."""
        return [found for found in self.claims.values() if found.claim.source == source]

    def claim_table(self) -> pd.DataFrame:
        """A row per published figure, in the paper's units: per cent, points, pairs or a p-value."""
        rows = [
            [
                *(name, found.claim.experiment, found.claim.published),
                *(found.measured.value, found.measured.low, found.measured.high, found.verdict, found.note),
            ]
            for name, found in self.claims.items()
        ]
        return pd.DataFrame(rows, columns=CLAIM_COLUMNS)
