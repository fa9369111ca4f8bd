"""Everything that a run measured, and the statistics of it: all that the report is drawn from."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.adaptation import AdaptationTrials
from eigenmetric.evaluation.benchmark import Benchmark
from eigenmetric.evaluation.candidates import Candidate, ClassifierInfo, MethodInfo
from eigenmetric.evaluation.design.design import Design
from eigenmetric.evaluation.experiment_info import ExperimentInfo
from eigenmetric.evaluation.predictions import Fit
from eigenmetric.evaluation.selection import Selection
from eigenmetric.evaluation.statistics.examination import Examination
from eigenmetric.evaluation.summary import ExperimentSummary
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.study import Study

ROW_KEYS = ["task", "split", "method", "variant", "classifier"]
"""The columns that name one score within an experiment."""
CLAIM_COLUMNS = [
    "claim",
    "experiment",
    "published",
    "measured",
    "low",
    "high",
    "verdict",
    "note",
    "mean",
    "mean_low",
    "mean_high",
    "verdict_by_mean",
    "verdict_by_typical",
    "draws",
    "lowest_draw",
    "highest_draw",
]


@dataclass(frozen=True)
class RecordedChannels:
    """The channels of a user's time series, as they were used."""

    names: list[str]
    types: list[str]
    """Empty if the files do not tell."""
    sampling_rate: float | None
    has_interpolated: bool


@dataclass(frozen=True)
class ExperimentResult:
    """The outcome of one experiment."""

    info: ExperimentInfo
    design: Design
    """With the table of the study, in its first representation."""
    predictions: pd.DataFrame
    """A row per ``ROW_KEYS`` and test ``sample``: its ``group`` (or empty), ``label`` and ``predicted``
    label, as text or, for numbers to predict, as such. ``score`` is the decision score of that label, and
    ``score_CLASS`` that of each of a few classes. Retrieval adds ``precision_at_5``, ``average_precision``
    and ``nearest``, the five nearest training samples as indices into ``gallery``, joined by spaces."""
    scores: pd.DataFrame
    """A row per ``ROW_KEYS``, with ``n_test`` and each measure."""
    baselines: pd.DataFrame
    """A row per ``task``, ``split`` and test ``sample``: its ``group`` and ``label``; ``majority``, the
    commonest training label; ``group_majority``, the commonest training label of its own group, or
    ``majority`` for an unseen group; ``n_train``; its ``fold`` in the split; the ``seed``; and the ``draw``,
    which splits share if they have the same training samples under several seeds."""
    fits: list[Fit]
    descriptors: dict[str, Descriptor]
    """How the samples were described, by representation."""
    examples: Study
    """A few raw samples, drawn by a seed."""
    example_matrices: Study
    """A few described samples, of the first representation."""
    gallery: Study | None = None
    """Ids, labels and thumbnails of all samples, where retrieval is scored on pictures."""
    notes: list[str] = field(default_factory=list)
    """What was left out, handled by a rule or limited, from the reader to the classifiers."""
    measure: str = "accuracy"
    """The measure that the report leads with."""
    domain: str = ""
    """What the variant ``aligned`` aligns, such as "site"; empty if it did not run."""
    few_samples: pd.DataFrame | None = None
    """As ``predictions``, where a new domain was aligned by a few of its other samples. The ``variant`` is
    their number."""
    less_training: pd.DataFrame | None = None
    """As ``predictions``, for the learning curve. The ``variant`` is the number of samples of each class."""
    examination: Examination | None = None
    """Its confounds and its tests, if it was examined for an effect."""
    selection: Selection | None = None
    """Its saved model, if it has one."""
    adaptation: AdaptationTrials | None = None
    settled_reading: dict[str, Any] = field(default_factory=dict)
    """The settings of ``reading``, with those that the data has settled."""
    signals: RecordedChannels | None = None
    training_limits: dict[str, int] = field(default_factory=dict)
    """For each method that did not train on all the samples: on how many it did."""

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def protocol(self) -> str:
        """The kind of split that was used: a value of the config key ``protocol.kind``."""
        return self.design.protocol.kind

    def predictions_of(self, candidate: Candidate, task: str | None) -> pd.DataFrame:
        """One candidate's rows of ``predictions``, on one task or on all."""
        rows = self.predictions.take(self.rows_by_candidate.get(candidate, []))
        return (rows[rows["task"] == task] if task else rows).reset_index(drop=True)

    @cached_property
    def rows_by_candidate(self) -> dict[Candidate, Array]:
        """The places in ``predictions`` of each, in the order in which they first come."""
        places = self.predictions.groupby(list(Candidate._fields), sort=False, observed=True).indices
        return {Candidate(*key): places[key] for key in sorted(places, key=lambda key: places[key][0])}

    def trained_alike(self, one: Candidate, other: Candidate) -> bool:
        """Whether the two had the same training samples."""
        return self.training_limits.get(one.method) == self.training_limits.get(other.method)

    def fits_of(self, candidate: Candidate, task: str | None = None) -> list[Fit]:
        """The fits of a candidate's method, in its variant."""
        wanted = candidate.method, candidate.variant
        return [fit for fit in self.fits if (fit.method, fit.variant) == wanted and task in (None, fit.task)]


@dataclass(frozen=True)
class Results:
    """A whole run."""

    config: dict[str, Any]
    experiments: dict[str, ExperimentResult]
    gaps: dict[str, str]
    """For each experiment that was asked for but could not run: why, and the remedy."""
    methods: dict[str, MethodInfo]
    classifiers: dict[str, ClassifierInfo]
    provenance: dict[str, Any]
    """``versions``, ``code``, ``data``, ``seeds``, ``machine`` and ``config``."""
    failures: dict[str, dict[str, str]] = field(default_factory=dict)
    """By experiment and method: why a user's method was left out."""
    summaries: dict[str, ExperimentSummary] = field(default_factory=dict)
    """The statistics and verdicts of each experiment that has predictions."""
    failed_studies: dict[str, str] = field(default_factory=dict)
    """Why each of the user's studies was left out."""
    is_benchmark: bool = False
    benchmarks: list[Benchmark] = field(default_factory=list)
    """If so, the comparisons across its experiments."""

    @property
    def has_public_experiments(self) -> bool:
        """Whether any was asked for, even if it could not run."""
        return bool(self.gaps) or not all(one.info.is_examined for one in self.experiments.values())

    def claim_table(self) -> pd.DataFrame:
        """``claims.csv``. Only a run of the papers' experiments has rows in it."""
        return pd.DataFrame(columns=CLAIM_COLUMNS)

    def short_name(self, candidate: Candidate) -> str:
        """As a CSV file names it: the method, with the classifier if it ran with several."""
        is_shared = len(self._main_classifiers.get(candidate.method, ())) > 1
        return f"{candidate.method}/{candidate.classifier}" if is_shared else candidate.method

    @cached_property
    def _main_classifiers(self) -> dict[str, set[str]]:
        classifiers: dict[str, set[str]] = {}
        for board in (summary.scoreboard for summary in self.summaries.values()):
            for one in (one for task in board.reported_tasks for one in board.main_candidates(task)):
                classifiers.setdefault(one.method, set()).add(one.classifier)
        return classifiers

    def method_title(self, name: str) -> str:
        return self.methods.get(name, MethodInfo(name)).title

    def classifier_title(self, name: str) -> str:
        return self.classifiers.get(name, ClassifierInfo(name)).title

    def title(self, candidate: Candidate, joint: str = ", ") -> str:
        """A method with its classifier, as a table names them."""
        method = self.method_title(candidate.method)
        if candidate.method == candidate.classifier:
            return method
        return f"{method}{joint}{self.classifier_title(candidate.classifier)}"

    def phrase(self, candidate: Candidate) -> str:
        """The same, as a sentence names them."""
        return self.title(candidate, " with ")

    def experiment_phrase(self, name: str) -> str:
        """An experiment as a sentence names it, whether it ran or not."""
        known = self.experiments.get(name)
        return known.info.title if known else self.config.get("titles", {}).get(name, name)

    def experiment_title(self, name: str) -> str:
        """The same, as a heading."""
        phrase = self.experiment_phrase(name)
        return phrase.replace("the ", "The ", 1) if phrase.startswith("the ") else phrase
