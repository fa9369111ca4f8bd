"""A user's study as its report reads it: the model that it leads with, and what to expect of that."""

from dataclasses import replace
from functools import cached_property

import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.measures import MEASURES
from eigenmetric.evaluation.outcomes import MAJORITY, Entrant, Measurement, Outcomes
from eigenmetric.evaluation.statistics import Estimate
from eigenmetric.inference.confounds import Suspect
from eigenmetric.inference.estimates import WithinLevels, optimism, within_levels
from eigenmetric.inference.examination import Examination
from eigenmetric.methods.variants import ALIGNED, UNVARIED


class Assessment:
    """``best`` leads where no model was saved."""

    def __init__(self, outcomes: Outcomes, best: Entrant) -> None:
        self.outcomes, self.experiment = outcomes, outcomes.experiment
        self.name, self.task = self.experiment.name, outcomes.views[0]
        self.examination: Examination = self.experiment.examination
        self.choice = self.experiment.choice or {}
        self.measure = MEASURES[self.experiment.measure]
        saved = self.choice.get("method")
        self.as_given = Entrant(saved, self.choice["classifier"]) if saved else best
        aligned = self.choice.get("aligned")
        self.lead = Entrant(aligned[0], aligned[1], ALIGNED) if aligned else self.as_given

    @property
    def chance(self) -> Measurement | None:
        """The score of the best guess that ignores the sample."""
        return self.outcomes.score(MAJORITY, self.task, self.experiment.measure, on=self.lead)

    def candidates(self, saved: Entrant) -> list[Entrant]:
        """Those among which the test parts picked ``saved``. Just itself, if they had no say."""
        if not self.choice.get("on_test_parts", True):
            return [saved]
        unsaved = {method for method, _ in self.choice.get("passed_over", [])}
        return [
            one
            for one in self.outcomes.entrants
            if one.variant in (UNVARIED, saved.variant) and (one == saved or one.method not in unsaved)
        ]

    def scored(self, saved: Entrant) -> Measurement:
        found = self.outcomes.score(saved, self.task, self.experiment.measure)
        assert found is not None
        return found

    def expected(self, saved: Entrant) -> Measurement:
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
        chosen = (table[list(Entrant._fields)] == list(self.lead)).all(axis=1)
        return table[chosen & (table["task"] == self.task if self.task else True)].reset_index(drop=True)

    @property
    def units(self) -> Array:
        """The independent unit of each of the ``rows``."""
        return self.rows[self.outcomes.unit_column].to_numpy(object)

    def levels(self, suspect: Suspect) -> Array:
        """The level of each of the ``rows``."""
        return suspect.levels[pd.Index(self.examination.ids).get_indexer(self.rows["sample"])]

    def within(self, suspect: Suspect) -> WithinLevels | None:
        """The lead's score among samples that this covariate cannot tell apart."""
        return within_levels(self.rows, self.levels(suspect), self.units)
