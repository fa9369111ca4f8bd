"""The balance scale problem, which is defined by a rule and so needs no file."""

from itertools import product
from pathlib import Path

import numpy as np

from eigenmetric.samples import Samples


def read(path: Path | None = None) -> Samples:
    """All 625 choices from 1 to 5 of left weight and distance, and right weight and distance."""
    x = np.array(list(product(range(1, 6), repeat=4)))
    tilt = np.sign(x[:, 0] * x[:, 1] - x[:, 2] * x[:, 3])
    ids = np.array(["".join(map(str, row)) for row in x])
    return Samples(
        "vector", list(x.astype(np.float64)), ids, np.array(["right", "balanced", "left"])[tilt + 1]
    )
