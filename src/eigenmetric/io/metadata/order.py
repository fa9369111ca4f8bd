"""The order in which each subject's files were recorded."""

import re

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array

_COUNTER = re.compile(r"(?<![a-z])(?:ses|session|visit|day|run|(?<=\d)r)[ _.-]?(\d+)", re.IGNORECASE)


def order_of(files: pd.DataFrame) -> Array | None:
    """Each row's place from 1, or None unless that is known for all.

    ``files`` has a row for each file: its ``subject`` and ``path``, and its ``start`` and ``end`` in seconds.
    """
    places = np.ones(len(files))
    for rows in files.groupby("subject").indices.values():
        own = files.iloc[rows]
        numbers = [tuple(map(int, _COUNTER.findall(path))) for path in own["path"]]
        by_date = own["start"].to_numpy().argsort()
        # Files that seem to overlap in time bear the date of their export, or one that hides the real one.
        if (own["start"].to_numpy()[by_date][1:] >= own["end"].to_numpy()[by_date][:-1]).all():
            places[rows] = by_date.argsort() + 1
        elif len(set(numbers)) == len(numbers):
            places[rows] = [sorted(numbers).index(one) + 1 for one in numbers]
        else:
            return None
    return places if places.max() > 1 else None
