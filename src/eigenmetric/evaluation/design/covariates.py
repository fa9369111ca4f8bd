"""The columns of a study's table that may be confounds: levels, such as the site, or measurements."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError, suggest
from eigenmetric.notes import listing
from eigenmetric.study import MOST_CODES, QUALITY_COLUMNS, RENAMED, Study

MISSING = "(missing)"


def covariates_of(study: Study) -> dict[str, Array]:
    """By name, floats with NaN for a gap, or else levels as text."""
    columns = {name: study.metadata[name] for name in study.covariate_names}
    return {
        name: column.to_numpy(float) if _is_measured(column) else _levels(column)
        for name, column in columns.items()
    }


def known_covariates(names: Sequence[str], study: Study, key: str) -> list[str]:
    """The covariates of this study that the config key ``key`` names, or a refusal."""
    known = study.covariate_names
    names = [name if name in known or name + RENAMED not in known else name + RENAMED for name in names]
    for name in names:
        if name not in known:
            hint = suggest(name, known) if known else "Add it to the data, or leave the key out."
            raise InputError(f"{key} names {name!r}, but the data has no such column. {hint}")
    return list(names)


def to_remove(names: Sequence[str], study: Study) -> dict[str, bool]:
    """For each of these covariates, whether it holds measurements. Each must be whole and readable."""
    names = known_covariates(names, study, "remove")
    for name in names:
        if strays := study.unreadable.get(name):
            cells = (f"sample {sample}: {cell!r}" for cell, sample in strays.items())
            raise InputError(
                f"The effect of {name} is to be removed, but not all of its cells are numbers "
                f"({listing(cells, 5)}). Write a number in each."
            )
    return {name: _is_measured(study.metadata[name]) for name in names}


def covariate_table(study: Study, numeric: Mapping[str, bool]) -> Array:
    """(n, columns) objects, without a gap: floats for the ``numeric`` ones of these covariates, else text."""
    table = np.empty((len(study), len(numeric)), object)
    for place, (name, is_numeric) in enumerate(numeric.items()):
        column = study.metadata[name]
        if (gaps := _levels(column) == MISSING).any():
            raise InputError(
                f"The effect of {name} is to be removed, but these samples have no {name}: "
                f"{listing(study.ids[gaps])}. Fill it in, or leave them out."
            )
        table[:, place] = (column.to_numpy(float) if is_numeric else _levels(column)).tolist()
    return table


def _is_measured(column: pd.Series) -> bool:
    is_many = column.nunique() > MOST_CODES or column.name in QUALITY_COLUMNS
    return pd.api.types.is_numeric_dtype(column) and is_many


def _levels(column: pd.Series) -> Array:
    cells = column.to_numpy(object, na_value="").tolist()
    return np.array([str(cell).removesuffix(".0") or MISSING for cell in cells])
