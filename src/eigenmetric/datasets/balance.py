"""The balance scale problem, which is defined by a rule and so needs no file."""

from itertools import product
from pathlib import Path

import numpy as np

from eigenmetric.study import Study, metadata_table


def read(path: Path | None = None) -> Study:
    """All 625 choices from 1 to 5 of left weight and distance, and right weight and distance."""
    x = np.array(list(product(range(1, 6), repeat=4)))
    tilt = np.sign(x[:, 0] * x[:, 1] - x[:, 2] * x[:, 3])
    ids = np.array(["".join(map(str, row)) for row in x])
    labels = np.array(["right", "balanced", "left"])[tilt + 1]
    return Study("vector", list(x.astype(np.float64)), metadata_table(id=ids, label=labels))
