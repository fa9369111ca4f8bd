"""The tasks of the public experiments, as the papers' sections go through them."""

from eigenmetric.evaluation.candidates import UNVARIED
from eigenmetric.papers.experiments import OTHER_RECIPES
from eigenmetric.papers.results import PaperResults
from eigenmetric.report.tasks import ReportedTask, tasks_of


def public_tasks(results: PaperResults) -> list[ReportedTask]:
    return [task for name in results.public for task in tasks_of(results, name)]


def tasks_with(results: PaperResults, *methods: str) -> list[ReportedTask]:
    """Those on which any of these methods ran, under the usual features."""
    return [
        task
        for task in public_tasks(results)
        if task.folder not in OTHER_RECIPES
        and any(
            task.score(one)
            for one in task.scoreboard.candidates
            if one.method in methods and one.variant == UNVARIED
        )
    ]
