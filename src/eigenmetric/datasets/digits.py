"""The handwritten digits that scikit-learn ships."""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

from eigenmetric.samples import Samples


def read(path: Path | None = None) -> Samples:
    """1,797 pictures of 8 × 8 pixels, with their 17 grey levels spread from 0 to 255."""
    digits = load_digits()
    ids = np.array([f"digit{number:04}" for number in range(len(digits.target))])
    return Samples("picture", list(digits.images * (255 / 16)), ids, digits.target.astype(str))
