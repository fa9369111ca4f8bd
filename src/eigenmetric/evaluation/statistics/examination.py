"""All that is asked of a study's matrices and labels, whichever methods are compared."""

from dataclasses import dataclass, field

import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.statistics.chance import ChanceTest
from eigenmetric.evaluation.statistics.confounds import CovariateCheck
from eigenmetric.evaluation.statistics.connections import COLUMNS, Connections
from eigenmetric.evaluation.statistics.leaks import Leaks

_CHANCE_COLUMNS = ["measure", "observed", "null_mean", "p", "permutations", "scheme"]


@dataclass(frozen=True)
class Examination:
    ids: Array
    """Of the samples, in the order of each check's levels."""
    covariate_checks: list[CovariateCheck]
    leaks: Leaks
    removed: list[str]
    """The covariates that every method removes."""
    strays: dict[str, list[str]]
    """In each column that is meant as measurements, the cells that cannot be read as numbers."""
    most_of_a_unit: int | None = None
    """How many samples the tests take of each subject or other unit, where they cannot take all."""
    chance: ChanceTest | None = None
    connections: Connections | None = None
    centres: dict[str, list[float]] = field(default_factory=dict)
    """Where each region of the atlas lies, in millimetres."""

    @property
    def confounds(self) -> list[CovariateCheck]:
        return [check for check in self.covariate_checks if check.is_confound]

    def chance_table(self) -> pd.DataFrame:
        """``chance.csv``: one row, or none if there was no test."""
        rows = [
            [test.measure, test.observed, test.shuffled.mean(), test.p_value, len(test.shuffled), test.scheme]
            for test in filter(None, [self.chance])
        ]
        return pd.DataFrame(rows, columns=_CHANCE_COLUMNS)

    def connection_table(self) -> pd.DataFrame:
        """``connections.csv``."""
        return self.connections.table() if self.connections else pd.DataFrame(columns=COLUMNS)
