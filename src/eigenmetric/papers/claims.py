"""Measure each published figure, and give its verdict."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.evaluation.candidates import UNVARIED, Candidate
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
from eigenmetric.papers.results import (
    DIFFERENCE,
    NOTHING,
    Answer,
    ClaimResult,
    Concentration,
    Judgement,
    PairResults,
)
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
    if "reproduced" in tested:
        return "in part"
    if "smaller" in tested:
        return "only smaller"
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
    variants = [UNVARIED, *paired.perturbed_variants(ALPHA.method)] if ALPHA.method in accuracies else []
    fits = [_by_pair_and_k(paired, ALPHA.method, variant=variant) for variant in variants]
    draws = [float(one[:, 0].mean()) for one in fits], [float(np.nanmax(one, axis=1).mean()) for one in fits]
    concentration = _concentration(paired.gain(ALPHA, PLAIN, None, "accuracy"))
    return PairResults(gains, accuracies, means, draws, concentration)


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
        return replace(_untestable(claim, claim.untestable), by_mean=Judgement(Estimate(float(gains.max()))))
    if claim.untestable:
        return _untestable(claim, claim.untestable)
    method, basis = claim.candidate.method if claim.candidate else ALPHA.method, _basis(claim, paired)
    by_mean = _judgement(claim, paired, method, mean_figure)
    if np.isnan(by_mean.figure.value):
        lacking = (
            "a second pair or split" if basis else "a method, classifier or representation that it needs"
        )
        return _untestable(claim, f"The run lacks {lacking}.")
    has_two_ways = basis and _has_typical(basis) and claim.kind != "spread"
    by_typical = _judgement(claim, paired, method, typical_figure) if has_two_ways else None
    ways = [way for way in (by_mean, by_typical) if way]
    obstacle = _departure(paired)
    doubt = "" if obstacle else _doubt(claim, ways)
    decision = "not-testable" if obstacle else "inconclusive" if doubt else by_mean.verdict
    sentences = [
        f"{claim.title}.",
        obstacle,
        doubt and f"Inconclusive, since {doubt}.",
        *_remarks(claim, basis, by_mean),
    ]
    return ClaimResult(
        claim, decision, " ".join(filter(None, sentences)), by_mean, by_typical, basis, obstacle, doubt
    )


def _doubt(claim: Claim, ways: list[Judgement]) -> str:
    if claim.is_of_alpha_cml and len(ways[0].draws) < 2:
        return "it rests on one draw"
    if len({way.verdicts[0] for way in ways}) > 1:
        return "the two ways disagree"
    return "the draws disagree" if any(len(set(way.verdicts)) > 1 for way in ways) else ""


def _judgement(
    claim: Claim, paired: PairedPredictions, method: str, way: Callable[[Score], Estimate]
) -> Judgement:
    """Of the claim's figure for this ``method``, in each of its draws."""
    figures, verdicts = [], []
    for variant in UNVARIED, *paired.perturbed_variants(method):
        shown = judged = NOTHING
        if claim.kind == "count":
            shown = judged = _count(claim, _pair_gains(paired, method, variant))
        elif basis := _basis(claim, paired, method, variant):
            spread = partial(statistics.bootstrap, 100 * basis.values, partial(np.std, ddof=1))
            judged = spread() if claim.kind == "spread" else way(basis)
            shown = Estimate(judged.p_value) if claim.kind == "p-value" else judged
        figures.append(shown)
        verdicts.append(verdict(claim.kind, claim.published, judged))
    return Judgement(figures[0], tuple(verdicts), tuple(figure.value for figure in figures))


def _repaired(claim: Claim, paired: PairedPredictions) -> Estimate:
    """A figure of α-CML, measured in the same way for our repair of it. NaN for any other figure."""
    is_of_alpha = claim.kind == "count" or (claim.candidate and claim.candidate.method == ALPHA.method)
    return _judgement(claim, paired, REPAIRED.method, mean_figure).figure if is_of_alpha else NOTHING


def mean_figure(basis: Score) -> Estimate:
    """In points, as the paper has it: over pairs or splits, with the plain t-test."""
    return (statistics.paired_t(basis.values) if basis.is_mean_of_parts else basis.estimate).in_points()


def typical_figure(basis: Score) -> Estimate:
    """In points: the typical value over pairs or splits, if there are six or more; else the mean."""
    return statistics.typical(basis.values).in_points() if _has_typical(basis) else mean_figure(basis)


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


def _pair_gains(paired: PairedPredictions, method: str = ALPHA.method, variant: str = UNVARIED) -> Array:
    """The gain of a method in points, (pair, k). Empty unless every pair has every k."""
    gains = _by_pair_and_k(paired, method, PLAIN.method, variant)
    return gains[:0] if np.isnan(gains).any() else gains


def _by_pair_and_k(
    paired: PairedPredictions, method: str, over: str | None = None, variant: str = UNVARIED
) -> Array:
    """Its accuracy in per cent, or its gain over another method. NaN where that did not run."""
    figures = np.full((len(paired.tasks), len(NEIGHBOURS)), np.nan)
    for row, column in np.ndindex(figures.shape):
        task, candidate = paired.tasks[row], Candidate(method, f"knn{NEIGHBOURS[column]}", variant)
        if over:
            found = paired.gain(candidate, Candidate(over, candidate.classifier), task, "accuracy")
        else:
            found = paired.score(candidate, task, "accuracy")
        if found:
            figures[row, column] = 100 * found.estimate.value
    return figures


def _mean(scores: Array, lowest: float) -> Estimate:
    mean = statistics.paired_t(scores)
    low, high = np.clip([mean.low, mean.high], lowest, 100)
    return Estimate(mean.value, float(low), float(high))


def _untestable(claim: Claim, reason: str) -> ClaimResult:
    return ClaimResult(claim, "not-testable", f"{claim.title}. {reason}", obstacle=reason)


def _basis(
    claim: Claim, paired: PairedPredictions, method: str | None = None, variant: str = UNVARIED
) -> Score | None:
    """The score or gain that answers the claim, in one draw; or that of another ``method``."""
    if claim.candidate is None:
        return None
    candidate = Candidate(method or claim.candidate.method, claim.candidate.classifier, variant)
    if claim.over is None:
        return paired.score(candidate, claim.task, claim.measure)
    return paired.gain(candidate, paired.in_variant(claim.over, variant), claim.task, claim.measure)


def _has_typical(basis: Score) -> bool:
    return basis.is_mean_of_parts and not np.isnan(statistics.typical(basis.values).low)


def _count(claim: Claim, gains: Array) -> Estimate:
    if not gains.size:
        return NOTHING
    passed = gains.mean(axis=1) > 1e-9 if claim.above is None else gains.max(axis=1) > claim.above + 1e-9
    count = statistics.wilson(float(passed.mean()), len(passed)).scaled(len(passed))
    return Estimate(float(passed.sum()), count.low, count.high)


def _remarks(claim: Claim, basis: Score | None, by_mean: Judgement) -> Iterator[str]:
    """How the figures were had."""
    if basis is None:
        yield "Wilson's interval."
    elif claim.kind == "spread":
        yield f"Bootstrap over {len(basis.parts)} {basis.unit}s."
    else:
        yield f"{'Test' if claim.kind == 'p-value' else 'Interval'} over {basis.n_units} {basis.unit}s."
    if claim.kind == "direction":
        yield "The gain is in top-5 precision; the paper says only that it is better."
    if claim.kind == "accuracy":
        yield "Higher than published." * (by_mean.figure.low > claim.published)
    yield SETUPS[claim.experiment].picked_features
    if basis is None or basis.unit == "pair":
        yield "The pairs are derived here, and are not the paper's."
    if basis and basis.partial:
        yield "Measured on part of the splits or test samples."
