"""Tables of a method's variants beside its default."""

from typing import Any

from eigenmetric.evaluation.measures import MEASURES
from eigenmetric.evaluation.outcomes import Entrant
from eigenmetric.methods.variants import UNVARIED
from eigenmetric.report import wording
from eigenmetric.report.blocks import Cell, Row, Table
from eigenmetric.report.evidence import Evidence


def named(evidence: Evidence, name: str, task: str | None) -> Table:
    """The variants of an experiment that belong to no sweep."""
    variants = [variant for variant in evidence.results.experiments[name].variants if not variant["swept"]]
    return table(evidence, name, task, variants, "variants")


def entrants(evidence: Evidence, name: str, task: str | None, variant: dict[str, Any]) -> list[Entrant]:
    """A variant with its main classifiers, and with any other that it changes. Empty if it did not run."""
    main = evidence.main_entrants(name, task, variant["name"])
    changed = [
        Entrant(variant["method"], classifier, variant["name"]) for classifier in variant["classifiers"]
    ]
    return [
        entrant
        for entrant in dict.fromkeys([*main, *changed])
        if entrant.method == variant["method"] and evidence.outcomes[name].n_rows(entrant, task)
    ]


def table(
    evidence: Evidence, name: str, task: str | None, variants: list[dict[str, Any]], stem: str
) -> Table:
    """A row for each of these variants and its main classifiers."""
    outcomes, measure = evidence.outcomes[name], evidence.measure(name)
    rows: list[Row] = []
    for variant in variants:
        for entrant in entrants(evidence, name, task, variant):
            default, baseline = entrant._replace(variant=UNVARIED), outcomes.baseline(entrant.classifier)
            rows.append(
                [
                    evidence.row_title(name, task, entrant),
                    Cell(entrant.variant, "" if variant["swept"] else wording.settings(variant["changes"])),
                    wording.score_cell(outcomes.score(entrant, task, measure)),
                    wording.gain_cell(outcomes.gain(entrant, default, task, measure)),
                    wording.gain_cell(outcomes.gain(entrant, baseline, task, measure)),
                ]
            )
    title = MEASURES[measure].title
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
