"""The first screen, and the last lines on the terminal: the finding, and what its reader must know."""

from collections import Counter
from dataclasses import replace
from math import isnan

from eigenmetric.evaluation.design.scope import FEWEST_SUBJECTS
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.notes import counted, named_count
from eigenmetric.report.blocks import Block, Section, Text
from eigenmetric.report.tasks import ReportedStudy
from eigenmetric.report.wording import joined, score_phrase, shuffled_p, with_interval

NO_MODEL = (
    "No model was saved. Each of these methods either cannot be stored without pickle (which model files "
    "never use), or would put training samples into the model file. Add the method tangent or "
    "auto-classifier, or set comparison.keep_samples=true to allow training samples in the file."
)
_MOST_NAMED = 3
_WORDS = {
    "onset": "the time in the recording",
    "order": "the order of the recordings",
    "n_times": "the number of time points",
    "rejected": "the share of rejected data",
    "interpolated": "the share of interpolated channels",
    "sampling_rate": "the sampling rate",
    "anomalous": "being anomalous",
}


def section(study: ReportedStudy) -> Section:
    blocks: list[Block] = [Text(statement(study), "answer")]
    blocks += [Text(text, "warning") for text in warnings(study)]
    return Section(
        f"What does {study.results.experiment_phrase(study.folder)} show?", [*blocks, *_model(study)]
    )


def statement(study: ReportedStudy) -> str:
    """Whether an effect is shown, what the model scores on what, and for whom that holds."""
    return " ".join(filter(None, [_effect(study), _score(study), _scope(study), _adapted(study)]))


def in_words(names: list[str]) -> str:
    """Covariates, as a sentence names them."""
    others = [counted(len(names) - _MOST_NAMED, "other column")] if len(names) > _MOST_NAMED else []
    return joined([*(_WORDS.get(name, name) for name in names[:_MOST_NAMED]), *others])


def _effect(study: ReportedStudy) -> str:
    found, examination = study.statistics.finding, study.examination
    confounds, p = found.confounds, f"p {shuffled_p(found.p)}"
    given_away = (
        f"{in_words(confounds)} alone {'predicts' if len(confounds) == 1 else 'each predict'} the label"
    )
    ending = f", and {given_away}." if confounds else "."
    data = "signals" if examination.chance and examination.chance.n_views else "matrices"
    units = " or ".join(examination.unit_nouns).replace("whole ", "")
    best = next(iter(study.selection.passed_over if study.selection else []), study.statistics.model)
    unsaved = study.statistics.unsaved_score
    match found.reason:
        case "no test":
            return f"The labels were not tested against chance{ending}"
        case "one class tested":
            return (
                "No effect can be tested: all test samples are of one class. Add the other classes to the "
                "test set."
            )
        case "not held out":
            return (
                f"No effect can be tested: each class needs at least two {units}, so that one can be held "
                f"out for testing. On this data, a model could score well just by recognising the {units}."
            )
        case "too few units":
            return (
                f"No effect can be tested: with {examination.n_units} {units}, chance alone could give any "
                f"score. More {units} are needed."
            )
        case "inseparable":
            names = examination.inseparable or found.within
            return (
                f"No effect can be tested: the label is so closely tied to {in_words(names)} that their "
                "effects cannot be separated."
            )
        case "test failed":
            if data == "matrices" and study.results.methods[best.method].takes_raw:
                return (
                    f"No effect is shown in the matrices (permutation test, {p}){ending} That test does not "
                    f"cover the raw samples, on which {study.results.phrase(best)} scores "
                    f"{score_phrase(study.score(best))}."
                )
            return f"No effect is shown (permutation test, {p}){ending}"
        case "model at chance":
            return f"No effect is shown: the best model is not clearly better than chance ({p}){ending}"
        case "test passed":
            controlled = (
                f"after controlling for {'this confound' if len(confounds) == 1 else 'these confounds'}"
            )
            if confounds and not found.low > found.chance:
                return (
                    f"Although {given_away}, the {data} are still associated with the label {controlled} "
                    f"(permutation test, {p}). However, the model's own score is then not clearly better "
                    "than chance."
                )
            if confounds:
                return (
                    f"Although {given_away}, the {data} still predict the label {controlled} "
                    f"(permutation test, {p})."
                )
            if study.scorer.is_share and unsaved and found.low <= found.chance < unsaved.low:
                return (
                    f"The {data} predict the label (permutation test, {p}). The saved model is not clearly "
                    f"better than chance. The method {study.results.phrase(best)} clearly beats chance "
                    f"({unsaved.value:.1%}), but could not be saved."
                )
            if study.scorer.is_share and not found.low > found.chance:
                return (
                    f"The {data} predict the label (permutation test, {p}), but a model is clearly better "
                    f"than chance only once each {study.experiment.domain} is aligned to a common reference."
                )
            return f"The {data} predict the label better than chance (permutation test, {p})."


def _score(study: ReportedStudy) -> str:
    found = study.statistics.finding
    if isnan(found.score):
        return ""
    title = SCORERS[found.measure].title if found.measure in SCORERS else found.measure
    value = with_interval(replace(study.model_score, estimate=Estimate(found.score, found.low, found.high)))
    # The interval settles how many decimals are printed.
    chance = score_phrase(replace(study.model_score, estimate=Estimate(found.chance, found.low, found.high)))
    where = f" among samples matched on {in_words(found.within)}" if found.within else ""
    if study.scoreboard.is_pairs:
        where += f" on the {counted(len(study.scoreboard.tasks), 'hardest pair')} of classes"
    ending = (
        f", which is consistent with chance ({chance})"
        if found.effect == "not shown"
        else f"; chance is {chance}"
    )
    model = study.results.phrase(study.statistics.model)
    return f"With {found.held_out} held out for testing, {model} has a {title} of {value}{where}{ending}."


def _scope(study: ReportedStudy) -> str:
    found, scope = study.statistics.finding, study.examination.scope
    if found.effect != "shown":
        sought = f"that generalises to {found.holds_for}" if scope.is_new else f"in {found.holds_for} only"
        return f"The test looked for an effect {sought}." if found.effect == "not shown" else ""
    if scope.is_new:
        return f"The effect should generalise to {found.holds_for} from the same population."
    more = (
        f" To generalise to new {scope.noun}s, a study needs at least {FEWEST_SUBJECTS} of them, and must "
        "never test on one that it trained on."
    )
    return f"This result applies to {found.holds_for} only.{more if scope.members.any() else ''}"


def _adapted(study: ReportedStudy) -> str:
    statistics, opening = (
        study.statistics,
        f"After adapting to unlabelled samples from a new {study.experiment.domain}",
    )
    if isnan(statistics.finding.adapted_score) or statistics.finding.effect != "shown":
        return ""
    curve = statistics.adaptation
    score = curve.by_labels[0] if curve else statistics.aligned_score
    assert score is not None
    text = f"{opening}, a model scores {with_interval(replace(study.model_score, estimate=score))}"
    return (
        f"{text}, compared with {study.scorer.printed(curve.unadapted.value)} on the same samples without "
        "adapting."
        if curve
        else f"{text}."
    )


def warnings(study: ReportedStudy) -> list[str]:
    """What was found in the data, and what the user can do about it."""
    examination, texts = study.examination, []
    for check in examination.confounds[:_MOST_NAMED]:
        known = joined([in_words([check.name]), *(f"the {noun}" for noun in check.given)])
        alone = study.scorer.printed(check.alone)
        texts.append(
            f"Confound: knowing only {known} predicts the label with a {study.scorer.title} of {alone}. "
            f"{_remedy(study, check.name)}"
        )
    if (anomalous := examination.anomalies.is_anomalous).any():
        named = named_count(examination.ids[anomalous].tolist(), "sample")
        texts.append(
            f"Anomalous data: found {named} very different from the rest. The statistical tests leave such "
            "samples out. Check their files."
        )
    if examination.has_gap.any():
        named = named_count(examination.ids[examination.has_gap].tolist(), "sample")
        texts.append(
            f"The value of a confound is missing for {named}. The statistical tests and the score leave such "
            "samples out."
        )
    return texts


def _remedy(study: ReportedStudy, name: str) -> str:
    examination = study.examination
    if name in examination.removed:
        return "Its mean effect was regressed out of the matrices, but other traces of it can remain."
    excuse = (
        "If it is a consequence of the label, or cannot affect the matrices, list it in "
        "comparison.not_confounds."
    )
    if name in examination.quality:
        return (
            "The report plots it against the label. If it is not a real confound, list "
            f"{name} in comparison.not_confounds."
        )
    is_numeric = any(check.is_numeric for check in examination.confounds if check.name == name)
    if study.statistics.within_levels[name] is None and not is_numeric:
        return f"If this column identifies the subjects, name it in reading.group_column. {excuse}"
    return (
        f"To remove its effect, set comparison.remove=[{name}]. {excuse}"
        if name in examination.removable
        else excuse
    )


def _model(study: ReportedStudy) -> list[Block]:
    """How the score was arrived at, and what was saved."""
    statistics, selection, sentences = study.statistics, study.selection, []
    has_score = not isnan(statistics.finding.score)
    if has_score and statistics.n_candidates > 1:
        sentences.append(
            f"The score is corrected for the optimism of picking the best of {candidates(study)}, so it can "
            "be lower than in the tables."
        )
    elif has_score and study.is_chosen_in_training:
        sentences.append(
            "The model was chosen on the training set alone, so its score on the test set needs no "
            "correction."
        )
    if selection is None:
        return [Text(" ".join(sentences)), Text(NO_MODEL, "warning")]
    samples = (
        f"a random subset of {most:,} samples" if (most := selection.training_limit) else "all the samples"
    )
    fitted = f"refitted on {samples}"
    if study.experiment.design.has_own_models:
        fitted = "fitted separately for each subject" + (f", on {samples} at most" if most else "")
    sentences.append(
        f"The model saved in {study.experiment.info.model_file} is {study.results.phrase(statistics.model)}, "
        f"{fitted}."
    )
    sentences += filter(None, [decoded(study)])
    return [Text(" ".join(sentences)), Text(not_saved(study), "warning")]


def candidates(study: ReportedStudy) -> str:
    """The models among which the saved one was picked."""
    left_out = len(study.selection.passed_over) if study.selection else 0
    others = f" (not counting {left_out} that scored higher but could not be saved)" if left_out else ""
    return f"{study.statistics.n_candidates} candidate models{others}"


def not_saved(study: ReportedStudy) -> str:
    """Why the saved model is not the best method. Empty if it is."""
    if not (selection := study.selection) or not selection.passed_over:
        return ""
    return (
        f"The method that ranks first is {study.results.phrase(selection.passed_over[0])}. {selection.reason}"
    )


def decoded(study: ReportedStudy) -> str:
    """What a decoder says that it rests on. Of several subjects' models, what most folds found."""
    model, found = study.statistics.model, study.selection.found if study.selection else ""
    fits = study.experiment.fits_of(model, study.task)
    told = Counter(filter(None, (fit.classifiers.get(model.classifier, {}).get("main") for fit in fits)))
    if found:
        return f"The model found {found}."
    counts = joined(f"{name} in {count}" for name, count in told.most_common(_MOST_NAMED))
    return f"The features with the most weight were {counts} of {counted(len(fits), 'fit')}." if told else ""


def inflation(study: ReportedStudy) -> Text:
    """For a section that shows overall scores. Empty if nothing inflates them."""
    finding = study.statistics.finding
    if not study.scores_are_inflated:
        return Text("")
    cause = (
        f"just by recognising {in_words(finding.confounds)}"
        if finding.confounds
        else "without any real effect"
    )
    return Text(f"A method could reach these scores {cause}. Do not quote them as a finding.", "warning")
