"""The design of a study, which is derived from its table alone.

Outer folds, inner folds, shuffles and intervals all ask this one object, so that they cannot disagree.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.evaluation.design.alignment import Alignment, choose_alignment
from eigenmetric.evaluation.design.covariates import covariate_table, to_remove
from eigenmetric.evaluation.design.domains import domains_of
from eigenmetric.evaluation.design.permutations import Exchangeability, exchangeability_of
from eigenmetric.evaluation.design.protocol import BY_GROUP, BY_SUBJECT, OWN_MODELS, REPEATED, Protocol
from eigenmetric.evaluation.design.splits import make_splits, resolve
from eigenmetric.evaluation.design.subject_splits import blocks, subject_splits, uses_given_split
from eigenmetric.evaluation.problems import Problem, problem_of
from eigenmetric.study import Study

_INNER_FOLDS, _MOST_DRAWS = 3, 10


@dataclass(frozen=True)
class Design:
    """Which samples belong together, what a fold holds out, what may be shuffled, and what is held fixed."""

    study: Study
    """Its table, without the samples."""
    protocol: Protocol
    """Never of the kind "auto"."""
    removed: dict[str, bool] = field(default_factory=dict)
    """The covariates that every method removes, and whether each holds measurements."""

    @property
    def problem(self) -> Problem:
        return problem_of(self.study.labels)

    @property
    def strata(self) -> Array:
        """The classes that every fold should hold alike. For numbers, these are their ranges."""
        return self.problem.strata(self.study.labels)

    def take(self, rows: Array) -> "Design":
        """The design of the samples at ``rows``."""
        return replace(self, study=self.study.take(rows))

    def splits(self, random: np.random.Generator) -> tuple[dict[str, list[Fold]], list[str]]:
        """The outer folds by the name of their split, and notes on any subject that cannot be scored.

        A split has several folds where they are scored as one.
        """
        return self._splits(self.strata, random)

    def selection_folds(
        self, splits: Mapping[str, list[Fold]], random: np.random.Generator
    ) -> list[Fold] | None:
        """Inner folds of a given training part, which choose the saved model. None if none is given."""
        strata = self.strata
        if self.protocol.kind in BY_SUBJECT and uses_given_split(self.study, self.protocol):
            inner = [
                fold for ((train, _),) in splits.values() for fold in blocks(train, strata, _INNER_FOLDS)
            ]
            return [fold for fold in inner if len(np.unique(strata[fold[0]])) > 1]
        if self.protocol.kind != "given":
            return None
        ((train, _),) = splits["0"]
        training = self.study.with_columns(label=strata).take(train)
        for kind in ("group-folds", "folds") if self.protocol.tune_by_group else ("folds",):
            protocol = self.protocol.model_copy(update={"kind": kind, "n_splits": _INNER_FOLDS})
            with suppress(InputError):
                return [(train[a], train[b]) for a, b in make_splits(training, protocol, random)]
        return []

    @property
    def inner_groups(self) -> Array | None:
        """What an estimator holds out whole, when it searches its settings inside a training part."""
        return self.study.groups if self.protocol.tune_by_group else None

    def alignment(self, folds: Sequence[Fold]) -> Alignment:
        """The domains by which these folds are aligned, and whether that is safe."""
        trained_on = np.zeros(len(self.study), dtype=bool)
        for train, _ in folds:
            trained_on[train] = True
        alignment = choose_alignment(self.study, trained_on)
        domains = domains_of(self.study, alignment.columns)
        # A fold that lies within one domain has nothing to be aligned with.
        if domains is not None and all(len(set(domains[np.concatenate(fold)])) == 1 for fold in folds):
            return Alignment(alignment.columns)
        return alignment

    def fit_params(self, alignment: Alignment) -> dict[str, Array]:
        """What estimators may ask for about each sample, by the name of their argument."""
        columns = {
            "groups": self.inner_groups,
            "domains": domains_of(self.study, alignment.columns),
            "covariates": covariate_table(self.study, self.removed) if self.removed else None,
        }
        return {name: cells for name, cells in columns.items() if cells is not None}

    def exchangeability(self, held_fixed: Mapping[str, Array] = {}) -> Exchangeability:
        """Which labels may be shuffled, while each of the covariates ``held_fixed`` stays as it is."""
        found = exchangeability_of(self.study)
        for name, column in held_fixed.items():
            found = found.within(name, column)
        return found

    def null_folds(self, exchangeability: Exchangeability, random: np.random.Generator) -> list[Fold] | None:
        """Folds for a permutation test, or None if the samples are too few.

        The run's own folds are balanced for the true labels, which would favour those over the shuffles.
        So these are balanced for one shuffle.
        """
        design = self
        if self.protocol.kind == "leave-one-out":
            design = replace(
                self, protocol=self.protocol.model_copy(update={"kind": "folds", "n_splits": 10})
            )
        _, shuffles = exchangeability.shuffles(_MOST_DRAWS, random)
        for shuffle in shuffles:
            labels = exchangeability.of_units(self.study.labels)[shuffle][exchangeability.units]
            with suppress(InputError):
                splits, _ = design._splits(self.problem.strata(labels), random)
                return [fold for folds in splits.values() for fold in folds]
        return None

    @property
    def groups_are_sites(self) -> bool:
        """Whether the groups are places, which can predict the label by themselves."""
        groups, sites = self.study.groups, self.study.sites
        return groups is not None and sites is not None and np.array_equal(groups, sites)

    @property
    def groups_are_independent(self) -> bool:
        """Whether an interval must count groups, and not samples, as its independent units."""
        study = self.study
        if self.protocol.kind == "given" and self.groups_are_sites and study.subjects is not None:
            # Where the same sites are trained and tested on, each subject's one sample is the unit.
            sides = [set(study.groups[study.split == side]) for side in ("train", "test")]  # type: ignore[index]
            return not (sides[0] & sides[1] and len(set(study.subjects)) == len(study))
        return self.protocol.kind in BY_GROUP

    @property
    def retests_samples(self) -> bool:
        """Whether several splits test the same sample."""
        return self.protocol.kind in REPEATED

    @property
    def has_own_models(self) -> bool:
        """Whether each group is scored by a model that was trained on it alone."""
        return self.protocol.kind in OWN_MODELS and self.study.groups is not None

    def _splits(self, strata: Array, random: np.random.Generator) -> tuple[dict[str, list[Fold]], list[str]]:
        study, protocol = self.study.with_columns(label=strata), self.protocol
        if protocol.kind in BY_SUBJECT:
            return subject_splits(study, protocol)
        folds = make_splits(study, protocol, random)
        if protocol.kind == "leave-one-out":
            return {"leave-one-out": folds}, []
        return {"pooled": folds} if protocol.pooled else {str(i): [fold] for i, fold in enumerate(folds)}, []


def design_of(study: Study, protocol: Protocol, remove: Sequence[str] = ()) -> Design:
    """The design of a study under the config's ``protocol``. ``remove`` names covariates."""
    return Design(study.table_only(), resolve(protocol, study), to_remove(remove, study))
