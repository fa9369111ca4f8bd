"""Tables of a method's variants beside its default."""

from eigenmetric.evaluation.candidates import UNVARIED, Candidate, VariantInfo
from eigenmetric.report import wording
from eigenmetric.report.blocks import Cell, Row, Table
from eigenmetric.report.tasks import ReportedTask


def named(task: ReportedTask) -> Table:
    """The variants of an experiment that belong to no sweep."""
    return table(task, [one for one in task.experiment.info.variants if not one.is_swept], "variants")


def candidates(task: ReportedTask, variant: VariantInfo) -> list[Candidate]:
    """A variant with its main classifiers, and with any other that it changes. Empty if it did not run."""
    changed = [Candidate(variant.method, classifier, variant.name) for classifier in variant.classifiers]
    both = dict.fromkeys([*task.main_candidates(variant.name), *changed])
    return [one for one in both if one.method == variant.method and task.score(one)]


def table(task: ReportedTask, variants: list[VariantInfo], stem: str) -> Table:
    """A row for each of these variants and its main classifiers."""
    rows: list[Row] = [
        [
            task.row_title(candidate),
            Cell(candidate.variant, "" if variant.is_swept else wording.settings(variant.changes)),
            wording.score_cell(task.score(candidate)),
            wording.gain_cell(task.gain(candidate, candidate._replace(variant=UNVARIED))),
            wording.gain_cell(task.learning_gain(candidate)),
        ]
        for variant in variants
        for candidate in candidates(task, variant)
    ]
    measure = task.scorer.title
    caption = f"{task.title}: {measure} {task.unit} and gains {task.gain_unit}, with 95% intervals"
    header = ["Method", "Variant", measure.capitalize(), "Gain over its default", "Gain over no learning"]
    note = "These are test scores, so the best of them is optimistic. They were not used to choose a variant."
    return task.table(stem, caption, header, rows, note, cards=True)
