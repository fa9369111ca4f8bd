"""The spare columns of a sheet as the covariates of a study: numbers where they hold numbers, else text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.io.metadata.titles import role_of, title_key
from eigenmetric.io.tables.spelling import is_missing, is_number, is_text, to_numbers
from eigenmetric.study import MOST_CODES, RENAMED, Study

_MOST_STRAYS = 0.2
"""A column of measurements may have words, such as ">89", in this share of its cells."""
_DRESSED_NUMBER = re.compile(r"\W{0,2}\d[\d.,'’\s]*\D{0,7}")
"""A number that may have thousands separators, brackets or a unit: 1,534,200 or (0.4) or 34 years."""


def with_covariates(study: Study, cells_by_title: Mapping[str, Sequence[str]]) -> Study:
    """``study`` with these columns of text added to its table. A gap becomes NaN."""
    columns, unreadable = {}, {}
    for title, cells in cells_by_title.items():
        name = title + RENAMED if title in study.metadata else title
        columns[name], strays = _typed(list(cells))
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
            places = [f"sample {sample}" for sample in study.ids]
            column = pd.Series(to_numbers([[cell] for cell in column.fillna("")], places, wanted)[:, 0])
        columns[wanted] = column
    return replace(study, metadata=study.metadata[["id"]].assign(**columns), covariates=list(columns))


def _typed(cells: list[str]) -> tuple[Array | pd.Series, list[str]]:
    """The column, and its cells that are meant as numbers but cannot be read.

    Where those are few, the column has gaps in their place. Otherwise it stays text.
    """
    values = sorted({cell for cell in cells if not is_missing(cell)})
    if (numbers := _measurements(cells)) is not None:
        return numbers, [value for value in values if is_text(value)]
    if values and all(map(_is_written_as_its_number, values)):
        return np.array([np.nan if is_missing(cell) else float(cell) for cell in cells]), []
    # A spreadsheet writes the code 1 as 1.0 once its column has a gap.
    text = pd.Series([None if is_missing(cell) else cell.removesuffix(".0") for cell in cells])
    return text, [value for value in values if not _is_plain_number(value)] if _look_like_measurements(
        values
    ) else []


def _measurements(cells: list[str]) -> Array | None:
    if np.mean([is_text(cell) for cell in cells]) > _MOST_STRAYS:
        return None
    try:
        numbers = to_numbers([["" if is_text(cell) else cell] for cell in cells], cells, "")[:, 0]
    except InputError:
        return None
    many = len(set(numbers[~np.isnan(numbers)])) > MOST_CODES
    return numbers if many and not np.isinf(numbers).any() else None


def _is_written_as_its_number(cell: str) -> bool:
    """Unlike a code such as 007, which must stay text to keep its name."""
    is_decimal = re.fullmatch(r"-?\d+(\.\d+)?", cell, re.ASCII) is not None
    return is_decimal and repr(float(cell)).removesuffix(".0") == cell.removesuffix(".0")


def _look_like_measurements(values: list[str]) -> bool:
    n_numbers = sum(_DRESSED_NUMBER.fullmatch(value) is not None for value in values)
    return n_numbers > MOST_CODES and n_numbers >= (1 - _MOST_STRAYS) * len(values)


def _is_plain_number(cell: str) -> bool:
    return is_number(cell) and "," not in cell and cell.count(".") <= 1
