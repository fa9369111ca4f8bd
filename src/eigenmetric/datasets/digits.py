"""Handwritten digits, of those that scikit-learn ships."""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

from eigenmetric.study import Study, metadata_table

_COUNT, _DARKEST = 600, 16


def read(path: Path | None = None) -> Study:
    """The first 600 pictures of 8 × 8 pixels, black on white."""
    digits = load_digits()
    pictures = np.round(255 * (1 - digits.images[:_COUNT] / _DARKEST)).astype(np.uint8)
    table = metadata_table(id=np.arange(_COUNT).astype(str), label=digits.target[:_COUNT].astype(str))
    return Study("picture", list(pictures), table)
