"""One size for channels whose units lie too far apart to compute with, such as volts beside teslas."""

import numpy as np

from eigenmetric.arrays import Array

_TOO_FAR, _GAP = 5, 2
"""In powers of ten: between the sizes of two kinds of channel; and what tells kinds apart that have no
type."""


def scales_of(sizes: Array, types: list[str] | None) -> list[float] | None:
    """For each channel, the power of ten that brings its kind near the largest.

    None if they lie close enough.
    """
    with np.errstate(all="ignore"):
        logs = np.log10(sizes)
    if not np.isfinite(logs).all() or np.ptp(logs) < _TOO_FAR:
        return None
    if types is None:
        rising = np.sort(logs)
        kinds = np.searchsorted(rising[1:][np.diff(rising) > _GAP], logs, "right")
    else:
        kinds = np.resize(np.unique(types, return_inverse=True)[1], len(logs))
    usual = np.array([np.median(logs[kinds == kind]) for kind in kinds])
    # A single channel without a type may just be dead in this file.
    if np.ptp(usual) < _TOO_FAR or (types is None and np.bincount(kinds).min() < 2):
        return None
    return (10 ** np.round(usual.max() - usual)).tolist()
