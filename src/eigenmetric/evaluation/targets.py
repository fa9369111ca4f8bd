"""The project's own targets, met or missed. No paper claims them, so they stay out of ``claims.csv``."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from eigenmetric.evaluation.claims import in_points
from eigenmetric.evaluation.outcomes import GROUP_MAJORITY, Outcomes, Run
from eigenmetric.evaluation.statistics import Estimate, bootstrap

KNN, SVM = Run("auto", "knn1"), Run("auto", "svm")
PLAIN_KNN, PLAIN_SVM = Run("log-euclidean", "knn1"), Run("log-euclidean", "svm")
CURVED, FLAT, TANGENT = Run("ck-lmnn", "knn3"), Run("lmnn", "knn3"), Run("tangent", "logistic")
BALANCED = "balanced_accuracy"
MAIN_TASKS = {"msr": "ker-rp", "msr-subjects": "ker-rp"}


@dataclass(frozen=True)
class Target:
    """A score of ``run``, or its gain on ``over``, that should reach ``least`` per cent or points."""

    experiment: str
    run: Run
    over: Run | None
    least: float = 0.0
    test: Literal["mean", "median", "worst", "no worse", "above"] = "mean"
    """The first three compare that figure with ``least``. "no worse" asks that the interval reach ``least``,
    and "above" that it lie wholly above."""
    measure: str = "accuracy"
    stretch: bool = False
    """A further aim, beyond the target proper."""


@dataclass(frozen=True)
class Attainment:
    """A target, and how the run did on one task."""

    target: Target
    task: str | None
    measured: Estimate
    met: bool
    partial: bool


TARGETS = [
    Target("brodatz-all", KNN, PLAIN_KNN, 5),
    Target("brodatz-all", KNN, PLAIN_KNN, 10, stretch=True),
    Target("brodatz-all", SVM, PLAIN_SVM, 2),
    Target("brodatz-all", SVM, PLAIN_SVM, 5, stretch=True),
    Target("brodatz-pairs-cv", KNN, PLAIN_KNN, 12),
    Target("brodatz-pairs-cv", KNN, PLAIN_KNN, 4, "median"),
    Target("brodatz-pairs-cv", KNN, PLAIN_KNN, -4, "worst"),
    Target("brodatz-pairs-cv", KNN, PLAIN_KNN, 9, "median", stretch=True),
    Target("msr-subjects", KNN, PLAIN_KNN, 2),
    Target("msr-subjects", KNN, PLAIN_KNN, 5, stretch=True),
    Target("msr", KNN, PLAIN_KNN, test="no worse"),
    Target("msr", SVM, PLAIN_SVM, test="no worse"),
    Target("msr", KNN, None, 92.7, stretch=True),
    Target("msr", SVM, None, 97.3, stretch=True),
    Target("hdm05-actors", KNN, PLAIN_KNN, test="no worse"),
    Target("hdm05-actors", KNN, PLAIN_KNN, 8, stretch=True),
    *(
        Target(experiment, run, over, test="no worse", measure=BALANCED)
        for experiment in ("adhd", "adhd-sites")
        for run, over in ((KNN, PLAIN_KNN), (SVM, PLAIN_SVM))
    ),
    *(Target("adhd", run, GROUP_MAJORITY, 0, "above", BALANCED, stretch=True) for run in (KNN, SVM)),
    *(Target("adhd-sites", run, None, 50, "above", BALANCED, stretch=True) for run in (KNN, SVM)),
    Target("osr", CURVED, None, 75),
    Target("osr", CURVED, FLAT, 1.5, measure="precision_at_5"),
    Target("pubfig", CURVED, None, 78),
    Target("balance", CURVED, FLAT, 3),
]


def attainments(outcomes: dict[str, Outcomes]) -> list[Attainment]:
    """Every target that the run can measure. A user's own data has none."""
    public = {name: found for name, found in outcomes.items() if found.experiment.choice is None}
    targets = [target for target in TARGETS if target.experiment in public]
    for name, found in public.items():
        if best := found.best_validated("auto"):
            # "Match or beat" is held to the measured gain: a wide interval would let any loss pass.
            target = Target(name, best, TANGENT)
            targets.append(replace(target, measure=BALANCED) if name.startswith("adhd") else target)
    return [attained for target in targets for attained in _attain(target, public[target.experiment])]


def _attain(target: Target, outcomes: Outcomes) -> Iterator[Attainment]:
    for task in [MAIN_TASKS[target.experiment]] if target.experiment in MAIN_TASKS else outcomes.views:
        if target.over is None:
            found = outcomes.score(target.run, task, target.measure)
        else:
            found = outcomes.gain(target.run, target.over, task, target.measure)
        if found is None:
            continue
        measured, parts = in_points(found.estimate), 100 * found.scores
        if target.test == "median":
            measured = replace(bootstrap(parts, np.median), value=float(np.median(parts)))
        elif target.test == "worst":
            measured = Estimate(float(parts.min()))
        if target.test == "above":
            met = measured.low > target.least
        else:
            met = (measured.high if target.test == "no worse" else measured.value) >= target.least - 1e-9
        yield Attainment(target, task, measured, bool(met), found.partial)
