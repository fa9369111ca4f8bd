"""The results of a run with public experiments: the papers' claims judged, and what explains the verdicts."""

from dataclasses import astuple, dataclass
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
from eigenmetric.papers.verdicts import agreed

NOTHING = Estimate(nan)
Answer = Literal["yes", "yes where tested", "in part", "only smaller", "no", "inconclusive", "not tested"]
VariantGains = dict[tuple[str, str | None], dict[str, Score]]
"""By experiment and task, then by variant."""


@dataclass(frozen=True)
class Judgement:
    """A claim, measured and judged in one way. Figures are in the claim's own units."""

    figure: Estimate = NOTHING
    verdicts: tuple[str, ...] = ()
    draws: tuple[float, ...] = ()
    """Both have an entry for the fit on the samples as they are, and then one for each perturbation."""

    @property
    def verdict(self) -> str:
        return agreed(self.verdicts) if self.verdicts else ""


@dataclass(frozen=True)
class ClaimResult:
    """A claim, what was measured, and the verdict."""

    claim: Claim
    verdict: str
    note: str
    by_mean: Judgement = Judgement()
    """The paper's way."""
    by_typical: Judgement | None = None
    """Only where the figure is a mean over six or more pairs or splits."""
    basis: Score | None = None
    """The score or gain behind them."""
    obstacle: str = ""
    """Why it is not testable."""
    doubt: str = ""
    """Why it is inconclusive, where one way or one draw alone would say more."""
    repaired: Estimate = NOTHING
    """For a figure of α-CML, the same figure for our repair of it, in the paper's way."""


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
    draws: tuple[list[float], list[float]]
    """The two means of α-CML in each of its draws."""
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
    mean_gains: dict[tuple[str, str | None], dict[Candidate, Estimate]]
    typical_gains: dict[tuple[str, str | None], dict[Candidate, Estimate]]
    """By experiment and task: the gain of 1-NN over no learning, in points, in the two ways of a verdict."""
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
        rows = []
        for name, found in self.claims.items():
            mean, typical, is_judged = found.by_mean, found.by_typical, not found.obstacle
            rows.append(
                [
                    *(name, found.claim.experiment, found.claim.published),
                    *astuple((typical or mean).figure)[:3],
                    *(found.verdict, found.note),
                    *astuple(mean.figure)[:3],
                    *(way.verdict if way and is_judged else "" for way in (mean, typical)),
                    *(len(mean.draws), min(mean.draws, default=nan), max(mean.draws, default=nan)),
                ]
            )
        return pd.DataFrame(rows, columns=CLAIM_COLUMNS)
