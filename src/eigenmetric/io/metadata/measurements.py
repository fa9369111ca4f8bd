"""Measurements as people write them in a sheet: with separators or a unit, or as a date or a time of day."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from eigenmetric.errors import InputError

MOST_STRAYS = 0.2
"""A column of measurements may have words, such as ">89", in this share of its different cells."""

_DRESSED = re.compile(
    r"[(\[]?(?P<before>[$€£~]?) ?(?P<figure>[+\-−]?[.,]?\d(?:[\d.,'’\s]*\d)?(?:[eE][+-]?\d+)?)\.?\s*"
    r"(?P<unit>[^\d\s()\[\]][^\d()\[\]]{0,11}[23]?)?[)\]]?"
)
_UNITS = [
    *(("y", "yr", "yrs", "year", "years", "yo", "y/o"), ("mo", "mos", "month", "months")),
    *(("w", "wk", "wks", "week", "weeks"), ("d", "day", "days"), ("h", "hr", "hrs", "hour", "hours")),
    *(("min", "mins", "minute", "minutes"), ("s", "sec", "second", "seconds"), ("ms",)),
    *(("mm",), ("cm",), ("m",), ("in",), ("mg",), ("g",), ("kg",), ("lb", "lbs")),
    *(("ml", "cc", "cm3", "cm³"), ("l",), ("mm3", "mm³")),
]
"""Each with its spellings. Other endings that differ, as in 12A and 12B, are those of codes."""
_UNIT_OF = {spelling: spellings[0] for spellings in _UNITS for spelling in spellings}
_DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y_%m_%d"),
    *(
        f"{first}{mark}{second}{mark}{year}"
        for first, second in (("%d", "%m"), ("%m", "%d"))
        for mark in "/.-"
        for year in ("%Y", "%y")
    ),
    *(
        form.replace("%b", month)
        for form in ("%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%b %d, %Y", "%b %d %Y", "%b %Y")
        for month in ("%b", "%B")
    ),
)
_HOURS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
_MOMENTS = ("ISO8601", *_DAYS, *_HOURS, *(f"{day} {hour}" for day in _DAYS for hour in _HOURS))
_LIKE_A_MOMENT = re.compile(r"\d:\d\d|\d([-/._])\d+\1\d|^\d{4}-\d\d$|[a-z]{3}\W*\d{2}", re.IGNORECASE)

Numbers = dict[str, float]
"""By cell, for those that could be read."""


def read_measurements(cells: Sequence[str], title: str) -> Numbers:
    """The numbers of these different cells; a date or time counts in days. Empty if they are no measurements.

    Cells that can be read in two ways are refused.
    """
    fewest = (1 - MOST_STRAYS) * len(cells)
    for readings in _as_numbers, _as_moments:
        found = readings(cells, title)
        most = max(map(len, found), default=0)
        if most and most >= fewest:
            return _unambiguous([one for one in found if len(one) == most], title)
    return {}


def _unambiguous(readings: list[Numbers], title: str) -> Numbers:
    first = readings[0]
    for other in readings[1:]:
        if cell := next((cell for cell in first if first[cell] != other.get(cell)), None):
            raise InputError(
                f"The column {title} has cells such as {cell!r}, which can be read in two ways. Write dates "
                "as 2021-03-14 and numbers as 1534.2, or remove the column."
            )
    return first


def _as_numbers(cells: Sequence[str], title: str) -> list[Numbers]:
    """With a decimal point, and with a decimal comma."""
    parts = {cell: found for cell in cells if (found := _DRESSED.fullmatch(cell))}
    endings = {
        cell: (found["unit"] or found["before"]).rstrip(". ").casefold() for cell, found in parts.items()
    }
    units = {_UNIT_OF.get(ending, ending): cell for cell, ending in endings.items() if ending}
    if len(units) > 1 and units.keys() <= _UNIT_OF.keys() and len(parts) >= (1 - MOST_STRAYS) * len(cells):
        first, second, *_ = units.values()
        raise InputError(
            f"The column {title} mixes units, as in {first!r} and {second!r}. Convert them to one."
        )
    digits = {cell: found["figure"] for cell, found in parts.items() if len(units) < 2 or not endings[cell]}
    point, comma = (_parsed(digits, _number_reader(*marks)) for marks in (".,", ",."))
    # Without any comma, a point marks decimals. A comma in every cell gives the same order either way.
    if not any("," in text for text in digits.values()) and len(point) >= len(comma):
        return [point]
    return (
        [comma]
        if all("," in text for text in digits.values()) and len(comma) >= len(point)
        else [point, comma]
    )


def _number_reader(decimal: str, thousands: str) -> Callable[[str], float | None]:
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:[{thousands}'’\s]\d{{2,3}})*[{thousands}'’\s]\d{{3}})"
    pattern = re.compile(rf"[+\-−]?{whole}(?:[{decimal}]\d+)?(?:[eE][+-]?\d+)?")

    def number(text: str) -> float | None:
        if not pattern.fullmatch(text):
            return None
        return float(re.sub(rf"[{thousands}'’\s]", "", text).replace(decimal, ".").replace("−", "-"))

    return number


def _parsed(digits: dict[str, str], number: Callable[[str], float | None]) -> Numbers:
    numbers = {cell: number(text) for cell, text in digits.items()}
    return {cell: value for cell, value in numbers.items() if value is not None and np.isfinite(value)}


def _as_moments(cells: Sequence[str], title: str) -> list[Numbers]:
    """With the day before the month, and after it. A sheet may mix formats of one order."""
    dated = pd.Series([cell for cell in cells if _LIKE_A_MOMENT.search(cell)], dtype=object)
    if len(dated) < (1 - MOST_STRAYS) * len(cells):
        return []
    readings = []
    for other_order in r"%m.%d.%[Yy]", r"%d.%m.%[Yy]":
        days: Numbers = {}
        for form in (form for form in _MOMENTS if not re.match(other_order, form)):
            left = dated[~dated.isin(days)]
            moments = pd.to_datetime(left, format=form, errors="coerce", utc=True).dropna()
            days |= {left[row]: moment.timestamp() / 86_400 for row, moment in moments.items()}
        readings.append(days)
    return readings
