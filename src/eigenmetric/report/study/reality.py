"""Is the effect real? The permutation test, and how well each covariate alone predicts the label."""

from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.confounds import CONFOUND_P, LEAST_EXPLAINED, CovariateCheck
from eigenmetric.evaluation.statistics.intervals import Estimate, scaled
from eigenmetric.notes import listing
from eigenmetric.report import wording
from eigenmetric.report.assessment import Assessment
from eigenmetric.report.blocks import Block, Cell, Figure, Row, Section, Table, Text
from eigenmetric.report.evidence import Evidence
from eigenmetric.report.study import charts
from eigenmetric.report.wording import ABSENT, joined, shuffled_p


def sections(evidence: Evidence) -> list[Block]:
    return [
        Section("Is the effect real?", [*_chance(evidence, study), _confounds(evidence, study)])
        for study in evidence.studies.values()
    ]


def _chance(evidence: Evidence, study: Assessment) -> list[Block]:
    test = study.examination.chance
    if test is None:
        return [Text("No permutation test ran: comparison.permutations is 0, or the samples are too few.")]
    measure = SCORERS[test.measure]
    text = (
        f"The test model has a {measure.title} of {measure.printed(test.observed)}. With the labels "
        f"shuffled {len(test.shuffled):,} times ({test.scheme}), its mean is "
        f"{measure.printed(test.shuffled.mean())}, and p {shuffled_p(test.p_value)}. The test model is the "
        "best of three fixed ridge models, picked anew for each shuffle. So the p-value does not depend on "
        "which method won."
    )
    if most := study.examination.most_of_a_unit:
        text += (
            " How many samples belong together goes with the label, which could fool this test and that of "
            f"the connections. So both take at most {most} of each such set."
        )
    scale = 100 if measure.is_share else 1
    drawing = charts.shuffles(scale * test.shuffled, scale * test.observed, evidence.axis(study.name))
    caption = (
        f"The test model's score under each shuffle, and under the true labels. See {study.name}/chance.csv."
    )
    return [Text(text), Figure(study.name, "chance", caption, drawing)]


def _confounds(evidence: Evidence, study: Assessment) -> Block:
    checks = study.examination.covariate_checks
    if not checks:
        return Text(
            "No confound could be looked for, since the data names no site, group or other column. Add those "
            "that you know, such as the site, the age and the head motion."
        )
    within = (
        "The model, within its levels"
        if study.measure.is_share
        else "The model's correlation within its levels"
    )
    return Table(
        study.name,
        "confounds",
        f"How well each column alone predicts the label: {study.measure.title} {evidence.unit(study.name)}",
        ["Column", "Alone", "With shuffled labels", "p", within],
        [_row(study, check) for check in checks],
        "“Alone” is the best guess from the column's level, scored on the samples that it was taken from. "
        f"The shuffled labels show how far that flatters it. A confound has p ≤ {CONFOUND_P} and explains at "
        f"least {LEAST_EXPLAINED:.0%} more of the labels' variance than by chance. Numbers are cut into "
        "ranges. The last column is not corrected for the choice among methods.",
        cards=True,
    )


def _row(study: Assessment, check: CovariateCheck) -> Row:
    remarks = [f"{len(set(check.levels)):,} {'ranges' if check.is_numeric else 'levels'}"]
    if strays := listing(study.examination.strays.get(check.name, []), 3):
        unread = f"read as text: to check it as a measurement, write plain numbers for cells such as {strays}"
        remarks.append(f"taken as missing: {strays}" if check.is_numeric else unread)
    if not check.can_tell:
        remarks[0] += ", each with a single label"
        return [Cell(check.name, "; ".join(remarks)), *[Cell(ABSENT)] * 4]
    if check.given:
        remarks[0] += f", together with the {joined(check.given)}"
    if not (check.has_few_levels or check.predicts):
        remarks[0] += ", too many for a good check"
    if check.predicts:
        remarks.append("listed as no confound" if check.excused else "a confound")
    remarks += ["removed"] if check.name in study.examination.removed else []
    scale, digits = (100, 1) if study.measure.is_share else (1, wording.digits_of(study.scored(study.lead)))
    within = Cell(ABSENT)
    if found := study.within(check):
        within = wording.estimate_cell(scaled(found.estimate, scale), digits=1 if scale > 1 else 2)
    return [
        Cell(check.name, "; ".join(remarks), tone="loss" if check.is_confound else ""),
        *(
            wording.estimate_cell(Estimate(scale * one), digits=digits)
            for one in (check.alone, check.shuffled)
        ),
        wording.shuffled_p_cell(check.p_value),
        within,
    ]
