"""The scores and paired gains of one experiment, each with its interval, to be looked up."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.evaluation.candidates import NEAREST, UNVARIED, Candidate, perturbation_of
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.scoring.scorers import SCORERS

MAJORITY = Candidate("", "majority")
"""The best guess that ignores the sample. Its score is the chance level."""
GROUP_MAJORITY = Candidate("", "group_majority")
"""The best guess that knows only the sample's group."""


@dataclass(frozen=True)
class Score:
    """A score over all the splits; or a gain, which is positive where the first score is the better."""

    estimate: Estimate
    unit: str
    """What was resampled: pair, split, group or sample."""
    n_units: int
    parts: dict[str, float]
    """The figure on each pair of classes, or on each split."""
    n_rows: int
    partial: bool
    """Whether it rests on fewer splits or test samples than the experiment has."""
    is_share: bool = True
    """Whether it is a fraction, and not in the targets' unit."""
    perturbed: tuple[float, ...] = ()
    """The same figure from each of the method's perturbed variants."""

    @property
    def draws(self) -> Array:
        """The figure itself, and those under perturbation."""
        return np.array([self.estimate.value, *self.perturbed])

    @property
    def values(self) -> Array:
        """Those of ``parts``."""
        return np.array(list(self.parts.values()))

    @property
    def is_mean_of_parts(self) -> bool:
        return self.unit in ("pair", "split")


class ScoreKey(NamedTuple):
    """The score of ``candidate``, less that of ``over`` if given, on the test rows of ``on`` if given."""

    candidate: Candidate
    task: str | None
    measure: str
    over: Candidate | None = None
    on: Candidate | None = None


@dataclass
class Scoreboard:
    """A ``task`` of None means the mean over all tasks, and a ``measure`` of None the experiment's own.

    What did not run has the score None. To ask for a score that was never computed raises ``KeyError``.
    """

    measure: str
    tasks: list[str]
    is_pairs: bool
    """Whether the tasks are pairs of classes, as opposed to representations of the same samples."""
    splits: list[str]
    seeds: list[str]
    n_samples: int
    n_classes: int
    has_groups: bool
    candidates: list[Candidate]
    baselines: list[Candidate]
    """The candidates without learning, from which gains are measured."""
    n_neighbors: dict[str, int]
    """For each nearest-neighbour classifier, how many vote."""
    scores: dict[ScoreKey, Score | None]

    @property
    def reported_tasks(self) -> list[str | None]:
        """Each representation by itself, or all pairs of classes together."""
        return [None] if self.is_pairs else list(self.tasks)

    def score(
        self,
        candidate: Candidate | None,
        task: str | None,
        measure: str | None = None,
        on: Candidate | None = None,
    ) -> Score | None:
        """A candidate's score, on just the test rows of the candidate ``on`` if given."""
        return self._find(ScoreKey(candidate, task, measure or self.measure, on=on)) if candidate else None

    def gain(
        self,
        candidate: Candidate,
        over: Candidate | None,
        task: str | None,
        measure: str | None = None,
        on: Candidate | None = None,
    ) -> Score | None:
        """The score of ``candidate`` less that of ``over``, on just the test rows that both have."""
        return self._find(ScoreKey(candidate, task, measure or self.measure, over, on)) if over else None

    def perturbed_variants(self, method: str) -> list[str]:
        variants = (one.variant for one in self.candidates if one.method == method)
        return [variant for variant in dict.fromkeys(variants) if perturbation_of(variant)]

    def in_variant(self, candidate: Candidate, variant: str) -> Candidate:
        """The candidate in that variant, if it ran so; else as it is."""
        other = candidate._replace(variant=variant)
        return other if other in self.candidates else candidate

    def baseline(self, classifier: str = NEAREST) -> Candidate | None:
        """No learning with the same classifier, or else with the nearest neighbour, or else with any."""
        return closest(self.baselines, classifier)

    def main_candidates(self, task: str | None, variant: str = UNVARIED) -> list[Candidate]:
        """Each method in one variant, baseline first, with one k for k-NN: 3 for retrieval, else 1."""
        candidates = [one for one in self.candidates if one.variant == variant and self.score(one, task)]
        wanted = 3 if any(self.score(one, task, "precision_at_5") for one in candidates) else 1
        voters = {one: k for one in candidates if (k := self.n_neighbors.get(one.classifier))}
        shown: dict[str, Candidate] = {}
        for one in sorted(voters, key=lambda one: (voters[one] != wanted, voters[one])):
            shown.setdefault(one.method, one)
        methods, baseline = list(dict.fromkeys(one.method for one in candidates)), self.baseline()
        return sorted(
            (one for one in candidates if one not in voters or one in shown.values()),
            key=lambda one: (baseline is None or one.method != baseline.method, methods.index(one.method)),
        )

    def ranked(self, task: str | None, variant: str = UNVARIED) -> dict[Candidate, Score]:
        """The scores of the main candidates, best first; those on part of the test samples come last."""
        candidates = self.main_candidates(task, variant)
        scores = [(one, score) for one in candidates if (score := self.score(one, task))]
        sign = 1 if SCORERS[self.measure].lower_is_better else -1
        return dict(sorted(scores, key=lambda item: (item[1].partial, sign * item[1].estimate.value)))

    def _find(self, key: ScoreKey) -> Score | None:
        known = [None, MAJORITY, GROUP_MAJORITY, *self.candidates]
        if key.task not in (None, *self.tasks) or any(
            one not in known for one in (key.candidate, key.over, key.on)
        ):
            return None
        return self._stored(key._replace(task=self.tasks[0]) if len(self.tasks) == 1 else key)

    def _stored(self, key: ScoreKey) -> Score | None:
        return self.scores[key]


def closest(candidates: list[Candidate], classifier: str) -> Candidate | None:
    """The first with that classifier, or else with the nearest neighbour, or else the first."""
    return min(
        candidates, key=lambda one: (one.classifier != classifier, one.classifier != NEAREST), default=None
    )
