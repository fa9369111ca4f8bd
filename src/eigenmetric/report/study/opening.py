"""The first screen, and the last lines on the terminal: the finding, the score, chance and the warnings."""

from eigenmetric.evaluation.design.protocol import OWN_MODELS
from eigenmetric.evaluation.statistics.confounds import CovariateCheck
from eigenmetric.evaluation.statistics.intervals import in_points
from eigenmetric.notes import counted, listing
from eigenmetric.report import wording
from eigenmetric.report.assessment import Assessment
from eigenmetric.report.blocks import Block, Section, Text
from eigenmetric.report.evidence import Evidence
from eigenmetric.report.wording import joined, number, score_phrase, shuffled_p, with_interval

NO_MODEL = "No model was saved: none of these methods can be stored without pickle."
_MOST_NAMED = 3


def sections(evidence: Evidence) -> list[Block]:
    return [_section(evidence, study) for study in evidence.studies.values()]


def _section(evidence: Evidence, study: Assessment) -> Section:
    blocks: list[Block] = [Text(f"{finding(study)} {score(evidence, study)}", "answer")]
    blocks += [Text(text, "warning") for text in warnings(study)]
    return Section(f"What does {evidence.place(study.name)} show?", [*blocks, *_model(evidence, study)])


def finding(study: Assessment) -> str:
    """An effect needs the permutation test to pass, and the model to hold up within the main confound."""
    test, confounds = study.examination.chance, study.examination.confounds
    names = joined(_named(confounds))
    given_away = f"{names} alone {'predicts' if len(confounds) == 1 else 'each predict'} the label"
    if test is None or not test.is_possible:
        why = "The labels were not tested against chance"
        if test:
            why = (
                "No effect can be shown: the labels can be dealt in only "
                f"{counted(int(test.n_arrangements), 'way')}"
            )
        return f"{why}, and {given_away}." if confounds else f"{why}."
    p = f"permutation test, p {shuffled_p(test.p_value)}"
    if not test.is_passed:
        return f"No effect is shown ({p}), and {given_away}." if confounds else f"No effect is shown ({p})."
    within = study.within(confounds[0]) if confounds else None
    if within and not within.estimate.low > within.chance:
        return (
            f"No clear effect is shown: {given_away}, and beyond that the model is not clearly above chance. "
            f"Only the permutation test hints at more (p {shuffled_p(test.p_value)})."
        )
    if confounds:
        return f"Although {given_away}, the matrices predict it beyond that ({p})."
    return f"The matrices predict the label better than chance ({p})."


def score(evidence: Evidence, study: Assessment) -> str:
    """What to expect of the model, beside chance, and beside its score within the strongest confound."""
    asides = [f"with each {study.experiment.domain} aligned"] if study.lead != study.as_given else []
    if study.outcomes.is_pairs:
        asides.append(f"on the {counted(len(study.outcomes.tasks), 'hardest pair')} of classes")
    model = evidence.title(study.lead, joint=" with ") + (f", {joined(asides)}," if asides else "")
    overall = with_interval(study.expected(study.lead))
    if check := next(iter(study.examination.confounds), None):
        return (
            f"{_within(study, check, model)} Its overall {study.measure.title} of {overall}, against "
            f"{score_phrase(study.chance)} by chance, includes what {check.name} gives away."
        )
    return f"{model} has a {study.measure.title} of {overall}; chance is {score_phrase(study.chance)}."


def warnings(study: Assessment) -> list[str]:
    """Whatever makes the score mean less than it seems to."""
    leaks, texts = study.examination.leaks, []
    for place, check in enumerate(study.examination.confounds[:_MOST_NAMED]):
        alone = study.measure.printed(check.alone)
        known = joined([check.name, *(f"the {noun}" for noun in check.given)])
        texts.append(
            f"Confound: knowing only {known} gives a {study.measure.title} of {alone}, so a score can "
            f"come from recognising {check.name}. " + (_within(study, check) if place else _remedy(study))
        )
    if study.measure.is_share and len(tested := set(study.rows["label"])) == 1:
        texts.append(
            f"Every test sample is of the class {tested.pop()}, so always naming that class would score "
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


def _named(confounds: list[CovariateCheck]) -> list[str]:
    rest = [counted(len(confounds) - _MOST_NAMED, "other column")] if len(confounds) > _MOST_NAMED else []
    return [*(check.name for check in confounds[:_MOST_NAMED]), *rest]


def _within(study: Assessment, check: CovariateCheck, model: str = "the model") -> str:
    found = study.within(check)
    if found is None:
        return f"The label never varies within a level of {check.name}, so the two cannot be told apart."
    if not study.measure.is_share:
        value, reach = number(found.estimate.value, digits=2), wording.interval(found.estimate, digits=2)
        return (
            f"Within the levels of {check.name}, {model} has a correlation of {value} ({reach}) with the "
            "label."
        )
    points = in_points(found.estimate)
    return (
        f"Within the levels of {check.name}, {model} scores {number(points.value)}% "
        f"({wording.interval(points)}), where chance is {found.chance:.1%}."
    )


def _remedy(study: Assessment) -> str:
    name = study.examination.confounds[0].name
    if name in study.examination.removed:
        return "Its mean effect is removed, but other traces of it can remain."
    if study.within(study.examination.confounds[0]) is None:
        return (
            "If its levels are subjects or sessions, name it in reading.group_column, so that each is held "
            "out whole. If it follows from the label, list it in comparison.not_confounds."
        )
    return (
        f"To remove its effect, set comparison.remove=[{name}]. If it follows from the label, as a symptom "
        "does, list it in comparison.not_confounds."
    )


def _model(evidence: Evidence, study: Assessment) -> list[Block]:
    """How the score was arrived at, and what was saved."""
    candidates, sentences = study.candidates(study.lead), []
    if len(candidates) > 1:
        sentences.append(
            f"It scored {score_phrase(study.scored(study.lead))} as the best of {len(candidates)} "
            "candidates. The overall score above is corrected for that choice."
        )
    elif not study.on_test_parts:
        sentences.append(
            "It was chosen inside the training part, so the test part's score needs no correction."
        )
    if study.lead != study.as_given:
        sentences.append(
            f"Aligning uses a new {study.experiment.domain}'s unlabelled samples. Without that, expect "
            f"{with_interval(study.expected(study.as_given))} of "
            f"{evidence.title(study.as_given, joint=' with ')}."
        )
    if study.selection is None:
        return [Text(" ".join(sentences)), Text(NO_MODEL, "warning")]
    sentences.append(f"Saved as model.npz, refitted on all the samples: {evidence.title(study.as_given)}")
    sentences[-1] += ", and the aligned one." if study.lead != study.as_given else "."
    if study.experiment.protocol in OWN_MODELS and study.outcomes.has_groups:
        sentences.append("The score is that of each subject's own model, but the saved one is fitted on all.")
    return [Text(" ".join(sentences)), Text(study.selection.reason if study.passed_over else "", "warning")]
