"""The choice of the model to save, among the candidates of a run."""

from collections import defaultdict
from dataclasses import dataclass, field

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


def rank(predictions: list[Predictions], labels: Array, scorer: Scorer) -> Ranking:
    """Score every candidate on just the splits and samples that all of them were tested on."""
    parts: dict[Candidate, list[pd.DataFrame]] = defaultdict(list)
    for one in predictions:
        for classifier in one.answers.predicted:
            rows = answer_table(one.answers, classifier, one.classes, {"label": labels})
            rows.index = [(one.seed, one.split, row) for row in one.answers.rows.tolist()]
            parts[Candidate(one.method, classifier, one.variant)].append(rows)
    tables = {candidate: pd.concat(frames) for candidate, frames in parts.items()}
    if not tables:
        return Ranking({}, 0, 0)
    shared = set.intersection(*(set(table.index) for table in tables.values()))
    scores = {
        candidate: float(scorer.function(table[[key in shared for key in table.index]]))
        for candidate, table in tables.items()
    }
    best_first = sorted(scores, key=lambda one: round(scores[one], 12), reverse=not scorer.lower_is_better)
    most = max(len(table) for table in tables.values())
    return Ranking({candidate: scores[candidate] for candidate in best_first}, len(shared), most)
