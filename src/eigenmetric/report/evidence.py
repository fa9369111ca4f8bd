"""A run with its outcomes indexed and its claims judged: what every section of the report reads."""

import re

from eigenmetric.evaluation.claims import judge
from eigenmetric.evaluation.outcomes import Outcomes, Run, index_outcomes
from eigenmetric.evaluation.published import SETTINGS
from eigenmetric.evaluation.reference import compare
from eigenmetric.evaluation.results import Fit, Results
from eigenmetric.report.blocks import Cell
from eigenmetric.report.wording import classifier_title

OWN_METHODS = ["auto", "spectral", "class-alpha", "ck-log", "lmnn-log"]
"""What neither paper has."""
UNLEARNED = {
    *("log-euclidean", "euclidean", "log-pca", "tangent", "mdm", "lcc", "cov-jh", "stein", "cholesky"),
    *("affine-invariant", "log-cholesky", "power-euclidean", "bures-wasserstein"),
}
"""The methods that learn no metric."""
_EXPERIMENTS = {name: setting.title for name, setting in SETTINGS.items()} | {
    "brodatz-pairs-cv": "Brodatz pairs, by folds",
    "msr-subjects": "MSR-Action3D, other subjects",
    "hdm05-actors": "HDM05, other actors",
    "adhd-sites": "ADHD-200, unseen sites",
    "balance": "Balance scale",
}
"""In the order in which they are shown."""
_TASKS = {"cov": "covariance", "ker-rp": "Ker-RP", "ker-rp-literal": "Ker-RP as worded"}


class Evidence:
    """The measurements of a run, and the names under which they are shown."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.outcomes = index_outcomes(results)
        self.findings = judge(results, self.outcomes)
        self.comparison = compare(results)
        self.public = {
            name: self.outcomes[name]
            for name in _EXPERIMENTS
            if name in self.outcomes and self.outcomes[name].experiment.choice is None
        }
        """The experiments of ``paper`` and ``full``: not the demo, nor a user's own."""

    def method(self, name: str) -> str:
        """The title of a method."""
        return self.results.titles.get(name, name)

    def run(self, run: Run, joint: str = ", ") -> str:
        """The title of a method with its classifier."""
        if run.method == run.classifier:
            return self.method(run.method)
        return f"{self.method(run.method)}{joint}{classifier_title(run.classifier)}"

    def experiment(self, name: str, task: str | None = None) -> str:
        """The title of an experiment, and of the task where it has several."""
        own = name in self.outcomes and self.outcomes[name].experiment.choice is not None
        title = name if own else (_EXPERIMENTS | {"demo": "Demo"}).get(name, name)
        if task is None or len(self.outcomes[name].tasks) == 1:
            return title
        return f"{title} ({_TASKS.get(task, task)})"

    def heading(self, name: str, task: str | None) -> str:
        """The same, with the measure where that is not plain accuracy."""
        balanced = main_measure(self.outcomes[name], task) != "accuracy"
        return self.experiment(name, task) + " (balanced accuracy)" * balanced

    def gain_note(self, name: str) -> str:
        """What an experiment's gains are measured from."""
        if (baseline := self.outcomes[name].baseline()) is None:
            return ""
        return (
            f"A gain is over no learning ({self.method(baseline.method)} distance) with the same classifier."
        )

    def row_title(self, name: str, run: Run) -> Cell:
        """A run's title, with the baseline's classifier where that is not its own."""
        baseline = self.outcomes[name].baseline(run.classifier)
        if baseline is None or baseline.classifier == run.classifier:
            return Cell(self.run(run))
        return Cell(self.run(run), f"gain is over {classifier_title(baseline.classifier)}")

    def views(self, method: str, public: bool = True) -> list[tuple[str, str | None]]:
        """Each experiment and task on which a method ran."""
        return [
            (name, task)
            for name, outcomes in (self.public if public else self.outcomes).items()
            for task in outcomes.views
            if any(outcomes.n_rows(run, task) for run in outcomes.runs if run.method == method)
        ]

    def fits(self, name: str, method: str, task: str | None = None, variant: str = "default") -> list[Fit]:
        """The fits of one method."""
        fits = self.results.experiments[name].fits
        return [
            fit for fit in fits if (fit.method, fit.variant) == (method, variant) and task in (None, fit.task)
        ]


def main_measure(outcomes: Outcomes, task: str | None) -> str:
    """Balanced accuracy for ADHD and for a user's unequal classes, where accuracy rewards the majority."""
    experiment, sizes = outcomes.experiment, outcomes.class_sizes(task)
    unequal = experiment.choice is not None and sizes.max() > 1.5 * sizes.min()
    return "balanced_accuracy" if unequal or is_adhd(outcomes) else "accuracy"


def is_adhd(outcomes: Outcomes) -> bool:
    """Whether the groups are scanning sites, which predict the diagnosis by themselves."""
    return outcomes.experiment.choice is None and outcomes.experiment.dataset.startswith("adhd")


def main_runs(outcomes: Outcomes, task: str | None) -> list[Run]:
    """The default variant of each method, baseline first, with one k for k-NN: 3 for retrieval, else 1."""
    runs = [run for run in outcomes.runs if run.variant == "default" and outcomes.n_rows(run, task)]
    wanted = "knn3" if any(outcomes.n_rows(run, task, "precision_at_5") for run in runs) else "knn1"
    neighbours: dict[str, Run] = {}
    for run in sorted(runs, key=lambda run: (run.classifier != wanted, len(run.classifier), run.classifier)):
        if is_knn(run):
            neighbours.setdefault(run.method, run)
    methods, baseline = list(dict.fromkeys(run.method for run in runs)), outcomes.baseline()
    return sorted(
        (run for run in runs if not is_knn(run) or run in neighbours.values()),
        key=lambda run: (baseline is None or run.method != baseline.method, methods.index(run.method)),
    )


def is_knn(run: Run) -> bool:
    """Whether it classifies by nearest neighbours."""
    return re.fullmatch(r"knn\d+", run.classifier) is not None
