"""Everything that a run measured: what scores, claims and the report are made from."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from eigenmetric.samples import Samples

RUN_KEYS = ["task", "split", "method", "variant", "classifier"]
"""The columns that name one score within an experiment."""


@dataclass(frozen=True)
class Fit:
    """One method, fitted on one fold."""

    task: str
    split: str
    method: str
    variant: str
    seconds: float
    steps: dict[str, dict[str, Any]]
    """Each learner's own account of the fit, by class name."""
    settings: dict[str, dict[str, Any]]
    """Each learner's settings, by class name."""
    classifiers: dict[str, dict[str, Any]]
    """Each classifier's own account of its fit, with its ``seconds``, by classifier name."""
    warnings: list[str]


@dataclass(frozen=True)
class Experiment:
    """The outcome of one experiment."""

    name: str
    dataset: str
    """The name of a known data set, or of the user's file."""
    protocol: str
    """The kind of split that was used: a value of the config key ``protocol.kind``."""
    predictions: pd.DataFrame
    """A row per ``RUN_KEYS`` and test ``sample``: its ``group`` (or empty), ``label`` and ``predicted``
    label, all as text. Retrieval adds ``precision_at_5``, ``average_precision`` and ``nearest``, the five
    nearest training samples as indices into ``gallery``, joined by spaces."""
    baselines: pd.DataFrame
    """A row per ``task``, ``split`` and test ``sample``: its ``group`` and ``label``; ``majority``, the
    commonest training label; ``group_majority``, the commonest training label of its own group, or
    ``majority`` for an unseen group; and ``n_train``."""
    fits: list[Fit]
    descriptors: dict[str, dict[str, Any]]
    """How the samples were described, by representation."""
    examples: Samples
    """A few raw samples, drawn by a seed."""
    example_matrices: Samples
    """A few described samples, of the first representation."""
    gallery: Samples | None = None
    """Ids, labels and thumbnails of all samples, where retrieval is scored on pictures."""
    notes: list[str] = field(default_factory=list)
    """What was left out, handled by a rule or limited, from the reader to the classifiers."""
    choice: dict[str, Any] | None = None
    """For a user's data: the saved model's ``method`` and ``classifier``, and the ``reason``."""


@dataclass(frozen=True)
class Results:
    """A whole run."""

    config: dict[str, Any]
    experiments: dict[str, Experiment]
    gaps: dict[str, str]
    """For each experiment that was asked for but could not run: why, and the remedy."""
    titles: dict[str, str]
    """A readable title for each method."""
    provenance: dict[str, Any]
    """``versions``, ``code``, ``data``, ``seeds``, ``machine`` and ``config``."""
