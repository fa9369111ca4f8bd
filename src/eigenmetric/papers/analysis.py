"""Every statistic and verdict of a run with public experiments: the general ones, and the papers' own."""

from collections.abc import Callable

import numpy as np

from eigenmetric.evaluation.analysis import score_candidates, summarised
from eigenmetric.evaluation.candidates import UNVARIED, Candidate, perturbation_of
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.results import ExperimentResult, Results
from eigenmetric.evaluation.scoreboard import GROUP_MAJORITY, MAJORITY, Score
from eigenmetric.evaluation.statistics.paired import PairedPredictions, pair_predictions
from eigenmetric.papers import experiments
from eigenmetric.papers.claims import judge, mean_figure, overall_answer, pair_results, typical_figure
from eigenmetric.papers.experiments import AUTO, FLAT_TWINS, OTHER_RECIPES, PAIRS, TEXTURES
from eigenmetric.papers.published import ALPHA, CLAIMS, DIRECT, GUARDED, LEML, PLAIN, PUBLISHED, REPAIRED
from eigenmetric.papers.reference_run import compare
from eigenmetric.papers.results import Course, PaperResults, Recipe, VariantGains
from eigenmetric.papers.verdicts import MARGIN

_VARIED = [
    *((method, classifier) for method in ("alpha-cml", "spectral") for classifier in ("knn1", "svm")),
    *((curved, "knn3") for curved in FLAT_TWINS),
]


def analyse(results: Results) -> PaperResults:
    paired = pair_predictions(results)
    public = {
        name: paired[name]
        for name in experiments.EXPERIMENTS
        if name in paired and not results.experiments[name].info.is_examined
    }
    for one in public.values():
        _compare_candidates(one)
    claims, textures = judge(results, public), public.get(TEXTURES)
    courses = {one: _courses(textures.experiment, one) for one in experiments.SOLVERS.values() if textures}
    return PaperResults(
        **vars(summarised(results, paired)),
        public=list(public),
        claims=claims,
        answer=overall_answer(claims),
        match=compare(results),
        mean_gains=_gains(public, mean_figure),
        typical_gains=_gains(public, typical_figure),
        variant_gains={varied: _variant_gains(public, *varied) for varied in _VARIED},
        courses=courses,
        harmful_fall=_harmful_fall(textures, courses[DIRECT]) if textures else None,
        recipes={name: _recipes(public[name]) for name in experiments.RECIPE_GRIDS if name in public},
        pairs=pair_results(public[PAIRS]) if PAIRS in public else None,
    )


def _compare_candidates(paired: PairedPredictions) -> None:
    """Compute the further scores and gains that the papers' sections look up in the scoreboard."""
    for task in *paired.reported_tasks, None:
        score_candidates(paired, task)
        paired.gain(ALPHA, PLAIN, task, "accuracy")
        paired.gain(*experiments.LOG_VECTOR_TWINS, task)
        for candidate in DIRECT, GUARDED, LEML:
            paired.gain(candidate, PLAIN, task)
        for classifier, candidates in experiments.OVERVIEW.items():
            for candidate in candidates:
                paired.gain(candidate, PLAIN._replace(classifier=classifier), task)
    for curved, flat in FLAT_TWINS.items():
        for measure in experiments.RETRIEVAL_MEASURES:
            paired.gain(Candidate(curved, "knn3"), Candidate(flat, "knn3"), None, measure)
    for claim in CLAIMS:
        if claim.experiment == paired.experiment.name and claim.candidate:
            for reference in MAJORITY, GROUP_MAJORITY, claim.over:
                paired.score(reference, claim.task, "accuracy", on=claim.candidate)
            if paired.experiment.design.groups_are_sites:
                paired.gain(claim.candidate, GROUP_MAJORITY, None, "balanced_accuracy")


def _gains(
    public: dict[str, PairedPredictions], way: Callable[[Score], Estimate]
) -> dict[tuple[str, str | None], dict[Candidate, Estimate]]:
    return {
        (name, task): {
            candidate: way(gain)
            for candidate in (ALPHA, REPAIRED, LEML, AUTO)
            if (gain := paired.gain(candidate, paired.baseline(), task))
        }
        for name, paired in public.items()
        for task in (*paired.reported_tasks, None)
    }


def _variant_gains(public: dict[str, PairedPredictions], method: str, classifier: str) -> VariantGains:
    return {
        (name, task): gains
        for name, paired in public.items()
        for task in paired.reported_tasks
        if name not in OTHER_RECIPES and (gains := _of_variants(paired, task, Candidate(method, classifier)))
    }


def _of_variants(paired: PairedPredictions, task: str | None, default: Candidate) -> dict[str, Score]:
    """Each is measured on the same test samples. Empty if only the default ran."""
    swept = {variant.name for variant in paired.experiment.info.variants if variant.is_swept}
    sizes = {
        one: score.n_rows
        for one in paired.candidates
        if one._replace(variant=UNVARIED) == default
        and not (one.variant in swept or perturbation_of(one.variant))
        and (score := paired.score(one, task))
    }
    if sizes.keys() <= {default}:
        return {}
    fewest = min(sizes, key=sizes.__getitem__)
    gains = {one.variant: paired.gain(one, _rival(paired, one), task, on=fewest) for one in sizes}
    return {variant: gain for variant, gain in gains.items() if gain}


def _rival(paired: PairedPredictions, candidate: Candidate) -> Candidate | None:
    """No learning; or for a curved metric its flat twin, in the same variant where it has that too."""
    if candidate.method not in FLAT_TWINS:
        return paired.baseline(candidate.classifier)
    twin = candidate._replace(method=FLAT_TWINS[candidate.method])
    return twin if twin in paired.candidates else twin._replace(variant=UNVARIED)


def _courses(experiment: ExperimentResult, candidate: Candidate) -> list[Course]:
    courses = []
    for fit in experiment.fits_of(candidate):
        *_, account = fit.steps.values()
        if any(account.get("triplet_loss", [])):
            loss, accuracy = np.array(account["triplet_loss"]), np.array(account["accuracy"])
            courses.append(Course(fit.split, 100 * loss / loss[0], 100 * (accuracy - accuracy[0])))
    return courses


def _harmful_fall(textures: PairedPredictions, courses: list[Course]) -> float | None:
    """P3 is to blame if minimising it loses on every split, while the same powers gain under another loss."""
    direct, repair = (textures.gain(one, PLAIN, None) for one in (DIRECT, REPAIRED))
    if courses and direct and repair and direct.values.max() < 0 < repair.estimate.value:
        return float(100 - np.mean([course.p3[-1] for course in courses]))
    return None


def _recipes(paired: PairedPredictions) -> dict[str, Recipe]:
    recipes = {}
    for task, descriptor in paired.experiment.descriptors.items():
        plain, gain = paired.score(PLAIN, task, "accuracy"), paired.gain(ALPHA, PLAIN, task, "accuracy")
        if plain and gain:
            baseline, points = 100 * plain.estimate.value, gain.estimate.in_points()
            has_baseline = abs(baseline - PUBLISHED["table3.knn"]) <= MARGIN + 1e-9
            has_gain = points.value >= PUBLISHED["table3.knn.gain"] - MARGIN - 1e-9
            recipes[task] = Recipe(descriptor, baseline, points, has_baseline, has_gain)
    return recipes
