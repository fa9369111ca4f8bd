"""Each sweep, as a figure and a table."""

from math import nan

from eigenmetric.evaluation.candidates import Candidate, VariantInfo
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.intervals import Estimate
from eigenmetric.report import charts, wording
from eigenmetric.report.blocks import Block, Figure, Section
from eigenmetric.report.evidence import Evidence
from eigenmetric.report.sections import variants


def sections(evidence: Evidence) -> list[Block]:
    blocks: list[Block] = []
    for name, task in evidence.views():
        swept = [variant for variant in evidence.results.experiments[name].info.variants if variant.is_swept]
        for method in dict.fromkeys(variant.method for variant in swept):
            points = [variant for variant in swept if variant.method == method]
            table = variants.table(evidence, name, task, points, f"sweep-{method}")
            if table.rows:
                title = f"{evidence.method(method)} on {evidence.place(name, task)}"
                blocks.append(Section(title, [_figure(evidence, name, task, points), table]))
    return [Section("Sweeps", blocks)]


def _figure(evidence: Evidence, name: str, task: str | None, points: list[VariantInfo]) -> Figure:
    """The setting with the most values lies along the axis, and each combination of the others is a line."""
    outcomes, measure, method = evidence.outcomes[name], evidence.measure(name), points[0].method
    values = {
        setting: list({repr(point.changes[setting]): point.changes[setting] for point in points}.values())
        for setting in points[0].changes
    }
    along = max(values, key=lambda setting: len(values[setting]))
    panels: dict[str, charts.Lines] = {}
    levels = {}
    for first in next(filter(None, (variants.candidates(evidence, name, task, point) for point in points))):
        title = evidence.title(first)
        for point in points:
            others = {key: value for key, value in point.changes.items() if key != along}
            score = outcomes.score(Candidate(method, first.classifier, point.name), task, measure)
            line = panels.setdefault(title, {}).setdefault(
                wording.settings(others) or evidence.method(method), []
            )
            line.append(wording.shown(score) if score else Estimate(nan))
        baseline = outcomes.baseline(first.classifier)
        if level := outcomes.score(baseline, task, measure, on=first):
            levels[title] = wording.shown(level).value
    drawing = charts.sweep(along, values[along], panels, levels, evidence.axis(name))
    caption = f"Test {SCORERS[measure].title} against {along}, with 95% intervals."
    return Figure(name, evidence.file_name(f"sweep-{method}", name, task), caption, drawing)
