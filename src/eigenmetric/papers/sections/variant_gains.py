"""A method's variants across the papers' experiments: other readings of the paper, and ablations."""

from eigenmetric.evaluation.candidates import UNVARIED
from eigenmetric.model.methods import SELECTED
from eigenmetric.notes import counted
from eigenmetric.papers.experiments import FLAT_TWINS
from eigenmetric.papers.results import PaperResults
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Cell, Row, Table, Text
from eigenmetric.report.tasks import ReportedTask


def readings(results: PaperResults) -> list[Block]:
    """α-CML under each reading of what the paper leaves open."""
    tables = [table(results, "alpha-cml", classifier, "readings") for classifier in ("knn1", "svm")]
    if not any(found.rows for found in tables):
        return []
    signs = [
        gain.estimate.sign
        for classifier in ("knn1", "svm")
        for by_variant in results.variant_gains["alpha-cml", classifier].values()
        for variant, gain in by_variant.items()
        if variant != UNVARIED
    ]
    better, worse = signs.count(1), signs.count(-1)
    text = (
        "The paper does not specify the scale of the matrices, the line search and other details, so we also "
        "ran other readings of it. The verdicts use only the "
        f"default reading. In {counted(len(signs), 'comparison')} against no learning, the other "
        f"readings are clearly better in {better or 'none'} and clearly worse in {worse or 'none'}, with no "
        "correction for their number."
    )
    return [Text(text), *tables]


def table(results: PaperResults, method: str, classifier: str, name: str) -> Table:
    """The gain of each variant over its flat twin, or else over no learning: a column an experiment."""
    gains, over = results.variant_gains[method, classifier], FLAT_TWINS.get(method, "")
    known = results.config.get("variants", {}).get(method, {})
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
        f"{results.method_title(method)} with {results.classifier_title(classifier)}: the gain of each "
        f"variant over {results.method_title(over) or 'no learning'} in points, with 95% intervals",
        ["Variant", *(ReportedTask(results, *place).title_with_measure for place in gains)],
        rows if gains else [],
        f"Where {results.method_title(over)} ran in the same variant, the gain is over that." if over else "",
    )
