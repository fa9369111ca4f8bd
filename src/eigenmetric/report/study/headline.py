"""The first screen, and the last lines on the terminal: the finding, the score, chance and the warnings."""

from dataclasses import replace

from eigenmetric.evaluation.design.protocol import OWN_MODELS
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.scoreboard import MAJORITY
from eigenmetric.notes import counted, listing
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Section, Text
from eigenmetric.report.tasks import ReportedStudy
from eigenmetric.report.wording import joined, number, score_phrase, shuffled_p, with_interval

NO_MODEL = "No model was saved: none of these methods can be stored without pickle."
_MOST_NAMED = 3


def section(study: ReportedStudy) -> Section:
    blocks: list[Block] = [Text(f"{finding(study)} {score(study)}", "answer")]
    blocks += [Text(text, "warning") for text in warnings(study)]
    return Section(
        f"What does {study.results.experiment_phrase(study.folder)} show?", [*blocks, *_model(study)]
    )


def finding(study: ReportedStudy) -> str:
    """Whether an effect is shown, and why."""
    found, test = study.statistics.finding, study.examination.chance
    confounds, p = found.confounds, f"p {shuffled_p(found.p)}"
    others = [counted(len(confounds) - _MOST_NAMED, "other column")] if len(confounds) > _MOST_NAMED else []
    names = joined([*confounds[:_MOST_NAMED], *others])
    given_away = f"{names} alone {'predicts' if len(confounds) == 1 else 'each predict'} the label"
    ending = f", and {given_away}." if confounds else "."
    match found.reason:
        case "no test":
            return f"The labels were not tested against chance{ending}"
        case "too few permutations":
            assert test is not None
            ways = counted(int(test.n_arrangements), "way")
            return f"No effect can be shown: the labels can be dealt in only {ways}{ending}"
        case "test failed":
            return f"No effect is shown (permutation test, {p}){ending}"
        case "at chance within confound":
            return (
                f"No clear effect is shown: {given_away}, and beyond that the model is not clearly above "
                f"chance. Only the permutation test hints at more ({p})."
            )
        case "test passed":
            if confounds:
                return f"Although {given_away}, the matrices predict it beyond that (permutation test, {p})."
            return f"The matrices predict the label better than chance (permutation test, {p})."


def score(study: ReportedStudy) -> str:
    """What to expect of the model, beside chance, and beside its score within the strongest confound."""
    found, title = study.statistics.finding, study.scorer.title
    asides = [f"with each {study.experiment.domain} aligned"] if study.is_aligned else []
    if study.scoreboard.is_pairs:
        asides.append(f"on the {counted(len(study.scoreboard.tasks), 'hardest pair')} of classes")
    model = study.results.phrase(study.statistics.model) + (f", {joined(asides)}," if asides else "")
    overall = _with_interval(study, Estimate(found.score, found.low, found.high))
    # The interval of the guess settles how many decimals are printed.
    guess = study.score(MAJORITY, on=study.statistics.model)
    chance = score_phrase(guess and replace(guess, estimate=replace(guess.estimate, value=found.chance)))
    if found.confounds:
        return (
            f"{_within(study, found.confounds[0], model)} Its overall {title} of {overall}, against "
            f"{chance} by chance, includes what {found.confounds[0]} gives away."
        )
    return f"{model} has a {title} of {overall}; chance is {chance}."


def warnings(study: ReportedStudy) -> list[str]:
    """Whatever makes the score mean less than it seems to."""
    leaks, texts = study.examination.leaks, []
    for place, check in enumerate(study.examination.confounds[:_MOST_NAMED]):
        alone = study.scorer.printed(check.alone)
        known = joined([check.name, *(f"the {noun}" for noun in check.given)])
        texts.append(
            f"Confound: knowing only {known} gives a {study.scorer.title} of {alone}, so a score can "
            f"come from recognising {check.name}. "
            + (_within(study, check.name) if place else _remedy(study, check.name))
        )
    if len(tested := list(study.statistics.by_class)) == 1:
        texts.append(
            f"Every test sample is of the class {tested[0]}, so always naming that class would score "
            "100%. Put samples of each class into the test part."
        )
    if leaks.repeated and study.experiment.protocol not in OWN_MODELS:
        effect = f"so the score is not that for a new {leaks.noun}"
        if leaks.reveal_labels:
            effect = f"and recognising a {leaks.noun} gives its label away, so the score is too high"
        texts.append(
            f"Repeated {leaks.noun}s: the same {leaks.noun} is both trained and tested on "
            f"({listing(leaks.repeated, 5)}), {effect}. To hold each out whole, name their column in "
            "reading.group_column, and use a protocol or a split that keeps groups apart."
        )
    if leaks.copies:
        effect = "No fold parts them, but they count more than once in the scores"
        if leaks.n_parted:
            effect = f"The folds train and test on {leaks.n_parted} of these, which flatters the score"
        named = listing((" = ".join(ids[:4]) for ids in leaks.copies), 3)
        texts.append(
            f"Duplicates: {counted(len(leaks.copies), 'sample')} came more than once ({named}). {effect}. "
            "The permutation tests take one copy of each. Remove the others."
        )
    return texts


def _with_interval(study: ReportedStudy, corrected: Estimate) -> str:
    return with_interval(replace(study.model_score, estimate=corrected))


def _within(study: ReportedStudy, covariate: str, model: str = "the model") -> str:
    found = study.statistics.within_levels[covariate]
    if found is None:
        return f"The label never varies within a level of {covariate}, so the two cannot be told apart."
    if not study.scorer.is_share:
        value, reach = number(found.estimate.value, digits=2), wording.interval(found.estimate, digits=2)
        return (
            f"Within the levels of {covariate}, {model} has a correlation of {value} ({reach}) with the "
            "label."
        )
    points = found.estimate.in_points()
    return (
        f"Within the levels of {covariate}, {model} scores {number(points.value)}% "
        f"({wording.interval(points)}), where chance is {found.chance:.1%}."
    )


def _remedy(study: ReportedStudy, name: str) -> str:
    if name in study.examination.removed:
        return "Its mean effect is removed, but other traces of it can remain."
    if study.statistics.within_levels[name] is None:
        return (
            "If its levels are subjects or sessions, name it in reading.group_column, so that each is held "
            "out whole. If it follows from the label, list it in comparison.not_confounds."
        )
    return (
        f"To remove its effect, set comparison.remove=[{name}]. If it follows from the label, as a symptom "
        "does, list it in comparison.not_confounds."
    )


def _model(study: ReportedStudy) -> list[Block]:
    """How the score was arrived at, and what was saved."""
    statistics, selection, sentences = study.statistics, study.selection, []
    if statistics.n_candidates > 1:
        sentences.append(
            f"It scored {score_phrase(study.model_score)} as the best of {statistics.n_candidates} "
            "candidates. The overall score above is corrected for that choice."
        )
    elif study.is_chosen_in_training:
        sentences.append(
            "It was chosen inside the training part, so the test part's score needs no correction."
        )
    if study.is_aligned:
        sentences.append(
            f"Aligning uses a new {study.experiment.domain}'s unlabelled samples. Without that, expect "
            f"{_with_interval(study, statistics.as_given_score)} of "
            f"{study.results.phrase(statistics.as_given)}."
        )
    if selection is None:
        return [Text(" ".join(sentences)), Text(NO_MODEL, "warning")]
    saved = study.results.title(statistics.as_given) + (", and the aligned one" if study.is_aligned else "")
    sentences.append(f"Saved as model.npz, refitted on all the samples: {saved}.")
    if study.experiment.protocol in OWN_MODELS and study.scoreboard.has_groups:
        sentences.append("The score is that of each subject's own model, but the saved one is fitted on all.")
    return [Text(" ".join(sentences)), Text(selection.reason if selection.passed_over else "", "warning")]
