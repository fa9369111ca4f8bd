"""The table ``scores.csv``."""

from typing import Any

import pandas as pd

from eigenmetric.evaluation.results import ROW_KEYS, Results
from eigenmetric.evaluation.scoring.scorers import SCORERS, score_all

SCORE_KEYS = ["experiment", *ROW_KEYS]


def score_row(names: dict[str, str], rows: pd.DataFrame) -> dict[str, Any]:
    """The scores of one classifier on one split, under the ``ROW_KEYS`` that name them."""
    return {**{key: names[key] for key in ROW_KEYS}, "n_test": len(rows), **score_all(rows)}


def score_table(results: Results) -> pd.DataFrame:
    """A row per ``SCORE_KEYS``, with ``n_test`` and each measure."""
    columns = [*SCORE_KEYS, "n_test", *SCORERS]
    tables = [found.scores.assign(experiment=name)[columns] for name, found in results.experiments.items()]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)
