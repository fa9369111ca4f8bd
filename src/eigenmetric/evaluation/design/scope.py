"""What a study's folds hold out, and so for whom its finding holds."""

from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.evaluation.design.nesting import codes_of, is_mixed, nesting_of
from eigenmetric.evaluation.design.whole_units import is_parted
from eigenmetric.study import Study

FEWEST_SUBJECTS = 6
"""The signs of fewer subjects' contrasts cannot be flipped in enough ways for a p below 0.05."""


@dataclass(frozen=True)
class Scope:
    held_out: str
    """Such as "whole subjects" or "single samples"."""
    noun: str
    """Usually "subject". Where those are unknown, it is "group", "recording" or "sample"."""
    members: Array
    """Each sample's subject, or whatever ``noun`` says, as a code."""
    is_new: bool
    """Whether the finding holds for others than these."""
    is_whole: bool
    """False if some fold parts samples that belong together and share their label."""

    @property
    def holds_for(self) -> str:
        """Such as "new subjects" or "these subjects"."""
        if self.is_new:
            return f"new {self.noun}s"
        return f"these {self.noun}s" if self.members.any() else f"this {self.noun}"


def scope_of(study: Study, units: Array, folds: list[Fold]) -> Scope:
    levels = nesting_of(study)
    named = dict(levels[::-1])
    noun = next(noun for noun in ("subject", "group", "recording", "sample") if noun in named)
    members = named[noun]
    is_enough = members.max() + 1 >= FEWEST_SUBJECTS or not is_mixed(members, units).any()
    if (blocks := study.column("block")) is not None:
        levels.insert(-1, ("block", codes_of(blocks)))
        if noun == "sample":
            noun, members = "recording", np.zeros(len(study), int)
    whole, codes = next((name, codes) for name, codes in levels if not is_parted(codes, folds))
    is_single = whole != "subject" and np.bincount(codes).max() == 1
    return Scope(
        "single samples" if is_single else f"whole {whole}s",
        noun,
        members,
        is_new=is_enough and not is_parted(members, folds),
        is_whole=not is_parted(units, folds),
    )
