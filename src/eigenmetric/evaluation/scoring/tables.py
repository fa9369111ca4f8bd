"""``benchmark.csv`` and ``learning-curve.csv``."""

import pandas as pd

from eigenmetric.evaluation.candidates import UNVARIED
from eigenmetric.evaluation.results import Results


def difference_table(results: Results) -> pd.DataFrame:
    """A row for each two methods, as given and not aligned."""
    rows = [
        (
            *map(results.short_name, (one.first, one.second)),
            len(one.by_study),
            *(one.combined.value, one.combined.low, one.combined.high, one.p_adjusted),
        )
        for benchmark in results.benchmarks
        for one in benchmark.differences
        if benchmark.variant == UNVARIED
    ]
    return pd.DataFrame(
        rows, columns=["method_a", "method_b", "studies", "difference", "low", "high", "p_adjusted"]
    )


def curve_table(results: Results, experiment: str) -> pd.DataFrame:
    """An experiment with several tasks has a further column for those."""
    tasks = results.summaries[experiment].tasks
    rows = [
        (results.short_name(one), size, score.estimate.value, score.estimate.low, score.estimate.high, task)
        for task, summary in tasks.items()
        for one, curve in summary.learning_curves.items()
        for size, score in curve.items()
    ]
    columns = ["method", "train_size", results.experiments[experiment].measure, "low", "high", "task"]
    return pd.DataFrame(rows, columns=columns).drop(columns=[] if len(tasks) > 1 else ["task"])
