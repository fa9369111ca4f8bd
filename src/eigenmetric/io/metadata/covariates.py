"""The spare columns of a sheet as the covariates of a study: numbers where they hold numbers, else text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.io.metadata.measurements import read_measurements
from eigenmetric.io.metadata.titles import role_of, title_key
from eigenmetric.io.tables.spelling import is_missing
from eigenmetric.study import MOST_CODES, RENAMED, Study

_CODES_FOR_A_GAP = (-9999, -999, -99, -9, -1, 999, 9999)


def with_covariates(study: Study, cells_by_title: Mapping[str, Sequence[str]]) -> Study:
    """``study`` with these columns of text added to its table. A gap becomes NaN."""
    columns, unreadable = {}, {}
    for title, cells in cells_by_title.items():
        name = title + RENAMED if title in study.metadata else title
        columns[name], strays = _typed(list(cells), title)
        first_sample = dict(zip(cells[::-1], study.ids[::-1].tolist(), strict=True)) if strays else {}
        unreadable[name] = {cell: first_sample[cell] for cell in strays}
    return replace(
        study,
        metadata=study.metadata.join(pd.DataFrame(columns)),
        covariates=list(columns),
        unreadable={name: strays for name, strays in unreadable.items() if strays},
    )


def find_covariate(title: str, names: Sequence[str]) -> str | None:
    """The one of ``names`` that a user means, whatever the letter case and the punctuation."""
    spelled = [name for name in names if title_key(name) == title_key(title)]
    meant = [title, *spelled, role_of(title), title_key(title).removesuffix("s"), title + RENAMED]
    return next((name for name in meant if name in names), None)


def as_in_training(study: Study, numeric: Mapping[str, bool]) -> Study:
    """With just the covariates that a model removes: under its titles, and ``numeric`` as it took them."""
    columns, names = {}, study.covariate_names
    for wanted, is_numeric in numeric.items():
        name = find_covariate(wanted, names) or find_covariate(wanted.removesuffix(RENAMED), names)
        if name is None:
            raise InputError(
                f"The model removes the effect of {wanted}, so the data needs that column. Add it."
            )
        column = study.metadata[name]
        if is_numeric and not pd.api.types.is_numeric_dtype(column):
            numbers = read_measurements(column.dropna().unique().tolist(), wanted)
            for sample, cell in zip(study.ids, column, strict=True):
                if pd.notna(cell) and cell not in numbers:
                    raise InputError(
                        f"The {wanted} of sample {sample} is {cell!r}, where a number is needed."
                    )
            column = column.map(numbers).astype(float)
        columns[wanted] = column
    return replace(study, metadata=study.metadata[["id"]].assign(**columns), covariates=list(columns))


def _typed(cells: list[str], title: str) -> tuple[Array | pd.Series, list[str]]:
    """The column, and its few cells that are meant as numbers but cannot be read. Those become gaps."""
    values = sorted({cell for cell in cells if not is_missing(cell)})
    numbers = read_measurements(values, title) if len(values) > MOST_CODES else {}
    if len(set(numbers.values())) > MOST_CODES:
        numbers = _without_codes_for_gaps(numbers)
        strays = [value for value in values if value not in numbers]
        return np.array([numbers.get(cell, np.nan) for cell in cells]), strays
    if values and all(map(_is_written_as_its_number, values)):
        return np.array([np.nan if is_missing(cell) else float(cell) for cell in cells]), []
    # A spreadsheet writes the code 1 as 1.0 once its column has a gap.
    return pd.Series([None if is_missing(cell) else cell.removesuffix(".0") for cell in cells]), []


def _without_codes_for_gaps(numbers: dict[str, float]) -> dict[str, float]:
    """Such as -999 among ages."""
    others = [number for number in numbers.values() if number not in _CODES_FOR_A_GAP]
    low, high = min(others), max(others)
    least = 0 if low > 1 else 2 * low - high
    return {
        cell: one
        for cell, one in numbers.items()
        if one not in _CODES_FOR_A_GAP or least <= one <= 2 * high - low
    }


def _is_written_as_its_number(cell: str) -> bool:
    """Unlike a code such as 007, which must stay text to keep its name."""
    is_decimal = re.fullmatch(r"-?\d+(\.\d+)?", cell, re.ASCII) is not None
    return is_decimal and repr(float(cell)).removesuffix(".0") == cell.removesuffix(".0")
