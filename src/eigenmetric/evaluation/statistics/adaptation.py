"""Score the trials of adapting."""

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.adaptation import AdaptationCurve, AdaptationTrials
from eigenmetric.evaluation.design.nesting import codes_of
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.statistics.intervals import jackknife, widest, wilson_in_strata


def adaptation_curve(trials: AdaptationTrials, rows: pd.DataFrame) -> AdaptationCurve | None:
    """``rows`` are the held-out predictions of the model that is not adapted."""
    rows = rows.drop_duplicates("sample").set_index("sample").reindex(trials.ids)
    known = rows["label"].notna().to_numpy()
    if not (trials.predicted and known.any()):
        return None
    labels, domains = rows["label"].to_numpy(object)[known], codes_of(trials.domains[known])

    def score(predicted: Array) -> Estimate:
        hits, classes = 1.0 * (predicted[known] == labels), codes_of(labels)
        found = widest(jackknife(hits, classes, domains), wilson_in_strata(hits, classes))
        return Estimate(found.value, *np.clip([found.low, found.high], 0, 1).tolist())

    by_labels = {size: score(predicted) for size, predicted in trials.predicted.items()}
    unadapted = score(rows["predicted"].to_numpy(object))
    return AdaptationCurve(unadapted, by_labels, len(set(domains)), len(labels), trials.n_refused)
