"""A method's variants side by side: other readings of the paper, and ablations."""

from eigenmetric.evaluation.outcomes import Measurement, Outcomes, Run
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Cell, Row, Table, Text
from eigenmetric.report.evidence import Evidence, main_measure
from eigenmetric.report.wording import classifier_title, count

SELECTED = "selected"
Gains = dict[tuple[str, str | None], dict[str, Measurement]]
"""By experiment and task, then by variant."""


def readings(evidence: Evidence, public: bool) -> list[Block]:
    """α-CML under each reading of what the paper leaves open."""
    tables = [table(evidence, "alpha-cml", classifier, "readings", public) for classifier in ("knn1", "svm")]
    if not any(found.rows for found in tables):
        return []
    others = [
        gain
        for classifier in ("knn1", "svm")
        for by_variant in _gains(evidence, "alpha-cml", classifier, public).values()
        for variant, gain in by_variant.items()
        if variant != "default"
    ]
    better, worse = sum(gain.estimate.low > 0 for gain in others), sum(g.estimate.high < 0 for g in others)
    text = (
        "The paper leaves open the scale of the matrices, the line search and more. Verdicts rest on the "
        f"default reading alone. In {count(len(others), 'comparison')} with no learning, the other readings "
        f"are clearly better in {better or 'none'} and clearly worse in {worse or 'none'}, with no "
        "correction for their number."
    )
    return [Text(text), *tables]


def table(
    evidence: Evidence, method: str, classifier: str, name: str, public: bool = True, over: str = ""
) -> Table:
    """The gain of each variant on the method ``over``, or else on no learning: a column an experiment."""
    gains = _gains(evidence, method, classifier, public, over)
    known = evidence.results.config.get("variants", {}).get(method, {})
    rows: list[Row] = []
    for variant in dict.fromkeys(["default", *(variant for column in gains.values() for variant in column)]):
        meaning = (
            "chosen on training data" if variant == SELECTED else wording.settings(known.get(variant, {}))
        )
        rows.append(
            [Cell(variant, meaning), *(wording.gain_cell(column.get(variant)) for column in gains.values())]
        )
    return Table(
        "",
        f"{name}-{classifier}",
        f"{evidence.method(method)} with {classifier_title(classifier)}: the gain of each variant over "
        f"{evidence.method(over) or 'no learning'} in points, with 95% intervals",
        ["Variant", *(evidence.heading(*view) for view in gains)],
        rows if gains else [],
        f"Where {evidence.method(over)} ran in the same variant, the gain is over that." * bool(over),
    )


def _gains(evidence: Evidence, method: str, classifier: str, public: bool, over: str = "") -> Gains:
    gains: Gains = {}
    for name, task in evidence.views(method, public):
        outcomes = evidence.outcomes[name]
        sizes = {
            run: size
            for run in outcomes.runs
            if run == Run(method, classifier, run.variant) and (size := outcomes.n_rows(run, task))
        }
        if all(run.variant == "default" for run in sizes):
            continue
        # Within a column, every variant is measured on the same test samples.
        fewest, measure = min(sizes, key=sizes.__getitem__), main_measure(outcomes, task)
        column = {
            run.variant: gain
            for run in sizes
            if (gain := outcomes.gain(run, _rival(outcomes, run, over), task, measure, on=fewest))
        }
        if column:
            gains[name, task] = column
    return gains


def _rival(outcomes: Outcomes, run: Run, method: str) -> Run | None:
    """No learning, or else ``method``: in the same variant where it has that too."""
    if not method:
        return outcomes.baseline(run.classifier)
    twin = run._replace(method=method)
    return twin if twin in outcomes.runs else Run(method, run.classifier)
