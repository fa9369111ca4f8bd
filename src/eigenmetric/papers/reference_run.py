"""Whether a run's scores match those of the reference run that ships with the package."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigenmetric.errors import InputError
from eigenmetric.evaluation.candidates import UNVARIED, perturbation_of
from eigenmetric.evaluation.results import Results
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.scoring.scores import SCORE_KEYS, score_table

REFERENCE = Path(__file__).parent / "reference"
POINTS, SAMPLES = 2.0, 3
TOLERANCE = f"{POINTS:g} points or {SAMPLES} test samples, whichever is more"
_OF_A_METHOD = ["experiment", "method"]
UNSTEADY = "unsteady.csv"
"""Beside the reference's scores: each experiment and method whose scores rounding moves, and how far."""


@dataclass(frozen=True)
class ReferenceMatch:
    """A run beside the reference."""

    rows: pd.DataFrame
    """A row per score that is judged: ``SCORE_KEYS``, the largest ``difference`` of its measures in points,
    and the ``tolerance``."""
    mismatches: pd.DataFrame
    """Those beyond the tolerance, without that column; and the means of ``unsteady`` ones that are."""
    unsteady: pd.DataFrame
    """As ``rows``, for the scores that rounding moves. They are judged by their mean for each method."""
    n_unlike: int
    """How many scores have other settings, seeds or data than the reference's, and are left out."""
    other_data: list[str]
    """The data sets whose files differ from the reference's."""

    @property
    def sentence(self) -> str:
        """The outcome in plain words."""
        parts = [self._outcome()]
        if len(self.unsteady):
            parts.append(f"Rounding moves {len(self.unsteady):,} of them, so those are compared as means.")
        if self.n_unlike and len(self.rows) + len(self.unsteady):
            parts.append(f"Another {self.n_unlike:,} had other settings or data, and were not compared.")
        if self.other_data:
            parts.append(f"The files of {', '.join(self.other_data)} are not those of the reference run.")
        return " ".join(parts)

    def _outcome(self) -> str:
        if not (n_compared := len(self.rows) + len(self.unsteady)):
            return "No score can be compared with the reference run: the settings or the data differ."
        if self.mismatches.empty:
            return f"All {n_compared:,} comparable scores match the reference run within {TOLERANCE}."
        return (
            f"{len(self.mismatches):,} of {n_compared:,} comparable scores differ from the reference run by "
            f"more than {TOLERANCE}, in {', '.join(self.mismatches['experiment'].unique())}. The largest "
            f"difference is {self.mismatches['difference'].max():.1f} points."
        )


def compare(results: Results, folder: Path = REFERENCE) -> ReferenceMatch | None:
    """Compare a run's experiments on the public data sets."""
    public = [name for name, found in results.experiments.items() if not found.info.is_examined]
    scores = score_table(results)
    return compare_scores(scores[scores["experiment"].isin(public)], results.provenance, folder)


def read_run(folder: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The scores and the provenance in a folder of results."""
    scores = pd.read_csv(folder / "scores.csv", dtype=dict.fromkeys(SCORE_KEYS, str))
    return scores, json.loads((folder / "provenance.json").read_text("utf-8"))


def compare_scores(
    scores: pd.DataFrame, provenance: dict[str, Any], folder: Path = REFERENCE
) -> ReferenceMatch | None:
    """Compare the scores that have the reference's settings, seeds and data. None if it shares none."""
    if not (folder / "scores.csv").exists():
        return None
    reference, its_provenance = read_run(folder)
    theirs, ours = its_provenance.get("fingerprints", {}), provenance.get("fingerprints", {})
    scores = scores[scores["experiment"].isin(list(theirs))]
    if scores.empty:
        return None
    other_data = _other_data(provenance, its_provenance)
    experiments = its_provenance.get("config", {}).get("experiments", {})
    on_other_data = [name for name, about in experiments.items() if about["dataset"] in other_data]
    alike = [
        experiment not in on_other_data
        and method in theirs[experiment]
        and theirs[experiment][method] == ours.get(experiment, {}).get(method)
        for experiment, method in zip(scores["experiment"], scores["method"], strict=True)
    ]
    both = scores.loc[alike].merge(reference, on=[*SCORE_KEYS, "n_test"], suffixes=("", "_reference"))
    measures = [name for name in SCORERS if name in reference and name in scores]
    changes = pd.DataFrame({name: 100 * (both[name] - both[f"{name}_reference"]) for name in measures})
    rows = both[SCORE_KEYS].assign(difference=changes.abs().max(axis=1))
    rows["tolerance"] = _tolerances(both)
    marked = pd.read_csv(folder / UNSTEADY) if (folder / UNSTEADY).exists() else rows[:0]
    unsteady = _methods(rows).isin(_methods(marked))
    means = changes[unsteady].groupby([rows[key] for key in _OF_A_METHOD]).mean().abs().max(axis=1)
    means = (
        means.rename("difference")
        .reset_index()
        .merge(marked[[*_OF_A_METHOD, "difference"]].rename(columns={"difference": "moved"}))
    )
    means["tolerance"] = np.maximum(POINTS, means.pop("moved") / 2)
    judged = pd.concat([rows[~unsteady], means], ignore_index=True).fillna(dict.fromkeys(SCORE_KEYS, "mean"))
    mismatches = judged[judged["difference"] > judged["tolerance"] + 1e-9].drop(columns="tolerance")
    return ReferenceMatch(rows[~unsteady], mismatches, rows[unsteady], len(scores) - len(rows), other_data)


def find_unsteady(run: Path, twins: list[Path]) -> pd.DataFrame:
    """The table ``UNSTEADY`` for ``run``: from its own draws, and from runs that differ in rounding alone.

    A third processor can move a score further, or another score of the method. So one that moves by half the
    tolerance marks all of that method's in its experiment.
    """
    scores = read_run(run)[0]
    draws = scores[(scores["variant"] == UNVARIED) | (scores["variant"].map(perturbation_of) > 0)]
    accuracies = draws.groupby([key for key in SCORE_KEYS if key != "variant"])["accuracy"]
    spreads = 100 * (accuracies.transform("max") - accuracies.transform("min"))
    compared = [draws.assign(difference=spreads, tolerance=_tolerances(draws))]
    for twin in twins:
        match = compare_scores(*read_run(twin), run)
        if match is None or match.rows.empty:
            raise InputError(f"{twin} shares no score with {run}. Make it with the same config and data.")
        compared.append(match.rows)
    moved = pd.concat(rows[rows["difference"] > rows["tolerance"] / 2] for rows in compared)
    return moved.groupby(_OF_A_METHOD, as_index=False)[["difference"]].max().round(1)


def _tolerances(scores: pd.DataFrame) -> pd.Series:
    return (100 * SAMPLES / scores["n_test"]).clip(lower=POINTS)


def _methods(rows: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows[_OF_A_METHOD])


def _other_data(provenance: dict[str, Any], reference: dict[str, Any]) -> list[str]:
    ours, theirs = provenance.get("data", {}), reference.get("data", {})
    return [
        name for name in ours if name in theirs and ours[name].get("checksum") != theirs[name].get("checksum")
    ]
