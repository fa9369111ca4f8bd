"""The statistics and verdicts of an experiment, as ``summarise`` stores them for the report."""

import json
from dataclasses import asdict, dataclass
from math import nan
from typing import Literal

import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.adaptation import AdaptationCurve
from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.estimate import Estimate, WithinLevels
from eigenmetric.evaluation.scoreboard import Score, Scoreboard
from eigenmetric.evaluation.statistics.examination import Obstacle

Effect = Literal["shown", "not shown", "not testable"]
Reason = Obstacle | Literal["test failed", "model at chance", "test passed"]
LearningVerdict = Literal["yes", "perhaps", "not measurably", "no change", "no", "not testable"]


@dataclass(frozen=True)
class Finding:
    """The headline of a study: whether its matrices predict the label, and how well. NaN stands for none."""

    effect: Effect
    reason: Reason
    p: float
    measure: str
    score: float
    """What to expect of the reported model, corrected for its having been picked. A share is a fraction.

    There is none where the design would let a model score without any effect.
    """
    low: float
    high: float
    chance: float
    held_out: str
    holds_for: str
    confounds: list[str]
    """The covariates that predict the label by themselves, the strongest first."""
    within: list[str]
    """Those of them within whose levels the score is taken."""

    adapted_score: float = nan
    """What to expect after ``eigenmetric adapt --balanced`` without labels."""

    def as_json(self) -> str:
        """``finding.json``."""
        fields = {name: None if value != value else value for name, value in asdict(self).items()}
        return json.dumps(fields, indent=1, ensure_ascii=False) + "\n"


@dataclass(frozen=True)
class ClassScores:
    """One class against the rest. None where the predictions do not allow it."""

    n_samples: int
    sensitivity: Estimate | None
    specificity: Estimate | None
    roc_auc: Estimate | None


@dataclass(frozen=True)
class StudySummary:
    """What is known of the model that a study reports, from its held-out predictions."""

    finding: Finding
    model: Candidate
    """The saved one. If none was saved, the best."""
    aligned_score: Estimate | None
    """Of the best aligned candidate, corrected like that of the finding."""
    adaptation: AdaptationCurve | None
    n_candidates: int
    """Among how many the test parts picked the model."""
    within_levels: dict[str, WithinLevels | None]
    """By covariate. None if the label never varies within a level."""
    by_level: dict[str, pd.DataFrame]
    """For the site, group and session: a row per ``level``, with ``n_samples``, ``n_labels``, ``score``."""
    by_class: dict[str, ClassScores]
    """The classes that were tested. Empty for numbers."""
    confused_classes: list[str]
    confusion: Array
    """The counts of those classes: (true, predicted)."""
    r2: float
    by_subject: "SubjectScores | None" = None
    unsaved_score: Estimate | None = None
    """Of the best candidate, if that could not be saved. It is corrected like that of the finding."""


@dataclass(frozen=True)
class SubjectScores:
    """The held-out score of each subject, or other group, under each method's best candidate."""

    noun: str
    names: list[str]
    scores: dict[Candidate, Array]


@dataclass(frozen=True)
class LearningEffect:
    """Whether metric learning helps."""

    verdict: LearningVerdict
    candidate: Candidate | None
    """The one whose gain over no learning the verdict rests on."""
    n_comparisons: int
    best_unlearned: Candidate | None
    """The best that learns no metric."""
    is_at_chance: bool
    """Whether not even the best candidate is clearly above chance."""


@dataclass(frozen=True)
class SeedScores:
    by_seed: dict[str, Score]
    standard_deviation: float


@dataclass(frozen=True)
class TaskSummary:
    """What is known of the main candidates on one task, beyond their scores and gains."""

    learning: LearningEffect
    within_sites: dict[Candidate, WithinLevels]
    """The score that owes nothing to telling the sites apart. Empty for data without sites."""
    seeds: dict[Candidate, SeedScores]
    """Empty under a single seed."""
    few_samples: dict[Candidate, dict[str, Score | None]]
    """For the best aligned candidates, on the same test samples: as given, then by the number of samples
    that align a new domain, then aligned by all."""
    split_means: dict[Candidate, dict[str, float]]
    """In a study, the mean over the splits of each further measure."""
    learning_curves: dict[Candidate, dict[int, Score]]
    """By the training samples of each class. The last is the whole training part, at its mean size."""


@dataclass(frozen=True)
class ExperimentSummary:
    scoreboard: Scoreboard
    tasks: dict[str | None, TaskSummary]
    """For each of the scoreboard's ``reported_tasks``."""
    study: StudySummary | None
    """If it was examined for an effect."""
