"""Each sweep, as a figure and a table."""

from math import nan

from eigenmetric.evaluation.candidates import Candidate, VariantInfo
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.report import charts, wording
from eigenmetric.report.blocks import Block, Figure, Section
from eigenmetric.report.sections import variants
from eigenmetric.report.tasks import ReportedTask


def section(tasks: list[ReportedTask]) -> Section:
    blocks: list[Block] = []
    for task in tasks:
        swept = [variant for variant in task.experiment.info.variants if variant.is_swept]
        for method in dict.fromkeys(variant.method for variant in swept):
            points = [variant for variant in swept if variant.method == method]
            table = variants.table(task, points, f"sweep-{method}")
            if table.rows:
                title = f"{task.results.method_title(method)} on {task.phrase}"
                blocks.append(Section(title, [_figure(task, method, points), table]))
    return Section("Sweeps", blocks)


def _figure(task: ReportedTask, method: str, points: list[VariantInfo]) -> Figure:
    """The setting with the most values lies along the axis, and each combination of the others is a line."""
    values = {
        setting: list({repr(point.changes[setting]): point.changes[setting] for point in points}.values())
        for setting in points[0].changes
    }
    along = max(values, key=lambda setting: len(values[setting]))
    panels: dict[str, charts.Lines] = {}
    levels = {}
    for first in next(filter(None, (variants.candidates(task, point) for point in points))):
        title = task.results.title(first)
        lines = panels.setdefault(title, {})
        for point in points:
            others = wording.settings({key: value for key, value in point.changes.items() if key != along})
            score = task.score(Candidate(method, first.classifier, point.name))
            line = lines.setdefault(others or task.results.method_title(method), [])
            line.append(wording.shown(score) if score else Estimate(nan))
        if level := task.score(task.scoreboard.baseline(first.classifier), on=first):
            levels[title] = wording.shown(level).value
    caption = f"Test {task.scorer.title} against {along}, with 95% intervals."
    drawing = charts.sweep(along, values[along], panels, levels, task.axis)
    return task.figure(f"sweep-{method}", caption, drawing)
