"""Each published figure beside its measurement: the table ``claims.csv``."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.results import Results
from eigenmetric.evaluation.statistics import intervals as statistics
from eigenmetric.evaluation.statistics.intervals import Estimate, in_points
from eigenmetric.evaluation.statistics.outcomes import Measurement, Outcomes, index_outcomes
from eigenmetric.papers.published import ALPHA, CLAIMS, NEIGHBOURS, REPAIRED, SETUPS, Claim
from eigenmetric.papers.verdicts import verdict

CLAIM_COLUMNS = ["claim", "experiment", "published", "measured", "low", "high", "verdict", "note"]
NOTHING = Estimate(np.nan)


@dataclass(frozen=True)
class Finding:
    """A claim, what was measured in the claim's own units, and the verdict."""

    claim: Claim
    measured: Estimate
    verdict: str
    note: str
    basis: Measurement | None = None
    """The score or gain behind ``measured``."""
    obstacle: str = ""
    """Why it is not testable."""


def claim_table(results: Results) -> pd.DataFrame:
    """A row per published figure, in the paper's units: per cent, points, pairs or a p-value."""
    wanted = {name: found for name, found in results.experiments.items() if name in SETUPS}
    outcomes = index_outcomes(replace(results, experiments=wanted))
    rows = [
        [
            *(name, found.claim.experiment, found.claim.published),
            *(found.measured.value, found.measured.low, found.measured.high, found.verdict, found.note),
        ]
        for name, found in judge(results, outcomes).items()
    ]
    return pd.DataFrame(rows, columns=CLAIM_COLUMNS)


def judge(results: Results, outcomes: dict[str, Outcomes]) -> dict[str, Finding]:
    """The finding on each claim by its id; none in a run that asks for none of the papers' experiments."""
    asked = [name for name, found in results.experiments.items() if not found.info.is_examined]
    if not SETUPS.keys() & {*asked, *results.gaps}:
        return {}
    findings = {}
    for claim in CLAIMS:
        if claim.experiment in outcomes and claim.experiment in asked:
            findings[claim.id] = assess(claim, outcomes[claim.experiment])
        else:
            gap = results.gaps.get(claim.experiment)
            reason = (
                f"The experiment could not run: {gap}" if gap else "The experiment is not part of this run."
            )
            findings[claim.id] = _untestable(claim, claim.untestable or reason)
    return findings


def assess(claim: Claim, outcomes: Outcomes) -> Finding:
    """Measure one claim and give its verdict."""
    if claim.id == "figure2.largest" and (gains := pair_gains(outcomes)).size:
        return _untestable(claim, claim.untestable, Estimate(float(gains.max())))
    if claim.untestable:
        return _untestable(claim, claim.untestable)
    basis = None
    if claim.kind == "count":
        measured = judged = _count(claim, pair_gains(outcomes))
        note = "Wilson's interval. The pairs are derived here, and are not the paper's."
    else:
        basis = _basis(claim, claim.candidate, outcomes)
        measured, judged, note = (NOTHING, NOTHING, "") if basis is None else _read(claim, basis)
    if np.isnan(measured.value):
        lacking = (
            "a second pair or split" if basis else "a method, classifier or representation that it needs"
        )
        return _untestable(claim, f"The run lacks {lacking}.")
    if obstacle := departure(outcomes):
        return Finding(claim, measured, "not-testable", f"{claim.title}. {obstacle} {note}", basis, obstacle)
    return Finding(
        claim, measured, verdict(claim.kind, claim.published, judged), f"{claim.title}. {note}", basis
    )


def repaired(claim: Claim, outcomes: Outcomes) -> Estimate:
    """A figure of α-CML, measured in the same way for our repair of it. NaN for any other figure."""
    if claim.kind == "count":
        return _count(claim, pair_gains(outcomes, REPAIRED.method))
    if claim.candidate is None or claim.candidate.method != ALPHA.method:
        return NOTHING
    basis = _basis(claim, claim.candidate._replace(method=REPAIRED.method), outcomes)
    return NOTHING if basis is None else _read(claim, basis)[0]


def judged_figure(basis: Measurement) -> Estimate:
    """In points: the typical value over pairs or splits, if there are six or more; else the mean."""
    return in_points(statistics.typical(basis.scores) if _has_typical(basis) else basis.estimate)


def departure(outcomes: Outcomes) -> str:
    """Why an experiment is too unlike the paper's to test its figures. Empty if it is not."""
    experiment = outcomes.experiment
    setup, n_classes, n_tasks = SETUPS[experiment.name], len(outcomes.classes), len(outcomes.tasks)
    if experiment.protocol not in setup.protocols:
        if setup.why_other_split:
            return setup.why_other_split
        return f"The run splits by {experiment.protocol}, and the paper by {setup.protocols[0]}."
    if setup.n_classes not in (None, n_classes):
        return f"The run has {n_classes} classes of {experiment.name}, and the paper {setup.n_classes}."
    if setup.n_tasks not in (None, n_tasks):
        return f"The paper has {setup.n_tasks} pairs, and the run {n_tasks}."
    return ""


def pair_gains(outcomes: Outcomes, method: str = ALPHA.method) -> Array:
    """The gain of a method in points, (pair, k). Empty unless every pair has every k."""
    gains = []
    for task in outcomes.tasks:
        for k in NEIGHBOURS:
            gain = outcomes.gain(Candidate(method, f"knn{k}"), Candidate("log-euclidean", f"knn{k}"), task)
            if gain is None:
                return np.empty((0, len(NEIGHBOURS)))
            gains.append(100 * gain.estimate.value)
    return np.reshape(gains, (-1, len(NEIGHBOURS)))


def _untestable(claim: Claim, reason: str, measured: Estimate = NOTHING) -> Finding:
    return Finding(claim, measured, "not-testable", f"{claim.title}. {reason}", obstacle=reason)


def _basis(claim: Claim, candidate: Candidate | None, outcomes: Outcomes) -> Measurement | None:
    if claim.over is None:
        return outcomes.score(candidate, claim.task, claim.measure)
    return outcomes.gain(candidate, claim.over, claim.task, claim.measure)


def _has_typical(basis: Measurement) -> bool:
    return basis.unit in ("pair", "split") and not np.isnan(statistics.typical(basis.scores).low)


def _count(claim: Claim, gains: Array) -> Estimate:
    if not gains.size:
        return NOTHING
    passed = gains.mean(axis=1) > 1e-9 if claim.above is None else gains.max(axis=1) > claim.above + 1e-9
    count = statistics.scaled(statistics.wilson(float(passed.mean()), len(passed)), len(passed))
    return Estimate(float(passed.sum()), count.low, count.high)


def _read(claim: Claim, basis: Measurement) -> tuple[Estimate, Estimate, str]:
    """The figure to print, the figure to judge, and how they were had."""
    estimate, parts = judged_figure(basis), 100 * basis.scores
    units = f"{basis.n_units} {basis.unit}s"
    if claim.kind == "spread":
        spread = statistics.bootstrap(parts, partial(np.std, ddof=1))
        return spread, spread, f"Bootstrap over {len(parts)} {basis.unit}s."
    if claim.kind == "p-value":
        test = "Signed-rank test" if _has_typical(basis) else "Paired test"
        note = f"{test} over {units}, of a gain of {estimate.value:+.1f} points."
        note += f" The paper's plain t-test gives {statistics.paired_t(parts).p_value:.1g}."
        return Estimate(estimate.p_value), estimate, note
    note = f"Interval over {units}."
    if _has_typical(basis):
        mean = in_points(basis.estimate)
        note = (
            f"Typical value of {units}. Their mean is {mean.value:.1f} ({mean.low:.1f} to {mean.high:.1f})."
        )
    if claim.kind == "direction":
        note = f"Gain in top-5 precision; the paper says only that it is better. {note}"
    if claim.kind == "accuracy" and estimate.low > claim.published:
        note += " Higher than published."
    if basis.unit == "pair":
        note += " The pairs are derived here, and are not the paper's."
    if basis.partial:
        note += " Measured on part of the splits or test samples."
    return estimate, estimate, note
