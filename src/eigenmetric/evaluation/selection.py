"""The choice of the model to save, among the candidates of a run."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.patterns import Pattern
from eigenmetric.evaluation.planes import Planes
from eigenmetric.evaluation.predictions import Predictions, answer_table
from eigenmetric.evaluation.reliability import Reliability
from eigenmetric.evaluation.scoring.scorers import Scorer


@dataclass(frozen=True)
class Ranking:
    """Candidates with their scores, best first; of equals, the earlier."""

    scores: dict[Candidate, float]
    n_shared: int
    """On how many predictions each was scored."""
    n_most: int
    """The most predictions that any has."""


@dataclass(frozen=True)
class Selection:
    """Which candidate was saved, and why."""

    saved: Candidate
    reason: str
    passed_over: list[Candidate] = field(default_factory=list)
    """Those that ranked higher, but need pickle or keep training samples."""
    aligned: Candidate | None = None
    """The second model of the file, if alignment scored higher still."""
    on_test_parts: bool = True
    """False if it was chosen inside a given training part."""
    planes: Planes | None = None
    reliability: Reliability | None = None
    patterns: list[Pattern] = field(default_factory=list)
    found: str = ""
    """What the saved model says that it rests on."""
    training_limit: int | None = None
    """The size of the draw on which it was fitted, unless it had all the samples."""


def rank(predictions: list[Predictions], labels: Array, scorer: Scorer) -> Ranking:
    """Score every candidate on just the splits and samples that all of them were tested on."""
    parts: dict[Candidate, list[tuple[Predictions, Array]]] = defaultdict(list)
    draws: dict[tuple[int, str], int] = {}
    for one in predictions:
        # One number for each sample in each split under each seed.
        cases = draws.setdefault((one.seed, one.split), len(draws)) * len(labels) + one.answers.rows
        for classifier in one.answers.predicted:
            parts[Candidate(one.method, classifier, one.variant)].append((one, cases))
    tested = {candidate: np.concatenate([cases for _, cases in own]) for candidate, own in parts.items()}
    if not tested:
        return Ranking({}, 0, 0)
    shared, scores = reduce(np.intersect1d, tested.values(), next(iter(tested.values()))), {}
    for candidate, own in parts.items():
        table = pd.concat(
            answer_table(one.answers, candidate.classifier, one.classes, {"label": labels}) for one, _ in own
        )
        scores[candidate] = float(scorer.function(table[np.isin(tested[candidate], shared)]))
    best_first = sorted(scores, key=lambda one: round(scores[one], 12), reverse=not scorer.lower_is_better)
    most = max(map(len, tested.values()))
    return Ranking({candidate: scores[candidate] for candidate in best_first}, len(shared), most)
