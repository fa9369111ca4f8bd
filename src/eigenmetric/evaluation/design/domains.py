"""The domain of each sample: the subject, session or site by which it is aligned."""

from collections.abc import Sequence

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.study import Study


def domains_of(study: Study, columns: Sequence[str]) -> Array | None:
    """Names such as "anna / day2", from those of these columns that the study has; or None."""
    present = [cells for name in columns if (cells := study.column(name)) is not None]
    return np.array([" / ".join(parts) for parts in zip(*present, strict=True)]) if present else None


def domain_noun(columns: Sequence[str]) -> str:
    """Such as "session of each group"."""
    return " of each ".join(reversed(columns))
