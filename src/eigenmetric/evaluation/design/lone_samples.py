"""Refuse a sample that is the only one of its class, or of a level whose effect is removed.

A model keeps the mean of each, and the mean of one sample is that sample. Such a class is also never both
trained and tested on, so its score of 0 can hide a real effect in the other classes.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.evaluation.design.covariates import covariate_table
from eigenmetric.evaluation.design.design import Design
from eigenmetric.excluded_labels import excluding
from eigenmetric.notes import listing


def refuse_lone_samples(design: Design, splits: Collection[str], excluded_labels: list[str] | None) -> None:
    """Check the whole study and, where each subject has a model, the subjects that the ``splits`` name."""
    if design.problem.has_classes and len(lone := _lone(design.study.labels, design, splits)):
        raise InputError(
            f"These samples are the only ones of their class, not counting copies: {_named(lone)}. A class "
            "of one sample cannot be both trained and tested on, and a model would reveal that sample. "
            "Correct the label, remove the sample, or leave out the whole class with "
            f"--set {excluding(lone['cell'], excluded_labels)}"
        )
    table = covariate_table(design.study, design.removed)
    for (name, is_numeric), cells in zip(design.removed.items(), table.T, strict=True):
        if not is_numeric and len(lone := _lone(cells, design, splits)):
            raise InputError(
                f"The effect of {name} is to be removed, but these samples are the only ones with their "
                f"{name}: {_named(lone)}. That would erase them, and a model would reveal them. Give each "
                f"a {name} that other samples have too, or remove it from the data."
            )


def _lone(cells: Array, design: Design, scored: Collection[str]) -> pd.DataFrame:
    """The samples whose cell no other has in the study, or else in a subject with a model."""
    table = pd.DataFrame({"cell": cells, "id": design.study.ids, "within": ""})
    lone = table.drop_duplicates("cell", keep=False)
    if len(lone) or (subjects := design.model_owners) is None:
        return lone
    table["within"] = np.char.add(" within subject ", subjects)
    return table[np.isin(subjects, list(scored))].drop_duplicates(["within", "cell"], keep=False)


def _named(lone: pd.DataFrame) -> str:
    return listing(f"{one.id} ({one.cell!r}{one.within})" for one in lone.itertuples())
