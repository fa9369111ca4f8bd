"""Tables of a method's variants beside its default."""

from eigenmetric.evaluation.candidates import UNVARIED, Candidate, VariantInfo
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.report import wording
from eigenmetric.report.blocks import Cell, Row, Table
from eigenmetric.report.evidence import Evidence


def named(evidence: Evidence, name: str, task: str | None) -> Table:
    """The variants of an experiment that belong to no sweep."""
    variants = [
        variant for variant in evidence.results.experiments[name].info.variants if not variant.is_swept
    ]
    return table(evidence, name, task, variants, "variants")


def candidates(evidence: Evidence, name: str, task: str | None, variant: VariantInfo) -> list[Candidate]:
    """A variant with its main classifiers, and with any other that it changes. Empty if it did not run."""
    main = evidence.main_candidates(name, task, variant.name)
    changed = [Candidate(variant.method, classifier, variant.name) for classifier in variant.classifiers]
    return [
        candidate
        for candidate in dict.fromkeys([*main, *changed])
        if candidate.method == variant.method and evidence.outcomes[name].n_rows(candidate, task)
    ]


def table(evidence: Evidence, name: str, task: str | None, variants: list[VariantInfo], stem: str) -> Table:
    """A row for each of these variants and its main classifiers."""
    outcomes, measure = evidence.outcomes[name], evidence.measure(name)
    rows: list[Row] = []
    for variant in variants:
        for candidate in candidates(evidence, name, task, variant):
            default, baseline = candidate._replace(variant=UNVARIED), outcomes.baseline(candidate.classifier)
            rows.append(
                [
                    evidence.row_title(name, task, candidate),
                    Cell(candidate.variant, "" if variant.is_swept else wording.settings(variant.changes)),
                    wording.score_cell(outcomes.score(candidate, task, measure)),
                    wording.gain_cell(outcomes.gain(candidate, default, task, measure)),
                    wording.gain_cell(outcomes.gain(candidate, baseline, task, measure)),
                ]
            )
    title = SCORERS[measure].title
    return Table(
        name,
        evidence.file_name(stem, name, task),
        f"{evidence.experiment(name, task)}: {title} {evidence.unit(name)} and gains "
        f"{evidence.gain_unit(name)}, with 95% intervals",
        ["Method", "Variant", title.capitalize(), "Gain over its default", "Gain over no learning"],
        rows,
        "These are test scores, so the best of them is optimistic. No variant is chosen by them.",
        cards=True,
    )
