"""Is the effect real? The permutation test, and how well each covariate alone predicts the label."""

from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.chance import ChanceTest
from eigenmetric.evaluation.statistics.confounds import CONFOUND_P, LEAST_EXPLAINED, CovariateCheck
from eigenmetric.notes import listing
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Cell, Figure, Row, Section, Table, Text
from eigenmetric.report.study import charts
from eigenmetric.report.tasks import ReportedStudy
from eigenmetric.report.wording import ABSENT, joined, shuffled_p


def section(study: ReportedStudy) -> Section:
    return Section("Is the effect real?", [*_chance(study), _covariate_checks(study)])


def ridge_models(test: ChanceTest) -> str:
    if not test.n_views:
        return "three fixed ridge models"
    return f"three fixed ridge models on the matrices and {test.n_views} on the epochs' rhythms and waveforms"


def _chance(study: ReportedStudy) -> list[Block]:
    test = study.examination.chance
    if test is None:
        is_off = study.examination.obstacle == "no test"
        no_way = "the design of the study does not allow one. The top of this report says why"
        why = "comparison.permutations is below 20" if is_off else no_way
        return [Text(f"No permutation test ran: {why}.")]
    scorer = SCORERS[test.measure]
    text = (
        "The permutation test uses a simple model of its own, so its p-value does not depend on which of the "
        f"compared methods won. With the true labels, this test model has a {scorer.title} of "
        f"{scorer.printed(test.observed)}. Over {len(test.shuffled):,} shuffles of the labels (exchanging "
        f"{test.scheme}), it averages {scorer.printed(test.shuffled.mean())}, which gives "
        f"p {shuffled_p(test.p_value)}. The test model is the best of {ridge_models(test)}, and is chosen "
        "again for each shuffle."
    )
    if study.examination.is_evened:
        text += (
            " The labels differ in how many samples each subject, group or block contributes. That could "
            "bias this test and the tests of the connections, so they use matched numbers of samples."
        )
    scale = 100 if scorer.is_share else 1
    drawing = charts.shuffles(scale * test.shuffled, scale * test.observed, study.axis)
    caption = "The test model's score under each shuffle, and under the true labels."
    caption += f" See {study.folder}/chance.csv."
    return [Text(text), Figure(study.folder, "chance", caption, drawing)]


def _covariate_checks(study: ReportedStudy) -> Block:
    checks = study.examination.covariate_checks
    if not checks:
        return Text(
            "Confounds could not be checked, because the data has no site, group or other column. Add a "
            "column for each possible confound that you know of, such as site, age or head motion."
        )
    within = (
        "The model, within its levels"
        if study.scorer.is_share
        else "The model's correlation within its levels"
    )
    return Table(
        study.folder,
        "confounds",
        f"How well each column alone predicts the label: {study.scorer.title} {study.unit}",
        ["Column", "Alone", "With shuffled labels", "p", within],
        [_row(study, check) for check in checks],
        "“Alone” is the score of predicting the label from that column only. It is fitted and scored on the "
        "same samples, so it is optimistic: compare it with the score under shuffled labels. A column counts "
        f"as a confound if p ≤ {CONFOUND_P} and it explains at least {LEAST_EXPLAINED:.0%} more of the "
        "labels' variance than it would by chance. A column's levels are its distinct values, and a "
        "numeric column is divided into ranges. The last figure in each row is the model's score among "
        "samples of the same level. It is not corrected for picking the best method.",
        cards=True,
    )


def _row(study: ReportedStudy, check: CovariateCheck) -> Row:
    remarks = [f"{len(set(check.levels)):,} {'ranges' if check.is_numeric else 'levels'}"]
    if strays := listing(study.examination.strays.get(check.name, []), 3):
        remarks.append(f"treated as missing: {strays}")
    if not check.can_tell:
        remarks[0] += ", each with a single label"
        return [Cell(check.name, "; ".join(remarks)), *[Cell(ABSENT)] * 4]
    if check.given:
        remarks[0] += f", together with the {joined(check.given)}"
    if not (check.has_few_levels or check.predicts):
        remarks[0] += ", too many for a reliable check"
    if check.predicts:
        remarks.append("listed in comparison.not_confounds" if check.excused else "a confound")
    remarks += ["removed"] if check.name in study.examination.removed else []
    within = Cell(ABSENT)
    if found := study.statistics.within_levels[check.name]:
        within = wording.estimate_cell(
            found.estimate.scaled(study.scale), digits=1 if study.scorer.is_share else 2
        )
    return [
        Cell(check.name, "; ".join(remarks), tone="loss" if check.is_confound else ""),
        study.cell(check.alone),
        study.cell(check.shuffled),
        wording.shuffled_p_cell(check.p_value),
        within,
    ]
