"""Leave out the epochs and windows in which a channel swings too far."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.notes import listing

_IMPLAUSIBLE = 1000
"""A limit that lies so many times above or below the usual swing is in another unit than the signal."""


def within_limits(
    name: str, samples: list[Array], types: list[str] | None, reject: float | dict[str, float]
) -> Array:
    """For each sample, whether no channel's peak-to-peak amplitude lies above its limit, as in MNE."""
    swings = np.array([np.ptp(sample, axis=0) for sample in samples])
    kinds = np.resize(types or ["eeg"], swings.shape[1])
    limits = reject if isinstance(reject, dict) else dict.fromkeys(kinds.tolist(), reject)
    if unknown := [kind for kind in limits if kind not in kinds]:
        cause = f"has no channel of the type {listing(unknown)} in use, but {listing(np.unique(kinds))}."
        raise FileError(name, cause, "Mend reading.reject.")
    good = np.full(len(samples), True)
    for kind, limit in limits.items():
        largest = swings[:, kinds == kind].max(axis=1)
        good &= largest <= limit
        usual = np.median(largest)
        cause = f"has {kind} that swings by about {usual:.2g}, but reading.reject is {limit:g}."
        if not 1 / _IMPLAUSIBLE < limit / usual < _IMPLAUSIBLE:
            remedy = (
                "Give it in the signal's unit, and for each type if need be, as in {eeg: 150e-6, mag: 4e-12}."
            )
            raise FileError(name, cause, remedy)
        if not good.any():
            remedy = (
                "No epoch is left. Leave this recording out, mark its noisy channels as bad, or raise the "
                "limit."
            )
            raise FileError(name, cause, remedy)
    return good
