"""A run with its outcomes indexed: what every section of the report reads."""

from collections import Counter
from functools import cached_property

from eigenmetric.evaluation.candidates import UNVARIED, Candidate, ClassifierInfo, MethodInfo
from eigenmetric.evaluation.problems import Problem
from eigenmetric.evaluation.results import Fit, Results
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.estimates import WithinLevels, within_levels
from eigenmetric.evaluation.statistics.outcomes import Measurement, index_outcomes
from eigenmetric.report.assessment import Assessment
from eigenmetric.report.blocks import Cell
from eigenmetric.report.wording import joined

View = tuple[str, str | None]
"""An experiment and one of its tasks, or None for all its pairs of classes together."""


class Evidence:
    """The measurements of a run, and the names under which they are shown."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.outcomes = index_outcomes(results)
        self.answered: set[str] = set()
        """The experiments on which a section of their own gives the answer."""

    @cached_property
    def studies(self) -> dict[str, Assessment]:
        """The experiments on a user's own data."""
        return {
            name: Assessment(outcomes, next(iter(self.ranked(name, outcomes.views[0]))))
            for name, outcomes in self.outcomes.items()
            if outcomes.experiment.examination
        }

    def status(self) -> list[str]:
        """Sentences on the run as a whole, for the first screen and the terminal."""
        return []

    def method(self, name: str) -> str:
        """The title of a method."""
        return self.results.methods.get(name, MethodInfo(name)).title

    def learns_metric(self, method: str) -> bool:
        return self.results.methods.get(method, MethodInfo(method)).learns_metric

    def classifier(self, name: str) -> str:
        """The title of a classifier."""
        return self.results.classifiers.get(name, ClassifierInfo(name)).title

    def neighbours(self, classifier: str) -> int | None:
        """How many vote, if it classifies by nearest neighbours."""
        return self.results.classifiers.get(classifier, ClassifierInfo(classifier)).n_neighbors

    def title(self, candidate: Candidate, joint: str = ", ") -> str:
        """The title of a method with its classifier."""
        if candidate.method == candidate.classifier:
            return self.method(candidate.method)
        return f"{self.method(candidate.method)}{joint}{self.classifier(candidate.classifier)}"

    def place(self, name: str, task: str | None = None) -> str:
        """An experiment as a sentence names it, with the task where it has several."""
        titles = self.results.config.get("titles", {})
        known = self.results.experiments.get(name)
        title = known.info.title if known else titles.get(name, name)
        if task is None or len(self.outcomes[name].tasks) == 1:
            return title
        return f"{title} ({titles.get(task, task)})"

    def experiment(self, name: str, task: str | None = None) -> str:
        """The same, as a title."""
        place = self.place(name, task)
        return place.replace("the ", "The ", 1) if place.startswith("the ") else place

    def measure(self, name: str) -> str:
        """The measure by which an experiment is shown."""
        return self.results.experiments[name].measure

    def problem(self, name: str) -> Problem:
        return self.results.experiments[name].design.problem

    def unit(self, name: str) -> str:
        """That of an experiment's scores, for a caption."""
        return "in per cent" if SCORERS[self.measure(name)].is_share else "in the labels' unit"

    def gain_unit(self, name: str) -> str:
        return "in points" if SCORERS[self.measure(name)].is_share else "as the fall in that error"

    def axis(self, name: str) -> str:
        """The title of an axis of scores."""
        measure = SCORERS[self.measure(name)]
        return measure.title.capitalize() + (", %" if measure.is_share else "")

    def ranked(self, name: str, task: str | None, variant: str = UNVARIED) -> dict[Candidate, Measurement]:
        """The scores of the main candidates, best first; those on part of the test samples come last."""
        measure = self.measure(name)
        scores = {
            candidate: found
            for candidate in self.main_candidates(name, task, variant)
            if (found := self.outcomes[name].score(candidate, task, measure))
        }
        sign = 1 if SCORERS[measure].lower_is_better else -1
        return dict(sorted(scores.items(), key=lambda item: (item[1].partial, sign * item[1].estimate.value)))

    def heading(self, name: str, task: str | None) -> str:
        """The title of an experiment, with the measure where that is not plain accuracy."""
        if self.measure(name) == "accuracy":
            return self.experiment(name, task)
        return f"{self.experiment(name, task)} ({SCORERS[self.measure(name)].title})"

    def file_name(self, stem: str, name: str, task: str | None) -> str:
        """The name of a table or figure that an experiment has for each of its views."""
        return stem if len(self.outcomes[name].views) == 1 else f"{stem}-{task}"

    def gain_note(self, name: str) -> str:
        """What an experiment's gains are measured from."""
        if (baseline := self.outcomes[name].baseline()) is None:
            return ""
        if self.results.experiments[name].info.sole_baseline:
            return f"Every gain is over one baseline: {self.title(baseline, joint=' with ')}."
        return (
            f"A gain is over no learning ({self.method(baseline.method)} distance) with the same classifier."
        )

    def row_title(self, name: str, task: str | None, candidate: Candidate) -> Cell:
        """A candidate's title, with what qualifies its figures."""
        remarks = [self.edge_note(name, task, candidate)]
        baseline = self.outcomes[name].baseline(candidate.classifier)
        if self.results.experiments[name].info.sole_baseline:
            remarks.append("the baseline" if candidate == baseline else "")
        elif baseline and baseline.classifier != candidate.classifier:
            remarks.append(f"gain is over {self.classifier(baseline.classifier)}")
        return Cell(self.title(candidate), "; ".join(filter(None, remarks)))

    def edge_note(self, name: str, task: str | None, candidate: Candidate) -> str:
        """Says so if most of a candidate's searches ended at one edge of their range. Else empty."""
        fits = self.fits(name, candidate.method, task, candidate.variant)
        counts = Counter(
            edge
            for fit in fits
            for account in (*fit.steps.values(), fit.classifiers.get(candidate.classifier, {}))
            for edge in account.get("edges", [])
        )
        usual = [edge for edge, count in counts.items() if count > len(fits) / 2]
        return f"search ends at its {joined(usual)}" if usual else ""

    def within_sites(self, name: str, task: str | None, candidate: Candidate) -> WithinLevels | None:
        """The score that owes nothing to telling the sites apart. None for data without sites."""
        experiment = self.results.experiments[name]
        if not experiment.design.groups_are_sites:
            return None
        table = experiment.predictions
        own = table[(table[["task", *Candidate._fields]] == [task, *candidate]).all(axis=1)]
        return within_levels(own, own["group"].to_numpy(object), own["sample"].to_numpy(object))

    def views(self) -> list[View]:
        return [(name, task) for name, outcomes in self.outcomes.items() for task in outcomes.views]

    def main_candidates(self, name: str, task: str | None, variant: str = UNVARIED) -> list[Candidate]:
        """Each method in one variant, baseline first, with one k for k-NN: 3 for retrieval, else 1."""
        outcomes = self.outcomes[name]
        candidates = [
            one for one in outcomes.candidates if one.variant == variant and outcomes.n_rows(one, task)
        ]
        wanted = 3 if any(outcomes.n_rows(one, task, "precision_at_5") for one in candidates) else 1
        voters = {one: k for one in candidates if (k := self.neighbours(one.classifier))}
        shown: dict[str, Candidate] = {}
        for one in sorted(voters, key=lambda one: (voters[one] != wanted, voters[one])):
            shown.setdefault(one.method, one)
        methods, baseline = list(dict.fromkeys(one.method for one in candidates)), outcomes.baseline()
        return sorted(
            (one for one in candidates if one not in voters or one in shown.values()),
            key=lambda one: (baseline is None or one.method != baseline.method, methods.index(one.method)),
        )

    def fits(self, name: str, method: str, task: str | None = None, variant: str = UNVARIED) -> list[Fit]:
        """The fits of one method."""
        fits = self.results.experiments[name].fits
        return [
            fit for fit in fits if (fit.method, fit.variant) == (method, variant) and task in (None, fit.task)
        ]
