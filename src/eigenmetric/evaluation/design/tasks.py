"""The tasks of an experiment, each with the folds that its design gave."""

from dataclasses import dataclass, field

from eigenmetric.arrays import Array
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.evaluation.design.alignment import Alignment
from eigenmetric.evaluation.design.design import Design

SELECTION = "\tselection"
"""The split, inside the training part of a given one, on which a model is chosen. It is never reported.

Other splits can bear the names of subjects, and no name starts with a tab.
"""


@dataclass(frozen=True)
class Task:
    """What is learned and scored as one: all the samples, or those of a pair of classes."""

    name: str
    rows: Array
    """Its samples, as indices into the study."""
    splits: dict[str, list[Fold]]
    """Training and test indices into ``rows``."""
    alignment: Alignment
    notes: list[str] = field(default_factory=list)

    @property
    def reported_folds(self) -> list[Fold]:
        """Of all the splits that are scored, as indices into the study."""
        folds = [fold for split, of_split in self.splits.items() if split != SELECTION for fold in of_split]
        return [(self.rows[train], self.rows[test]) for train, test in folds]


@dataclass(frozen=True)
class Splits:
    """The tasks of one experiment, for one representation of its samples and one seed."""

    experiment: str
    representation: str
    seed: int
    design: Design
    tasks: list[Task]
