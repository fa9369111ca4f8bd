"""The table ``scores.csv``."""

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.results import RUN_KEYS, Results

SCORE_KEYS = ["experiment", *RUN_KEYS]
MEASURES = ["accuracy", "balanced_accuracy", "precision_at_5", "mean_average_precision"]


def row_values(predictions: pd.DataFrame) -> dict[str, Array]:
    """For each measure, the number of each row that it averages. NaN where it is undefined."""
    correct = predictions["label"].to_numpy(object) == predictions["predicted"].to_numpy(object)
    values = dict.fromkeys(MEASURES[:2], correct.astype(float))
    for measure, column in zip(MEASURES[2:], ["precision_at_5", "average_precision"], strict=True):
        scored = column in predictions
        values[measure] = predictions[column].to_numpy(float) if scored else np.full(len(correct), np.nan)
    return values


def score_table(results: Results) -> pd.DataFrame:
    """A row per ``SCORE_KEYS``, with ``n_test`` and the ``MEASURES`` as fractions.

    Balanced accuracy is the mean recall of the classes that occur among the test samples.
    """
    columns = [*SCORE_KEYS, "n_test", *MEASURES]
    tables = [
        _scores(experiment.predictions).assign(experiment=name)[columns]
        for name, experiment in results.experiments.items()
        if len(experiment.predictions)
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)


def _scores(predictions: pd.DataFrame) -> pd.DataFrame:
    run = predictions.groupby(RUN_KEYS, sort=False, observed=True).ngroup().to_numpy()
    rows = pd.DataFrame(row_values(predictions))
    table = rows.groupby(run).mean()
    recalls = rows["accuracy"].groupby([run, pd.factorize(predictions["label"])[0]]).mean()
    table["balanced_accuracy"] = recalls.groupby(level=0).mean()
    _, first, table["n_test"] = np.unique(run, return_index=True, return_counts=True)
    return table.join(predictions[RUN_KEYS].iloc[first].astype(str).reset_index(drop=True))
