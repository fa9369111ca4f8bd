"""Measure each published figure, and give its verdict."""

from dataclasses import replace
from functools import partial

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.results import Results
from eigenmetric.evaluation.scoreboard import Score
from eigenmetric.evaluation.statistics import intervals as statistics
from eigenmetric.evaluation.statistics.paired import PairedPredictions
from eigenmetric.papers.published import (
    ALPHA,
    CLAIMS,
    LEML,
    MAIN_GAINS,
    NEIGHBOURS,
    PLAIN,
    REPAIRED,
    SETUPS,
    TABLE_5,
    Claim,
)
from eigenmetric.papers.results import DIFFERENCE, NOTHING, Answer, ClaimResult, Concentration, PairResults
from eigenmetric.papers.verdicts import verdict

_N_LARGEST = 3


def judge(results: Results, public: dict[str, PairedPredictions]) -> dict[str, ClaimResult]:
    """Each claim by its id; none in a run that asks for none of the papers' experiments."""
    asked = [name for name, found in results.experiments.items() if not found.info.is_examined]
    if not SETUPS.keys() & {*asked, *results.gaps}:
        return {}
    judged = {}
    for claim in CLAIMS:
        if paired := public.get(claim.experiment):
            judged[claim.id] = replace(_assess(claim, paired), repaired=_repaired(claim, paired))
        else:
            gap = results.gaps.get(claim.experiment)
            reason = (
                f"The experiment could not run: {gap}" if gap else "The experiment is not part of this run."
            )
            judged[claim.id] = _untestable(claim, claim.untestable or reason)
    return judged


def overall_answer(claims: dict[str, ClaimResult]) -> Answer:
    """Whether the paper's main gains reproduce."""
    main = {claims[name].verdict for name in MAIN_GAINS if name in claims}
    if not (tested := main - {"not-testable"}):
        return "not tested"
    if tested == {"reproduced"}:
        return "yes" if tested == main else "yes where tested"
    if tested & {"reproduced", "smaller"}:
        return "in part"
    return "no" if "not-reproduced" in tested else "inconclusive"


def pair_results(paired: PairedPredictions) -> PairResults:
    """What the paper's Figure 2 and Table 5 show."""
    gains = {one.method: _pair_gains(paired, one.method) for one in (ALPHA, REPAIRED)}
    accuracies = {}
    for method in PLAIN.method, *TABLE_5, REPAIRED.method:
        scores = _by_pair_and_k(paired, method)
        if not np.isnan(scores[:, 0]).any():
            accuracies[method] = scores[:, 0], np.nanmax(scores, axis=1)
    means = {method: (_mean(first, 0), _mean(best, 0)) for method, (first, best) in accuracies.items()}
    if accuracies.keys() >= TABLE_5.keys():
        first, best = np.subtract(accuracies[ALPHA.method], accuracies[LEML.method])
        means[DIFFERENCE] = _mean(first, -100), _mean(best, -100)
    gains = {method: one for method, one in gains.items() if one.size}
    return PairResults(gains, accuracies, means, _concentration(paired.gain(ALPHA, PLAIN, None, "accuracy")))


def _concentration(gain: Score | None) -> Concentration | None:
    if gain is None or gain.unit != "pair":
        return None
    points, n_largest = 100 * gain.values, _N_LARGEST if len(gain.parts) > 2 * _N_LARGEST else 0
    order = np.argsort(-points, kind="stable")
    largest = [list(gain.parts)[index] for index in order[:n_largest]]
    return Concentration(float(np.median(points)), largest, float(points[order[n_largest:]].mean()))


def _assess(claim: Claim, paired: PairedPredictions) -> ClaimResult:
    """Measure one claim and give its verdict."""
    if claim.id == "figure2.largest" and (gains := _pair_gains(paired)).size:
        return _untestable(claim, claim.untestable, Estimate(float(gains.max())))
    if claim.untestable:
        return _untestable(claim, claim.untestable)
    basis = None
    if claim.kind == "count":
        measured = judged = _count(claim, _pair_gains(paired))
        note = "Wilson's interval. The pairs are derived here, and are not the paper's."
    else:
        basis = _basis(claim, claim.candidate, paired)
        measured, judged, note = (NOTHING, NOTHING, "") if basis is None else _read(claim, basis)
    if np.isnan(measured.value):
        lacking = (
            "a second pair or split" if basis else "a method, classifier or representation that it needs"
        )
        return _untestable(claim, f"The run lacks {lacking}.")
    mean = statistics.paired_t(basis.values).in_points() if basis else NOTHING
    obstacle = _departure(paired)
    decision = "not-testable" if obstacle else verdict(claim.kind, claim.published, judged)
    note = " ".join(filter(None, [f"{claim.title}.", obstacle, note]))
    return ClaimResult(claim, measured, decision, note, basis, obstacle, mean)


def _repaired(claim: Claim, paired: PairedPredictions) -> Estimate:
    """A figure of α-CML, measured in the same way for our repair of it. NaN for any other figure."""
    if claim.kind == "count":
        return _count(claim, _pair_gains(paired, REPAIRED.method))
    if claim.candidate is None or claim.candidate.method != ALPHA.method:
        return NOTHING
    basis = _basis(claim, claim.candidate._replace(method=REPAIRED.method), paired)
    return NOTHING if basis is None else _read(claim, basis)[0]


def judged_figure(basis: Score) -> Estimate:
    """In points: the typical value over pairs or splits, if there are six or more; else the mean."""
    return (statistics.typical(basis.values) if _has_typical(basis) else basis.estimate).in_points()


def _departure(paired: PairedPredictions) -> str:
    """Why an experiment is too unlike the paper's to test its figures. Empty if it is not."""
    experiment = paired.experiment
    setup, n_classes, n_tasks = SETUPS[experiment.name], paired.n_classes, len(paired.tasks)
    if experiment.protocol not in setup.protocols:
        if setup.why_other_split:
            return setup.why_other_split
        return f"The run splits by {experiment.protocol}, and the paper by {setup.protocols[0]}."
    if setup.n_classes not in (None, n_classes):
        return f"The run has {n_classes} classes of {experiment.name}, and the paper {setup.n_classes}."
    if setup.n_tasks not in (None, n_tasks):
        return f"The paper has {setup.n_tasks} pairs, and the run {n_tasks}."
    return ""


def _pair_gains(paired: PairedPredictions, method: str = ALPHA.method) -> Array:
    """The gain of a method in points, (pair, k). Empty unless every pair has every k."""
    gains = _by_pair_and_k(paired, method, over=PLAIN.method)
    return gains[:0] if np.isnan(gains).any() else gains


def _by_pair_and_k(paired: PairedPredictions, method: str, over: str | None = None) -> Array:
    """Its accuracy in per cent, or its gain over another method. NaN where that did not run."""
    figures = np.full((len(paired.tasks), len(NEIGHBOURS)), np.nan)
    for row, column in np.ndindex(figures.shape):
        task, candidate = paired.tasks[row], Candidate(method, f"knn{NEIGHBOURS[column]}")
        if over:
            found = paired.gain(candidate, candidate._replace(method=over), task, "accuracy")
        else:
            found = paired.score(candidate, task, "accuracy")
        if found:
            figures[row, column] = 100 * found.estimate.value
    return figures


def _mean(scores: Array, lowest: float) -> Estimate:
    mean = statistics.paired_t(scores)
    low, high = np.clip([mean.low, mean.high], lowest, 100)
    return Estimate(mean.value, float(low), float(high))


def _untestable(claim: Claim, reason: str, measured: Estimate = NOTHING) -> ClaimResult:
    return ClaimResult(claim, measured, "not-testable", f"{claim.title}. {reason}", obstacle=reason)


def _basis(claim: Claim, candidate: Candidate | None, paired: PairedPredictions) -> Score | None:
    if candidate is None or claim.over is None:
        return paired.score(candidate, claim.task, claim.measure)
    return paired.gain(candidate, claim.over, claim.task, claim.measure)


def _has_typical(basis: Score) -> bool:
    return basis.is_mean_of_parts and not np.isnan(statistics.typical(basis.values).low)


def _count(claim: Claim, gains: Array) -> Estimate:
    if not gains.size:
        return NOTHING
    passed = gains.mean(axis=1) > 1e-9 if claim.above is None else gains.max(axis=1) > claim.above + 1e-9
    count = statistics.wilson(float(passed.mean()), len(passed)).scaled(len(passed))
    return Estimate(float(passed.sum()), count.low, count.high)


def _read(claim: Claim, basis: Score) -> tuple[Estimate, Estimate, str]:
    """The figure to print, the figure to judge, and how they were had."""
    estimate, parts = judged_figure(basis), 100 * basis.values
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
        mean = basis.estimate.in_points()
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
