"""From the tests of a study and the score of its model to one finding that cannot contradict itself."""

from collections.abc import Sequence
from dataclasses import replace
from math import nan

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.nesting import codes_of, is_mixed
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.chance import LEVEL
from eigenmetric.evaluation.statistics.estimates import within_levels
from eigenmetric.evaluation.statistics.examination import Examination
from eigenmetric.evaluation.statistics.intervals import UPPER
from eigenmetric.evaluation.summary import Finding

CORRELATION = "correlation"
"""The measure of numbers within the levels of a confound."""


def conclude(
    found: Examination,
    rows: pd.DataFrame,
    units: Array,
    measure: str,
    overall: Estimate,
    chance: float,
    optimism: float = 0.0,
    others: Sequence[Estimate] = (),
) -> Finding:
    """``rows`` are the model's held-out predictions with their ``fold``, and ``units`` the independent ones.

    ``optimism`` is what its ``overall`` score gained by its being picked. ``others`` can bear an effect out
    that this model misses: the best score after alignment, and that of a better method that is not saved.
    """
    confounds, (within, levels) = [one.name for one in found.confounds], _joint_levels(found, rows)
    score, obstacle = corrected(overall, optimism), found.obstacle
    known = ~found.has_gap[pd.Index(found.ids).get_indexer(rows["sample"])]
    folds = rows["fold"].to_numpy()[known]
    if (
        confounds
        and known.any()
        and (inside := within_levels(rows[known], levels[known], units[known], folds))
    ):
        is_share = SCORERS[measure].is_share
        score = corrected(inside.estimate, optimism) if is_share else inside.estimate
        measure, chance = measure if is_share else CORRELATION, float(inside.chance)
    elif confounds and obstacle in (None, "no test"):
        obstacle = "inseparable"
    finding = Finding(
        "not testable",
        obstacle or "test failed",
        nan,
        measure,
        *((score.value, score.low, score.high) if obstacle in (None, "no test") else (nan, nan, nan)),
        chance,
        found.scope.held_out,
        found.scope.holds_for,
        confounds,
        within,
    )
    return (
        finding
        if obstacle or not found.chance
        else _judged(finding, found.chance.p_value, () if confounds else others)
    )


def corrected(score: Estimate, optimism: float) -> Estimate:
    """Less what it gained by being picked. That makes it less sure too, so the better end stays."""
    value, low, high = (max(end - optimism, 0.0) for end in (score.value, score.low, score.high))
    return Estimate(value, float(np.minimum(low, score.low)), float(np.maximum(high, score.high)))


def _judged(finding: Finding, p: float, others: Sequence[Estimate]) -> Finding:
    """An effect needs the permutation test to pass, and the model to be clearly better than chance.

    The interval of an error is mostly that of the labels' spread, so an error need only be lower. A score
    within a confound need only be higher: the model has learned the confound, and may have missed the rest.
    """
    is_error = finding.measure in SCORERS and SCORERS[finding.measure].lower_is_better
    scores = [Estimate(finding.score, finding.low, finding.high), *others]
    is_better = any(one.value < finding.chance if is_error else one.low > finding.chance for one in scores)
    if p < LEVEL and (is_better or (finding.confounds and finding.score > finding.chance)):
        return replace(finding, effect="shown", reason="test passed", p=p)
    if p < LEVEL:
        error = (finding.score - finding.low) / ndtri(UPPER)
        lead = (finding.score - finding.chance) / error if error > 0 and not is_error else 0.0
        finding, p = replace(finding, reason="model at chance"), min(1.0, max(2 * float(ndtr(-lead)), LEVEL))
    # The interval of cross-validation ignores that the folds share their training samples; the test does not.
    low, high = float(np.fmin(finding.low, finding.chance)), float(np.fmax(finding.high, finding.chance))
    return replace(finding, effect="not shown", p=p, low=low, high=high)


def _joint_levels(found: Examination, rows: pd.DataFrame) -> tuple[list[str], Array]:
    """The strongest confound, crossed with each other that leaves half of the samples comparable."""
    places, labels = pd.Index(found.ids).get_indexer(rows["sample"]), rows["label"].to_numpy()
    names, levels, fewest = list[str](), np.zeros(len(rows), int), 0.0
    for check in found.confounds:
        crossed = codes_of(levels, check.levels[places])
        if (n_comparable := is_mixed(crossed, labels).sum()) >= fewest:
            names, levels, fewest = [*names, check.name], crossed, fewest or n_comparable / 2
    return names, levels
