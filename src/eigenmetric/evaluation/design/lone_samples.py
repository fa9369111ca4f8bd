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
from eigenmetric.evaluation.design.subject_splits import subject_column
from eigenmetric.notes import listing


def refuse_lone_samples(design: Design, splits: Collection[str]) -> None:
    """Where each subject has a model, the ``splits`` name those subjects, and each is checked apart."""
    study = design.study
    subjects = study.column(subject_column(study) or "") if design.has_own_models else None
    whose = "" if subjects is None else " within their subject"
    if design.problem.has_classes and (lone := _lone(study.labels, study.ids, subjects, splits)):
        raise InputError(
            f"These samples are the only ones of their class{whose}: {lone}. A class of one sample cannot be "
            "both trained and tested on, and the saved model would reveal that sample. Correct the label, "
            "remove the sample, or add its label to the list reading.exclude_labels."
        )
    table = covariate_table(study, design.removed)
    for (name, is_numeric), cells in zip(design.removed.items(), table.T, strict=True):
        if not is_numeric and (lone := _lone(cells, study.ids, subjects, splits)):
            raise InputError(
                f"The effect of {name} is to be removed, but these samples are the only ones with their "
                f"{name}{whose}: {lone}. That would erase them, and the saved model would reveal them. Give "
                f"each a {name} that other samples have too, or remove it from the data."
            )


def _lone(cells: Array, ids: Array, subjects: Array | None, scored: Collection[str]) -> str:
    """A list of the samples whose cell no other has. It is empty if there are none."""
    table = pd.DataFrame({"cell": cells, "id": ids, "subject": "" if subjects is None else subjects})
    if subjects is not None:
        table = table[np.isin(subjects, list(scored))]
    lone = table.drop_duplicates(["subject", "cell"], keep=False)
    return listing(f"{sample} ({cell!r})" for sample, cell in zip(lone["id"], lone["cell"], strict=True))
