"""The types of the settings that the planner hands to the stage ``summarise``. Light to import."""

from dataclasses import dataclass, field
from typing import Any

from eigenmetric.evaluation.experiment_info import ExperimentInfo

# These functions are named, and not imported, so that only a run with public experiments loads the papers.
STUDY_ANALYSIS, STUDY_OUTLINE = (
    "eigenmetric.evaluation.analysis:analyse",
    "eigenmetric.report.outline:outline",
)
PAPERS_ANALYSIS, PAPERS_OUTLINE = "eigenmetric.papers.analysis:analyse", "eigenmetric.papers.outline:outline"


@dataclass(frozen=True)
class ExperimentEntry:
    """One experiment, and which of the stage's inputs are its own."""

    info: ExperimentInfo
    folder: str
    """That of its data set, within the results."""
    representations: list[str]
    n_files: int
    """Of predictions."""
    order: list[tuple[str, str]]
    """Its methods and variants, as its tables list them."""
    aligns: bool
    retrieval: bool
    notes: list[str]
    stages: list[str]
    """Those that it has jobs of."""


@dataclass(frozen=True)
class LeftOut:
    """What was asked for but has no result, and why."""

    experiments: dict[str, str] = field(default_factory=dict)
    methods: dict[str, dict[str, str]] = field(default_factory=dict)
    """By experiment, and then by a user's method."""
    studies: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Origins:
    """What the planner knows for ``provenance.json``."""

    code: str
    """A digest of all the code that the jobs run."""
    data: dict[str, dict[str, Any]]
    fingerprints: dict[str, dict[str, str]]
    external_libraries: list[str]
