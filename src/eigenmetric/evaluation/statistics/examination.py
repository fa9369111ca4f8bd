"""All that is asked of a study's matrices and labels, whichever methods are compared."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.scope import Scope
from eigenmetric.evaluation.screening.anomalies import Anomalies
from eigenmetric.evaluation.statistics.chance import ChanceTest
from eigenmetric.evaluation.statistics.confounds import CovariateCheck
from eigenmetric.evaluation.statistics.connections import COLUMNS, Connections
from eigenmetric.evaluation.statistics.courses import ClassCourses

Obstacle = Literal["one class tested", "not held out", "too few units", "inseparable", "no test"]
"""Why there is no test against chance."""
ANOMALOUS = "anomalous"
"""The name under which the anomalous samples are checked against the label."""
_CHANCE_COLUMNS = ["measure", "observed", "null_mean", "p", "permutations", "scheme"]


@dataclass(frozen=True)
class Examination:
    ids: Array
    """Of the samples, in the order of each check's levels."""
    labels: Array
    scope: Scope
    unit_nouns: list[str]
    """Of what belongs together and shares a label, such as "whole blocks"."""
    n_units: int
    covariate_checks: list[CovariateCheck]
    quality: dict[str, Array]
    """Each measure of quality that the files give."""
    anomalies: Anomalies
    removed: list[str]
    """The covariates that every method removes."""
    removable: list[str]
    """Those that a run could remove: it cannot, where no training part has the levels that are tested."""
    strays: dict[str, list[str]]
    """In each column that is meant as measurements, the cells that cannot be read as numbers."""
    obstacle: Obstacle | None = None
    inseparable: list[str] = field(default_factory=list)
    """The covariates from which the label cannot be told."""
    is_evened: bool = False
    """Whether the tests leave samples out, so that the sizes of the units do not go with their labels."""
    chance: ChanceTest | None = None
    connections: Connections | None = None
    networks: Connections | None = None
    courses: list[ClassCourses] = field(default_factory=list)
    channel_networks: list[str] = field(default_factory=list)
    """The network of each channel, or an empty text."""
    centres: dict[str, list[float]] = field(default_factory=dict)
    """Where each region of the atlas lies, in millimetres."""
    positions: dict[str, list[float]] = field(default_factory=dict)
    """Where the files place the sensors, in metres."""
    notes: list[str] = field(default_factory=list)

    @property
    def confounds(self) -> list[CovariateCheck]:
        return [check for check in self.covariate_checks if check.is_confound]

    @property
    def has_gap(self) -> Array:
        """For each sample, whether it lacks the value of a confound, which then cannot be held fixed."""
        return ~np.all([np.full(len(self.ids), True), *(check.is_known for check in self.confounds)], axis=0)

    @property
    def tested_rows(self) -> Array:
        return np.flatnonzero(~(self.anomalies.is_anomalous | self.has_gap))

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

    def network_table(self) -> pd.DataFrame:
        """``networks.csv``."""
        table = self.networks.table() if self.networks else pd.DataFrame(columns=COLUMNS)
        return table.rename(columns={"channel_a": "network_a", "channel_b": "network_b"})
