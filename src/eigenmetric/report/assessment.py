"""A user's study as its report reads it: the model that it leads with, and what to expect of that."""

from dataclasses import replace
from functools import cached_property

import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.candidates import UNVARIED, Candidate
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.confounds import CovariateCheck
from eigenmetric.evaluation.statistics.estimates import WithinLevels, optimism, within_levels
from eigenmetric.evaluation.statistics.intervals import Estimate
from eigenmetric.evaluation.statistics.outcomes import MAJORITY, Measurement, Outcomes


class Assessment:
    """``best`` leads where no model was saved."""

    def __init__(self, outcomes: Outcomes, best: Candidate) -> None:
        self.outcomes, self.experiment = outcomes, outcomes.experiment
        self.name, self.task = self.experiment.name, outcomes.views[0]
        assert self.experiment.examination is not None
        self.examination, self.selection = self.experiment.examination, self.experiment.selection
        self.measure = SCORERS[self.experiment.measure]
        self.as_given = self.selection.saved if self.selection else best
        self.lead = (self.selection and self.selection.aligned) or self.as_given
        self.on_test_parts = self.selection is None or self.selection.on_test_parts
        self.passed_over = self.selection.passed_over if self.selection else []

    @property
    def chance(self) -> Measurement | None:
        """The score of the best guess that ignores the sample."""
        return self.outcomes.score(MAJORITY, self.task, self.experiment.measure, on=self.lead)

    def candidates(self, saved: Candidate) -> list[Candidate]:
        """Those among which the test parts picked ``saved``. Just itself, if they had no say."""
        if not self.on_test_parts:
            return [saved]
        unsaved = {one.method for one in self.passed_over}
        return [
            one
            for one in self.outcomes.candidates
            if one.variant in (UNVARIED, saved.variant) and (one == saved or one.method not in unsaved)
        ]

    def scored(self, saved: Candidate) -> Measurement:
        found = self.outcomes.score(saved, self.task, self.experiment.measure)
        assert found is not None
        return found

    def expected(self, saved: Candidate) -> Measurement:
        """Its score and interval, less what it gained by being picked."""
        found, candidates = self.scored(saved), self.candidates(saved)
        values, strata, units = self.outcomes.side_by_side(candidates, self.task)
        if len(candidates) < 2 or not len(units):
            return found
        sign = -1 if self.measure.lower_is_better else 1
        shift = sign * optimism(sign * values, strata, units, candidates.index(saved))
        ends = found.estimate.value, found.estimate.low, found.estimate.high
        return replace(found, estimate=Estimate(*(max(end - shift, 0.0) for end in ends)))

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The held-out predictions of the lead."""
        table = self.experiment.predictions
        chosen = (table[list(Candidate._fields)] == list(self.lead)).all(axis=1)
        return table[chosen & (table["task"] == self.task if self.task else True)].reset_index(drop=True)

    @property
    def units(self) -> Array:
        """The independent unit of each of the ``rows``."""
        return self.rows[self.outcomes.unit_column].to_numpy(object)

    def levels(self, check: CovariateCheck) -> Array:
        """The level of each of the ``rows``."""
        return check.levels[pd.Index(self.examination.ids).get_indexer(self.rows["sample"])]

    def within(self, check: CovariateCheck) -> WithinLevels | None:
        """The lead's score among samples that this covariate cannot tell apart."""
        return within_levels(self.rows, self.levels(check), self.units)
