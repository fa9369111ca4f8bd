"""Whether a run's scores match those of the reference run that ships with the package."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigenmetric.errors import InputError
from eigenmetric.evaluation.results import Results
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.scoring.scores import SCORE_KEYS, score_table

REFERENCE = Path(__file__).parent / "reference"
POINTS, SAMPLES = 2.0, 3
TOLERANCE = f"{POINTS:g} points or {SAMPLES} test samples, whichever is more"
UNSTEADY = "unsteady.csv"
"""Beside the reference's scores: each experiment and method whose scores rounding decides."""


@dataclass(frozen=True)
class ReferenceMatch:
    """A run beside the reference."""

    rows: pd.DataFrame
    """A row per score that is judged: ``SCORE_KEYS``, the largest ``difference`` of its measures in points,
    and the ``tolerance``."""
    mismatches: pd.DataFrame
    """Those beyond the tolerance, without that column."""
    unsteady: pd.DataFrame
    """As ``rows``, for the scores that rounding decides, which are not judged."""
    n_unlike: int
    """How many scores have other settings, seeds or data than the reference's, and are left out."""
    other_data: list[str]
    """The data sets whose files differ from the reference's."""

    @property
    def sentence(self) -> str:
        """The outcome in plain words."""
        parts = [self._outcome()]
        if len(self.unsteady):
            parts.append(f"Not judged, since rounding decides them: {len(self.unsteady):,}.")
        if self.n_unlike and len(self.rows):
            parts.append(f"Not compared, for other settings or data: {self.n_unlike:,}.")
        if self.other_data:
            parts.append(f"The files of {', '.join(self.other_data)} are not those of the reference run.")
        return " ".join(parts)

    def _outcome(self) -> str:
        if self.rows.empty:
            return "No score can be compared with the reference run: the settings or the data differ."
        if self.mismatches.empty:
            outcome = f"All {len(self.rows):,} comparable scores match the reference run within {TOLERANCE}"
        else:
            outcome = (
                f"{len(self.mismatches):,} of {len(self.rows):,} comparable scores differ from the reference "
                f"run by more than {TOLERANCE}, in {', '.join(self.mismatches['experiment'].unique())}"
            )
        return f"{outcome} (largest difference: {self.rows['difference'].max():.1f} points)."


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
    differences = [(both[measure] - both[f"{measure}_reference"]).abs() for measure in measures]
    rows = both[SCORE_KEYS].assign(difference=100 * pd.concat(differences, axis=1).max(axis=1))
    rows["tolerance"] = np.maximum(POINTS, 100 * SAMPLES / both["n_test"])
    marked = pd.read_csv(folder / UNSTEADY) if (folder / UNSTEADY).exists() else rows[:0]
    unsteady = _methods(rows).isin(_methods(marked))
    judged = rows[~unsteady]
    mismatches = judged[judged["difference"] > judged["tolerance"] + 1e-9].drop(columns="tolerance")
    return ReferenceMatch(judged, mismatches, rows[unsteady], len(scores) - len(rows), other_data)


def find_unsteady(run: Path, twins: list[Path]) -> pd.DataFrame:
    """The table ``UNSTEADY`` for ``run``, from runs that differ from it in their rounding alone.

    A third processor can move a score further, or another score of the method. So one that moves by half the
    tolerance marks all of that method's in its experiment.
    """
    moved = []
    for twin in twins:
        match = compare_scores(*read_run(twin), run)
        if match is None or match.rows.empty:
            raise InputError(f"{twin} shares no score with {run}. Make it with the same config and data.")
        moved.append(match.rows[match.rows["difference"] > match.rows["tolerance"] / 2])
    return pd.concat(moved).groupby(["experiment", "method"], as_index=False)[["difference"]].max().round(1)


def _methods(rows: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows[["experiment", "method"]])


def _other_data(provenance: dict[str, Any], reference: dict[str, Any]) -> list[str]:
    ours, theirs = provenance.get("data", {}), reference.get("data", {})
    return [
        name for name in ours if name in theirs and ours[name].get("checksum") != theirs[name].get("checksum")
    ]
