"""The design of a study, which is derived from its table alone.

Outer folds, inner folds, shuffles and intervals all ask this one object, so that they cannot disagree.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.evaluation.design.alignment import Alignment, choose_alignment
from eigenmetric.evaluation.design.covariates import covariate_table, to_remove
from eigenmetric.evaluation.design.domains import domains_of
from eigenmetric.evaluation.design.nesting import codes_of, first_rows, is_mixed
from eigenmetric.evaluation.design.permutations import Exchangeability, exchangeability_of
from eigenmetric.evaluation.design.protocol import (
    BY_GROUP,
    BY_SAMPLE,
    BY_SUBJECT,
    OWN_MODELS,
    REPEATED,
    Protocol,
)
from eigenmetric.evaluation.design.scope import FEWEST_SUBJECTS, Scope, scope_of
from eigenmetric.evaluation.design.splits import make_splits, resolve
from eigenmetric.evaluation.design.subject_splits import subject_column, subject_splits, uses_given_split
from eigenmetric.evaluation.design.timing import Timeline, blocks_in, overlapping, timeline_of
from eigenmetric.evaluation.design.whole_units import sharing_a_unit, stretches, units_to_hold_out
from eigenmetric.evaluation.problems import Problem, problem_of
from eigenmetric.study import Study

_INNER_FOLDS, _MOST_DRAWS = 3, 20
_MOST_ROUNDS, _SAMPLES_IN_ALL_ROUNDS = 4, 1000
_MOST_SHARED = 0.5
"""The share of a training part that may be left out, for belonging together with test samples."""


@dataclass(frozen=True)
class Design:
    """Which samples belong together, what a fold holds out, what may be shuffled, and what is held fixed."""

    study: Study
    """Its table, without the samples."""
    protocol: Protocol
    """Never of the kind "auto"."""
    removed: dict[str, bool] = field(default_factory=dict)
    """The covariates that every method removes, and whether each holds measurements."""
    is_published: bool = False
    """Whether it follows a paper, whose folds deal out even the subjects of a site that has one label."""

    @property
    def problem(self) -> Problem:
        return problem_of(self.study.labels)

    @property
    def strata(self) -> Array:
        """The classes that every fold should hold alike. For numbers, these are their ranges."""
        return self.problem.strata(self.study.labels)

    @cached_property
    def exchangeability(self) -> Exchangeability:
        """Which samples belong together and share a label, and which labels may be shuffled."""
        if self.is_published and self.groups_are_sites:
            return exchangeability_of(self.study.with_columns(group=np.full(len(self.study), "all")))
        return exchangeability_of(self.study)

    @cached_property
    def timeline(self) -> Timeline | None:
        return timeline_of(self.study, self.exchangeability)

    def scope(self, folds: list[Fold]) -> Scope:
        """What these folds hold out, and for whom a finding on them holds."""
        return scope_of(self.study, self.exchangeability.units, folds)

    def take(self, rows: Array) -> "Design":
        """The design of the samples at ``rows``."""
        return replace(self, study=self.study.take(rows))

    def splits(self, random: np.random.Generator) -> tuple[dict[str, list[Fold]], list[str]]:
        """The outer folds by the name of their split, and notes on any subject that cannot be scored.

        A split has several folds where they are scored as one.
        """
        splits, notes = self._splits(self.strata, random)
        kept = {name: self._purged(folds, self.strata) for name, folds in splits.items()}
        before, after = (
            sum(len(train) for one in all_.values() for train, _ in one) for all_ in (splits, kept)
        )
        if after < before:
            notes.append(
                f"To prevent leakage, {1 - after / before:.1%} of the training samples are left out of their "
                "fold. Each overlaps a test sample, or belongs with one (as trials of one block do) and has "
                "the same label."
            )
        return kept, notes

    def selection_folds(
        self, splits: Mapping[str, list[Fold]], random: np.random.Generator
    ) -> list[Fold] | None:
        """Inner folds of a given training part, which choose the saved model. None if none is given."""
        strata = self.strata
        if self.protocol.kind in BY_SUBJECT and uses_given_split(self.study, self.protocol):
            inner = [
                fold
                for ((train, _),) in splits.values()
                for fold in stretches(train, strata, self.exchangeability.units, self.ranks, _INNER_FOLDS)
            ]
            return self._purged([fold for fold in inner if len(np.unique(strata[fold[0]])) > 1], strata)
        if self.protocol.kind != "given":
            return None
        ((train, _),) = splits["0"]
        training = self.take(train)
        for kind in ("group-folds", "folds") if self.protocol.tune_by_group else ("folds",):
            protocol = self.protocol.model_copy(update={"kind": kind, "n_splits": _INNER_FOLDS})
            with suppress(InputError):
                inner = replace(training, protocol=protocol)._folds(strata[train], random)
                return self._purged([(train[a], train[b]) for a, b in inner], strata)
        return []

    @property
    def inner_groups(self) -> Array | None:
        """What an estimator holds out whole, when it searches its settings inside a training part."""
        if not self.protocol.tune_by_group:
            return None
        units = units_to_hold_out(self.exchangeability.units, self.strata)
        trains_on_one_group = self.study.groups is None or self.has_own_models
        return units if trains_on_one_group and len(set(units)) < len(units) else self.study.groups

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

    def null_folds(self, exchangeability: Exchangeability, random: np.random.Generator) -> list[Fold]:
        """Folds for a permutation test. There are none if the samples are too few.

        The run's own folds are balanced for the true labels, which would favour those over the shuffles.
        So these are balanced for shuffles. A small study gets several rounds, which steadies its score.
        """
        design, rounds = self, list[list[Fold]]()
        if self.protocol.kind == "leave-one-out":
            design = replace(
                self, protocol=self.protocol.model_copy(update={"kind": "folds", "n_splits": 10})
            )
        n_rounds = np.clip(_SAMPLES_IN_ALL_ROUNDS // len(self.study), 1, _MOST_ROUNDS)
        _, shuffles = exchangeability.shuffles(_MOST_DRAWS, random)
        for shuffle in shuffles:
            labels = exchangeability.of_units(self.study.labels)[shuffle][exchangeability.units]
            with suppress(InputError):
                splits, _ = design._splits(self.problem.strata(labels), random)
                rounds.append(
                    self._purged([fold for folds in splits.values() for fold in folds], self.strata)
                )
            if len(rounds) == n_rounds:
                break
        return [fold for folds in rounds for fold in folds]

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

    def independent_units(self, tested: Array) -> tuple[str, Array]:
        """What an interval on the rows ``tested`` counts: its noun, and a code for each sample of the study.

        Too few groups say nothing of other groups. The interval is then one for these, over their parts.
        """
        groups, units = self.study.groups, units_to_hold_out(self.exchangeability.units, self.strata)
        is_enough = groups is not None and len(set(groups[tested])) >= FEWEST_SUBJECTS
        if (
            groups is not None
            and is_enough
            and self.groups_are_independent
            and not is_mixed(units, groups).any()
        ):
            return "group", codes_of(groups)
        if len(set(units)) == len(units):
            return "sample", units
        return self.exchangeability.unit_nouns[0].removeprefix("whole ").removesuffix("s"), units

    @property
    def retests_samples(self) -> bool:
        """Whether several splits test the same sample."""
        return self.protocol.kind in REPEATED

    @property
    def has_own_models(self) -> bool:
        """Whether each group is scored by a model that was trained on it alone."""
        return self.protocol.kind in OWN_MODELS and subject_column(self.study) is not None

    @property
    def model_owners(self) -> Array | None:
        """Each sample's subject, where each has a model of their own."""
        return self.study.column(subject_column(self.study) or "") if self.has_own_models else None

    @property
    def ranks(self) -> Array:
        """Each sample's place in time, or else in the data."""
        return self.timeline.ranks if self.timeline else np.arange(len(self.study))

    def _splits(self, strata: Array, random: np.random.Generator) -> tuple[dict[str, list[Fold]], list[str]]:
        protocol = self.protocol
        if protocol.kind in BY_SUBJECT:
            study = self.study.with_columns(label=strata)
            return subject_splits(study, protocol, self.exchangeability.units, self.ranks)
        folds = self._folds(strata, random)
        if protocol.kind == "leave-one-out":
            return {"leave-one-out": folds}, []
        return {"pooled": folds} if protocol.pooled else {str(i): [fold] for i, fold in enumerate(folds)}, []

    def _folds(self, strata: Array, random: np.random.Generator) -> list[Fold]:
        """A protocol that deals samples deals whole units in their place."""
        study, protocol = self.study.with_columns(label=strata), self.protocol
        if protocol.kind not in BY_SAMPLE:
            return make_splits(study, protocol, random)
        units = units_to_hold_out(self.exchangeability.units, strata)
        if len(set(units)) == len(units):
            units = np.arange(len(units))
        folds = make_splits(study.take(first_rows(units)), protocol, random)
        if protocol.kind == "folds" and self.timeline:
            return stretches(np.arange(len(study)), strata, units, self.ranks, protocol.n_splits)
        return [(np.flatnonzero(np.isin(units, a)), np.flatnonzero(np.isin(units, b))) for a, b in folds]

    def _purged(self, folds: list[Fold], strata: Array) -> list[Fold]:
        """Without the training samples from which a test sample could be recognised."""
        units, kept = self.exchangeability.units, []
        for train, test in folds:
            shared = np.isin(units[train], units[test])
            shared = sharing_a_unit(train, test, strata, units) if shared.any() else shared
            if shared.mean() > _MOST_SHARED:
                raise InputError(self._cut_across(train[shared][0]))
            train = train[~(shared | overlapping(self.study, train, test))]
            if len(np.unique(strata[train])) < 2:
                raise InputError(
                    "Without the samples that overlap those of its test part, a fold has fewer than two "
                    "classes to train on. Shorten reading.epoch, add recordings, or choose another "
                    "protocol.kind."
                )
            kept.append((train, test))
        return kept

    def _cut_across(self, row: int) -> str:
        nouns = " or ".join(self.exchangeability.unit_nouns).replace("whole ", "")
        cause, remedy = (
            "groups cut",
            "Name the column of subjects in reading.group_column, or set it to none.",
        )
        if self.protocol.kind == "given" or uses_given_split(self.study, self.protocol):
            cause, remedy = "given split cuts", "Remove the split, or put each of them on one side."
        return (
            f"The {cause} across {nouns} that have a single label, such as that of sample "
            f"{self.study.ids[row]}. A model could score by recognising them. {remedy}"
        )


def design_of(study: Study, protocol: Protocol, remove: Sequence[str] = ()) -> Design:
    """The design of a study under the config's ``protocol``. ``remove`` names covariates."""
    design = Design(study.table_only(), resolve(protocol, study), to_remove(remove, study))
    if design.timeline is None:
        return design
    blocks = blocks_in(design.timeline, design.exchangeability.units, design.strata)
    return replace(design, study=design.study.with_columns(block=blocks))
