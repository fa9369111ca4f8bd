"""What is known of each sample besides its label: columns of levels, such as the site, or of numbers."""

import re
from collections.abc import Sequence

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError, suggest
from eigenmetric.formats.spelling import is_missing, is_number, is_text, to_numbers
from eigenmetric.intake.sheet_table import role_of, title_key
from eigenmetric.notes import listing
from eigenmetric.samples import Samples

_ROLES = ("site", "group", "session")
_MOST_CODES = 10
"""A column with no more different numbers than this is taken to hold codes, as for sex."""
_MOST_STRAYS = 0.2
"""A column of measurements may have words, such as ">89", in this share of its cells."""
_DRESSED_NUMBER = re.compile(r"\W{0,2}\d[\d.,'’\s]*\D{0,7}")
"""A number that may have thousands separators, brackets or a unit: 1,534,200 or (0.4) or 34 years."""
MISSING = "(missing)"
_RENAMED = " (of the sheet)"
"""Follows the title of a spare column that has the name of a role."""


def covariates_of(samples: Samples) -> dict[str, Array]:
    """By name, floats with NaN for a gap, or else levels as text."""
    found = {role: _levels(cells) for role, cells in _roles(samples).items()}
    for name, cells in _spare(samples).items():
        found[name] = _levels(cells) if (numbers := _measurements(cells)) is None else numbers
    return found


def strays_of(samples: Samples) -> dict[str, list[str]]:
    """For each column that is meant as measurements, the cells that cannot be read as numbers.

    Where they are few, ``covariates_of`` has gaps in their place. Otherwise it has the column as levels.
    """
    found = {}
    for name, cells in _spare(samples).items():
        values = sorted({cell for cell in cells.tolist() if not is_missing(cell)})
        if _measurements(cells) is not None:
            found[name] = [value for value in values if is_text(value)]
        elif _look_like_measurements(values):
            found[name] = [value for value in values if not _is_plain_number(value)]
    return {name: strays for name, strays in found.items() if strays}


def find_covariate(title: str, names: Sequence[str]) -> str | None:
    """The one of ``names`` that a user means, whatever the letter case and the punctuation."""
    spelled = [name for name in names if title_key(name) == title_key(title)]
    meant = [title, *spelled, role_of(title), title_key(title).removesuffix("s")]
    return next((name for name in meant if name in names), None)


def named_covariates(titles: Sequence[str], samples: Samples, key: str) -> list[str]:
    """The names of the covariates that the config key ``key`` lists."""
    names, found = list(covariates_of(samples)), []
    for title in titles:
        if (name := find_covariate(title, names)) is None:
            hint = suggest(title, names) if names else "Add it to the data, or leave the key out."
            raise InputError(f"{key} names {title!r}, but the data has no such column. {hint}")
        found.append(name)
    return list(dict.fromkeys(found))


def covariate_table(samples: Samples, numeric: dict[str, bool]) -> Array:
    """(n, columns) objects, without a gap: floats for the ``numeric`` ones of these covariates, else text."""
    given, table = samples.covariates | _roles(samples), np.empty((len(samples.ids), len(numeric)), object)
    for place, (name, is_numeric) in enumerate(numeric.items()):
        if (title := find_covariate(name.removesuffix(_RENAMED), list(given))) is None:
            raise InputError(
                f"The model removes the effect of {name}, so the data needs that column. Add it."
            )
        cells = samples.covariates[title] if name.endswith(_RENAMED) else given[title]
        if gaps := [sample for sample, cell in zip(samples.ids, cells, strict=True) if is_missing(cell)]:
            raise InputError(
                f"The effect of {name} is to be removed, but these samples have no {name}: {listing(gaps)}. "
                "Fill it in, or leave them out."
            )
        places = [f"sample {sample}" for sample in samples.ids]
        column = to_numbers(cells[:, None].tolist(), places, name)[:, 0] if is_numeric else _levels(cells)
        table[:, place] = column.tolist()
    return table


def _roles(samples: Samples) -> dict[str, Array]:
    return {role: cells for role in _ROLES if (cells := getattr(samples, f"{role}s")) is not None}


def _spare(samples: Samples) -> dict[str, Array]:
    roles = _roles(samples)
    return {
        title + _RENAMED if title in roles else title: cells for title, cells in samples.covariates.items()
    }


def _measurements(cells: Array) -> Array | None:
    strays = np.array([is_text(cell) for cell in cells.tolist()])
    if strays.mean() > _MOST_STRAYS:
        return None
    try:
        numbers = to_numbers(np.where(strays, "", cells)[:, None].tolist(), cells.tolist(), "")[:, 0]
    except InputError:
        return None
    many = len(set(numbers[~np.isnan(numbers)])) > _MOST_CODES
    return numbers if many and not np.isinf(numbers).any() else None


def _look_like_measurements(values: list[str]) -> bool:
    n_numbers = sum(_DRESSED_NUMBER.fullmatch(value) is not None for value in values)
    return n_numbers > _MOST_CODES and n_numbers >= (1 - _MOST_STRAYS) * len(values)


def _is_plain_number(cell: str) -> bool:
    return is_number(cell) and "," not in cell and cell.count(".") <= 1


def _levels(cells: Array) -> Array:
    """A spreadsheet writes the code 1 as 1.0 once its column has a gap."""
    return np.array([MISSING if is_missing(cell) else cell.removesuffix(".0") for cell in cells.tolist()])
