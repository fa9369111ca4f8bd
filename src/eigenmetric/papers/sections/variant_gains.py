"""A method's variants across the papers' experiments: other readings of the paper, and ablations."""

from eigenmetric.evaluation.candidates import UNVARIED, Candidate
from eigenmetric.evaluation.statistics.outcomes import Measurement, Outcomes
from eigenmetric.model.methods import SELECTED
from eigenmetric.notes import counted
from eigenmetric.papers.evidence import PaperEvidence
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Cell, Row, Table, Text

Gains = dict[tuple[str, str | None], dict[str, Measurement]]
"""By experiment and task, then by variant."""


def readings(evidence: PaperEvidence) -> list[Block]:
    """α-CML under each reading of what the paper leaves open."""
    tables = [table(evidence, "alpha-cml", classifier, "readings") for classifier in ("knn1", "svm")]
    if not any(found.rows for found in tables):
        return []
    others = [
        gain
        for classifier in ("knn1", "svm")
        for by_variant in _gains(evidence, "alpha-cml", classifier).values()
        for variant, gain in by_variant.items()
        if variant != UNVARIED
    ]
    better, worse = sum(gain.estimate.low > 0 for gain in others), sum(g.estimate.high < 0 for g in others)
    text = (
        "The paper leaves open the scale of the matrices, the line search and more. Verdicts rest on the "
        f"default reading alone. In {counted(len(others), 'comparison')} with no learning, the other "
        f"readings are clearly better in {better or 'none'} and clearly worse in {worse or 'none'}, with no "
        "correction for their number."
    )
    return [Text(text), *tables]


def table(evidence: PaperEvidence, method: str, classifier: str, name: str, over: str = "") -> Table:
    """The gain of each variant on the method ``over``, or else on no learning: a column an experiment."""
    gains = _gains(evidence, method, classifier, over)
    known = evidence.results.config.get("variants", {}).get(method, {})
    rows: list[Row] = []
    for variant in dict.fromkeys([UNVARIED, *(variant for column in gains.values() for variant in column)]):
        meaning = (
            "chosen on training data" if variant == SELECTED else wording.settings(known.get(variant, {}))
        )
        rows.append(
            [Cell(variant, meaning), *(wording.gain_cell(column.get(variant)) for column in gains.values())]
        )
    return Table(
        "",
        f"{name}-{classifier}",
        f"{evidence.method(method)} with {evidence.classifier(classifier)}: the gain of each variant over "
        f"{evidence.method(over) or 'no learning'} in points, with 95% intervals",
        ["Variant", *(evidence.heading(*view) for view in gains)],
        rows if gains else [],
        f"Where {evidence.method(over)} ran in the same variant, the gain is over that." if over else "",
    )


def _gains(evidence: PaperEvidence, method: str, classifier: str, over: str = "") -> Gains:
    gains: Gains = {}
    for name, task in evidence.views_of(method):
        outcomes = evidence.outcomes[name]
        swept = {variant.name for variant in outcomes.experiment.info.variants if variant.is_swept}
        sizes = {
            candidate: size
            for candidate in outcomes.candidates
            if candidate == Candidate(method, classifier, candidate.variant)
            and candidate.variant not in swept
            and (size := outcomes.n_rows(candidate, task))
        }
        if all(candidate.variant == UNVARIED for candidate in sizes):
            continue
        # Within a column, every variant is measured on the same test samples.
        fewest, measure = min(sizes, key=sizes.__getitem__), outcomes.experiment.measure
        column = {
            candidate.variant: gain
            for candidate in sizes
            if (gain := outcomes.gain(candidate, _rival(outcomes, candidate, over), task, measure, on=fewest))
        }
        if column:
            gains[name, task] = column
    return gains


def _rival(outcomes: Outcomes, candidate: Candidate, method: str) -> Candidate | None:
    """No learning, or else ``method``: in the same variant where it has that too."""
    if not method:
        return outcomes.baseline(candidate.classifier)
    twin = candidate._replace(method=method)
    return twin if twin in outcomes.candidates else Candidate(method, candidate.classifier)
